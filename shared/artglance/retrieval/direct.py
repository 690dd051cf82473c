"""Direct matching: compare a photo's codes with every code of a few references.

The inverted file misses some neighbours, and the rest of the catalogue outbids more. From a new
angle few features keep their looks, so an object in the round needs them all.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from artglance import keypoint_packing
from artglance.features.local import Features
from artglance.index import hamming
from artglance.index.searcher import Neighbours, Searcher
from artglance.options import SearchOptions
from artglance.reference import Reference
from artglance.retrieval.shortlist import Candidate, Shortlist
from artglance.retrieval.voting import Votes

_NEIGHBOURS = 4


def among_views(
    query: Features, shortlist: Shortlist, searcher: Searcher, options: SearchOptions
) -> Iterator[Candidate]:
    """Candidates from every view of the objects in the round that lead a shortlist."""
    numbers: list[int] = []
    for candidate in shortlist.candidates(options.direct_score):
        if len(numbers) < options.direct_views and candidate.reference not in numbers:
            numbers += searcher.views.get(candidate.reference, [])
    if numbers:
        references = {number: searcher.reference(number) for number in numbers}
        yield from match_directly(query, references).candidates(options.min_score)


def match_directly(query: Features, references: Mapping[int, Reference]) -> Shortlist:
    """The references, by their numbers, that the query's features agree on."""
    if sum(len(reference.codes) for reference in references.values()) < _NEIGHBOURS:
        return Shortlist(Votes.none())
    codes = np.concatenate([reference.codes for reference in references.values()])
    packed = np.concatenate([reference.packed_keypoints for reference in references.values()])
    numbers = np.repeat(list(references), [len(each.codes) for each in references.values()])
    distances, rows = hamming.nearest(query.codes, codes, _NEIGHBOURS)
    keypoints = keypoint_packing.to_numbers(packed)[rows]
    votes = Votes.cast(query, Neighbours(distances, numbers[rows], numbers[rows], keypoints))
    return Shortlist(votes.joined(Votes.none()))
