"""Recognition helped by labels, from the matcher's result to the reply."""

from collections.abc import Sequence
from dataclasses import replace
from time import perf_counter
from typing import Any

import cv2
import numpy as np

from artglance.imaging.photo import Photo
from artglance.options import Find, Options
from artglance.recognizer import Recognizer
from artglance.results import Match, Result
from artglance_server.labels import fusion
from artglance_server.labels.fusion import LabelCandidates, Tie, same_place
from artglance_server.labels.lookup import name_paintings
from artglance_server.labels.parse import LabelText
from artglance_server.ocr.lines import Outline, group_labels
from artglance_server.ocr.pipeline import read_text
from artglance_server.search.index import WordIndex, admitting

_READING_SIDE = 4096  # small print is lost below a phone's full size
_SEARCH_SIDE = 1280
_MAX_SEARCHES = 4


def read_label(
    result: Result,
    photo: Photo,
    recognizer: Recognizer,
    find: Find,
    rooms: Sequence[str],
    index: WordIndex,
) -> tuple[Result, list[dict[str, Any]]]:
    """`result` in the light of the photo's labels, and the lines that were read."""
    start, paintings, options = perf_counter(), recognizer.collection.paintings, recognizer.options
    image = photo.rgb(_READING_SIDE)
    labels = group_labels([line.scaled(photo.width / image.shape[1]) for line in read_text(image)])
    admits = admitting(rooms, on_view=True)
    candidates = []
    for label in labels:
        text = LabelText([line.text for line in label.lines])
        candidates.append(LabelCandidates(label, name_paintings(text, index, admits, paintings)))

    undecided = fusion.ties_in(result, options) and (find == "all" or not result.matches)
    if undecided and any(each.scores for each in candidates):
        in_view, ties = _find_neighbours(result, photo, recognizer, rooms)
        result = fusion.settle(result, ties, candidates, in_view, photo, find, options)
    result = fusion.suggest(result, candidates, paintings)
    timings = {**result.timings_ms, "text": round(1000 * (perf_counter() - start), 2)}
    lines = [line.to_dict() for label in labels for line in label.lines]
    return replace(result, timings_ms=timings), lines


def _find_neighbours(
    result: Result, photo: Photo, recognizer: Recognizer, rooms: Sequence[str]
) -> tuple[list[Outline], list[Tie]]:
    """Everything that hangs in view and may own a label, and all the ties among it.

    A result has each painting once, but look-alikes often hang side by side. So whatever has been
    found is painted over before the next search.
    """
    image, options = photo.rgb(_SEARCH_SIDE).copy(), recognizer.options
    scale = photo.width / image.shape[1]
    wall = np.median(image[::8, ::8], axis=(0, 1)).tolist()
    outlines, ties = _occupied(result, options), fusion.ties_in(result, options)

    def is_new(outline: Outline) -> bool:
        return not any(same_place(outline * scale, other, options) for other in outlines)

    for _ in range(_MAX_SEARCHES):
        for outline in outlines:
            cv2.fillConvexPoly(image, (outline / scale).round().astype(np.int32), wall)
        more = recognizer.recognize(image, "all", rooms)
        found = [outline * scale for outline in _occupied(more, options) if is_new(outline)]
        if not found:
            break
        new_ties = (tie for tie in fusion.ties_in(more, options) if is_new(tie[0].outline))
        ties += [[_scaled(match, scale) for match in tie] for tie in new_ties]
        outlines += found
    return outlines, ties


def _occupied(result: Result, options: Options) -> list[Outline]:
    """Where the pixels show that some painting hangs."""
    aside = [each.evidence for each in result.suggestions if each.reason == "to_the_side"]
    tied = [tie[0] for tie in fusion.ties_in(result, options)]
    return [match.outline for match in (*result.matches, *aside, *tied) if match]


def _scaled(match: Match, scale: float) -> Match:
    return replace(match, outline=match.outline * scale, pairs=match.pairs * [[1], [scale]])
