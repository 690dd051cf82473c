"""Keeping details on their spot, whichever picture is on the card.

A detail is stored as it was drawn, with the key of that picture: its anchor. Nothing rewrites it,
so a crop loses none of it and an undo needs no special case. Alignments carry it from its anchor
to the painting's other pictures.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from artglance import geometry

Outline = list[list[float]]
Alignment = Mapping[str, Any]
"""`map`: a 3 x 3 homography from shares of the anchor to shares of another picture. `within`: the
left, top, right and bottom of the anchor's part that the two were seen to share."""
Alignments = Mapping[str, Mapping[str, Alignment | None]]
"""By anchor, then by reference key. None where the two pictures have nothing in common."""


def place(
    detail: Mapping[str, Any], key: str, alignments: Alignments, *, is_round: bool
) -> Outline | None:
    """Its outline in shares of that picture, which it may lie outside of. None if unknown."""
    if detail["picture"] == key:
        return list(detail["outline"])
    if not (alignment := alignments.get(detail["picture"], {}).get(key)):
        return None
    points, homography = np.array(detail["outline"]), np.array(alignment["map"])
    within, centre = alignment["within"], points.mean(axis=0)
    # One map fits all of a plane, but of an object only the part that it was fitted to.
    if is_round and not ((within[:2] <= centre) & (centre <= within[2:])).all():
        return None
    depths = points @ homography[2, :2] + homography[2, 2]
    if depths.min() * depths.max() <= 0:
        return None
    placed: Outline = geometry.project(homography, points).round(4).tolist()
    return placed


def on_cover(
    drawn: Sequence[Mapping[str, Any]], cover: str, alignments: Alignments, *, is_round: bool
) -> list[Any]:
    """Details as curators see them. One that the cover does not show still names its `picture`."""
    shown = []
    for detail in drawn:
        outline = np.array(place(detail, cover, alignments, is_round=is_round) or [[-1, -1]])
        if (abs(outline.mean(axis=0) - 0.5) <= 0.5).all():
            rest = {name: value for name, value in detail.items() if name != "picture"}
            shown.append(rest | {"outline": outline.clip(0, 1).tolist()})
        else:
            shown.append(dict(detail))
    return shown


def anchored(
    details: Sequence[Mapping[str, Any]],
    cover: str,
    shown: Sequence[Mapping[str, Any]] = (),
    drawn: Sequence[Mapping[str, Any]] = (),
) -> list[Any]:
    """The inverse of `on_cover`. An outline that is as it was `shown` stays as it was `drawn`."""

    def spot(detail: Mapping[str, Any]) -> str:
        return repr((detail.get("picture", cover), detail["outline"]))

    kept = {
        spot(seen): {"picture": own["picture"], "outline": own["outline"]}
        for seen, own in zip(shown, drawn, strict=True)
    }
    return [{"picture": cover, **detail, **kept.get(spot(detail), {})} for detail in details]
