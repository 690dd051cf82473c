"""From everything located in a photo to an answer: one name a region, the main painting first."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from artglance import geometry
from artglance.arrays import Array
from artglance.options import Find, Options
from artglance.photo import Photo
from artglance.results import Match, Reason, Suggestion

MAX_SUGGESTIONS = 5
MIN_CONFIDENCE = 0.5


def _middle(photo: Photo, share: float) -> Array:
    """The outline of the photo's central `share`, each way."""
    frame = geometry.corners(photo.width, photo.height)
    middle: Array = frame * share + frame[2] * (1 - share) / 2
    return middle


def _cover(outline: Array, photo: Photo, share: float) -> float:
    return geometry.shared_area(outline, _middle(photo, share)) / (
        photo.width * photo.height * share**2
    )


def prominence(outline: Array, photo: Photo) -> float:
    """From 0 to 1: how much of the photo an outline covers, the centre counting most."""
    return sum(_cover(outline, photo, share) for share in (1 / 3, 2 / 3, 1)) / 3


def is_central(outline: Array, photo: Photo) -> bool:
    return _cover(outline, photo, 1 / 3) > 0


def is_settled(found: Sequence[Match], photo: Photo) -> bool:
    """Whether the main painting is among `found`, so that looking further would change nothing."""
    sure = [match for match in found if match.confidence >= MIN_CONFIDENCE]
    return sum(_cover(match.outline, photo, 1 / 3) for match in sure) > 0.4


def decide(
    found: Sequence[Match], photo: Photo, find: Find, options: Options
) -> tuple[list[Match], list[Suggestion]]:
    named: list[Match] = []
    doubts: list[tuple[Match, Reason]] = []
    for best, *others in _regions(found, options):
        twins = [
            other
            for other in others
            if other.painting.id != best.painting.id
            and other.correlation > best.correlation - options.look_alike_margin
        ]
        if best.confidence < MIN_CONFIDENCE:
            doubts += [(match, "near_miss") for match in (best, *others)]
        elif twins:
            doubts += [(match, "look_alike") for match in (best, *twins)]
        elif all(best.painting.id != match.painting.id for match in named):
            named.append(best)

    def rank(match: Match) -> tuple[bool, float]:
        return not is_central(match.outline, photo), -prominence(match.outline, photo)

    named.sort(key=rank)
    if find == "main":
        tied = [rank(match) for match, reason in doubts if reason == "look_alike"]
        main = [m for m in named[:1] if rank(m) < min(tied, default=(True, -np.inf))]
        main = [match for match in main if is_central(match.outline, photo)]
        doubts += [(match, "to_the_side") for match in named[len(main) :]]
        named = main
    return named, _suggestions(doubts, named)


def _regions(found: Sequence[Match], options: Options) -> list[list[Match]]:
    """Matches grouped by the part of the photo that they claim, the best of each first."""
    regions: list[list[Match]] = []
    for match in sorted(found, key=lambda m: (m.confidence < MIN_CONFIDENCE, -m.correlation)):
        for region in regions:
            if geometry.overlap(region[0].outline, match.outline) > options.same_region:
                region.append(match)
                break
        else:
            regions.append([match])
    return regions


def _suggestions(doubts: list[tuple[Match, Reason]], named: list[Match]) -> list[Suggestion]:
    order = ["look_alike", "to_the_side", "near_miss"]
    taken = {match.painting.id for match in named}
    suggestions = []
    for match, reason in sorted(doubts, key=lambda doubt: order.index(doubt[1])):
        if match.painting.id not in taken:
            taken.add(match.painting.id)
            suggestions.append(Suggestion(match.painting, reason, match))
    return suggestions[:MAX_SUGGESTIONS]
