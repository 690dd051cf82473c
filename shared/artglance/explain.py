"""Draw why a photo matched, or nearly did."""

import cv2
import numpy as np

from artglance.arrays import Array, Image
from artglance.imaging.photo import Photo
from artglance.imaging.resize import resize
from artglance.results import Match, Result

_HEIGHT = 640
_MARGIN = 16
_MAX_LINES = 60
_SURE, _UNSURE, _LINK = (60, 220, 120), (255, 180, 40), (90, 200, 255)
_AGAINST = (255, 40, 60)


def subject(result: Result) -> Match | None:
    """The main match, or else the best suggestion that was located in the photo."""
    located = [*result.matches, *(s.evidence for s in result.suggestions if s.evidence)]
    return located[0] if located else None


def explain(photo: Photo, result: Result, reference: Image | None) -> Image:
    """An RGB picture of the photo with its outlines, and its agreeing matches with `reference`.

    `reference` is the RGB image whose key is `subject(result).reference`, if there is one. Red
    dots mark where the photo contradicts it.
    """
    match = subject(result)
    panels = [_panel(image) for image in (photo.rgb(2 * _HEIGHT), reference) if image is not None]
    caption = np.zeros((2 * _MARGIN, sum(panel.shape[1] for panel in panels), 3), np.uint8)
    canvas = np.vstack([np.hstack(panels), caption])
    zoom = _HEIGHT / photo.height
    if match and reference is not None:
        width = panels[1].shape[1] - 2 * _MARGIN
        for stored, query in match.pairs[:_MAX_LINES]:
            ends = _pixels(
                np.array([stored * (width, _HEIGHT) + (panels[0].shape[1], 0), query * zoom])
            )
            cv2.polylines(canvas, [ends], False, _LINK, 1, cv2.LINE_AA)
            for end in ends.tolist():
                cv2.circle(canvas, tuple(end), 3, _LINK, -1, cv2.LINE_AA)
    left = canvas[: panels[0].shape[0], : panels[0].shape[1]].copy()
    unsure = [(s.evidence, _UNSURE) for s in result.suggestions if s.evidence]
    for each, colour in unsure + [(each, _SURE) for each in result.matches]:
        cv2.polylines(left, [_pixels(each.outline * zoom)], True, colour, 3, cv2.LINE_AA)
    if match and match.spots is not None:
        for x, y, amount in match.spots[match.spots[:, 2] > 0.3].tolist():
            centre = tuple(_pixels(np.array([x, y]) * zoom).tolist())
            cv2.circle(left, centre, round(2 + 5 * amount), _AGAINST, -1, cv2.LINE_AA)
    canvas[: left.shape[0], : left.shape[1]] = left
    place = (_MARGIN, len(canvas) - _MARGIN)
    cv2.putText(canvas, _caption(result), place, 0, 0.6, (255, 255, 255), 1, cv2.LINE_AA)
    return canvas


def _panel(image: Image) -> Image:
    width = max(1, round(image.shape[1] * _HEIGHT / image.shape[0]))
    return np.pad(resize(image, width, _HEIGHT), [(_MARGIN,) * 2, (_MARGIN,) * 2, (0, 0)])


def _pixels(points: Array) -> Array:
    return np.asarray(np.rint(points + _MARGIN), np.int32)


def _caption(result: Result) -> str:
    verdict = "Match" if result.matches else f"No match ({result.hint or 'unknown'})"
    if (match := subject(result)) is None:
        return verdict
    return (
        f"{verdict}: {len(match.pairs)} agreeing features, "
        f"strength {match.strength:.1f}, contradiction {match.contradiction:.2f} (red), "
        f"confidence {match.confidence:.3f}"
    )
