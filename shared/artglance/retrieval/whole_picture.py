"""The fallback for works that get no votes: retrieval by one descriptor of the whole picture."""

from collections.abc import Iterator, Sequence

from artglance.arrays import Array
from artglance.features.global_descriptor import describe_quads
from artglance.imaging.photo import Photo
from artglance.index.searcher import Searcher
from artglance.options import SearchOptions
from artglance.retrieval.shortlist import Candidate
from artglance.retrieval.voting import Votes


def by_global_descriptor(
    photo: Photo, quads: Sequence[Array], searcher: Searcher, options: SearchOptions
) -> Iterator[Candidate]:
    """The references that look like what the quads frame, the most alike first."""
    if not quads:
        return
    descriptors, corners = describe_quads(photo, quads)
    tried = set()
    for distance, number, row in searcher.nearest_pictures(descriptors):
        if distance < options.global_distance and number not in tried:
            tried.add(number)
            yield Candidate(number, options.global_distance - distance, Votes.none(), corners[row])
