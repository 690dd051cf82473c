"""From everything located in a photo to an answer: one name a region, the main painting first."""

from collections.abc import Sequence

from artglance import geometry
from artglance.arrays import Array
from artglance.decision.centre import has_unknown_at_centre, is_at_centre
from artglance.imaging.photo import Photo
from artglance.options import Find, Options
from artglance.results import Match, Reason, Suggestion

MAX_SUGGESTIONS = 5
MIN_CONFIDENCE = 0.5
_CENTRES = (1 / 3, 2 / 3, 1)  # shares of the photo, so that the centre counts most
_REASONS = [
    "look_alike",
    "similar",
    "to_the_side",
    "near_miss",
]  # in the order of their suggestions


def rank(outline: Array, photo: Photo) -> tuple[bool, float]:
    """A sort key that puts first the outline of the painting that the photo is most likely of."""
    covers = [geometry.central_cover(outline, photo.width, photo.height, s) for s in _CENTRES]
    return not covers[0], -sum(covers)


def select(
    found: Sequence[Match], photo: Photo, find: Find, options: Options
) -> tuple[list[Match], list[Suggestion]]:
    regions = group_by_region(found, options)
    if len(regions) > 1:
        regions.sort(key=lambda region: rank(region[0].outline, photo))
    main = _main_region(regions, photo, options) if find == "main" else None
    named: dict[str, Match] = {}
    doubts: list[tuple[Match, Reason]] = []
    for region in regions:
        best, alike = region[0], _alike(region, options)
        if alike:
            doubts += [(match, "look_alike") for match in alike]
        elif best.confidence < MIN_CONFIDENCE:
            doubts += [(m, "similar" if _resembles(m) else "near_miss") for m in region]
        elif find == "main" and region is not main:
            doubts.append((best, "to_the_side"))
        else:
            named.setdefault(best.painting.id, best)

    suggestions: dict[str, Suggestion] = {}
    for match, reason in sorted(doubts, key=lambda doubt: _REASONS.index(doubt[1])):
        if match.painting.id not in named:
            suggestions.setdefault(match.painting.id, Suggestion(match.painting, reason, match))
    return list(named.values()), list(suggestions.values())[:MAX_SUGGESTIONS]


def _main_region(regions: list[list[Match]], photo: Photo, options: Options) -> list[Match] | None:
    """Among regions in order of rank, the one that the photo is of. It may be of none of them."""
    works = [r for r in regions if r[0].confidence >= MIN_CONFIDENCE or _alike(r, options)]
    outlines = [region[0].place for region in works]
    if not works or not geometry.is_central(outlines[0], photo.width, photo.height):
        return None
    if any(is_at_centre(outline, photo, options) for outline in outlines):
        return works[0]
    similar = (region[0].outline for region in regions if _resembles(region[0]))
    taken = any(geometry.contains(each, photo.width / 2, photo.height / 2) for each in similar)
    return None if taken or has_unknown_at_centre(photo, outlines, options) else works[0]


def _resembles(match: Match) -> bool:
    """Whether it has enough in common with the photo, and falls short by what contradicts it."""
    return match.confidence < MIN_CONFIDENCE and match.contradiction > 1 / 2


def group_by_region(found: Sequence[Match], options: Options) -> list[list[Match]]:
    """Matches grouped by the part of the photo that they claim, the strongest of each first."""
    regions: list[list[Match]] = []
    for match in sorted(found, key=lambda m: (m.confidence < MIN_CONFIDENCE, -m.strength)):
        for region in regions:
            if geometry.overlap(region[0].outline, match.outline) > options.same_region:
                region.append(match)
                break
        else:
            regions.append([match])
    return regions


def _alike(region: list[Match], options: Options) -> list[Match]:
    """The matches of a region that cannot be told apart, if they are of different paintings."""
    best = region[0]
    if best.confidence >= MIN_CONFIDENCE:
        least = options.look_alike_ratio * best.strength
        alike = [m for m in region if m.strength > least and not _resembles(m)]
    else:
        alike = [match for match in region if match.plain]
    return alike if len({match.painting.id for match in alike}) > 1 else []
