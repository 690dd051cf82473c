"""Query expansion: search with a match's own features, to find the catalogue's variants of it.

The photo may be too poor to vote for them, and one must never be named in place of another.
"""

from collections.abc import Iterator

from artglance.arrays import Array
from artglance.features.local import Features
from artglance.index.searcher import Searcher
from artglance.options import SearchOptions
from artglance.retrieval.shortlist import Candidate, retrieve

_STEP = 5  # a fifth of the features is plenty


def expand_query(
    number: int, homography: Array, searcher: Searcher, options: SearchOptions
) -> Iterator[Candidate]:
    """Candidates that resemble reference `number`, which `homography` places in the photo."""
    reference = searcher.reference(number)
    own = Features(reference.codes[::_STEP].copy(), reference.keypoints[::_STEP])
    shortlist = retrieve(own.mapped(homography), searcher, options.probes)
    return shortlist.candidates(options.expansion_score)
