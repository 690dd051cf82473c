"""What labels may do to an answer: settle a tie between look-alikes, or else suggest.

A label never names a painting by itself, because it often belongs to the neighbour.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

import cv2
import numpy as np

from artglance import geometry
from artglance.decision import selection
from artglance.imaging.photo import Photo
from artglance.options import Find, Options
from artglance.painting import Painting
from artglance.results import Match, Result, Suggestion
from artglance_server.labels.lookup import tells_apart
from artglance_server.labels.parse import LabelText
from artglance_server.ocr.lines import Label, Outline, size_of

_LEGIBLE = 0.85  # a line read with less confidence may suggest, but not decide
_REACH = 1.0  # how far a label may hang from its painting, in that painting's longer side
_CLEARLY = 1.6  # how many times farther the next label, or the next painting, must be

Tie = list[Match]
"""Paintings that the pixels support equally, in one part of the photo."""


class LabelCandidates(NamedTuple):
    label: Label
    scores: dict[str, float]
    """The paintings that it may be about, by id."""


def ties_in(result: Result, options: Options) -> list[Tie]:
    # A monochrome is a tie even alone: every work of its shape and colour looks like it.
    tied = [
        match
        for each in result.suggestions
        if (match := each.evidence) and (each.reason == "look_alike" or match.plain)
    ]
    return selection.group_by_region(tied, options)


def same_place(a: Outline, b: Outline, options: Options) -> bool:
    return geometry.overlap(a, b) > options.same_region


def settle(
    result: Result,
    ties: Sequence[Tie],
    labels: Sequence[LabelCandidates],
    in_view: Sequence[Outline],
    photo: Photo,
    find: Find,
    options: Options,
) -> Result:
    """Name each tie whose own label picks exactly one. `in_view` is whatever else hangs there."""
    rank = partial(selection.rank, photo=photo)
    matches, settled = list(result.matches), set()
    for tie in sorted(ties, key=lambda tie: rank(tie[0].outline)):
        outline = tie[0].outline
        others = [other for other in in_view if not same_place(other, outline, options)]
        off_centre, _ = rank(outline)
        is_main = not off_centre and all(rank(outline) < rank(other) for other in others)
        if find == "main" and (matches or not is_main):
            continue
        candidates = _own_label(outline, others, labels)
        chosen = candidates and _chosen(tie, candidates)
        if chosen and all(match.painting.id != chosen.painting.id for match in matches):
            confidence = max(chosen.confidence, selection.MIN_CONFIDENCE)
            matches.append(replace(chosen, confidence=confidence))
            settled |= {match.painting.id for match in tie}
    if not settled:
        return result
    return replace(
        result,
        matches=tuple(sorted(matches, key=lambda match: rank(match.outline))),
        suggestions=tuple(each for each in result.suggestions if each.painting.id not in settled),
        hint=None,
    )


def suggest(
    result: Result, labels: Sequence[LabelCandidates], paintings: Mapping[str, Painting]
) -> Result:
    """Add what the labels name, taking turns between labels, the most central first."""
    named = {match.painting.id for match in result.matches}
    suggested = {each.painting.id for each in result.suggestions}
    centre = np.array([result.width, result.height]) / 2
    queues = []
    for label, scores in sorted(labels, key=lambda n: np.hypot(*n.label.outline.mean(0) - centre)):
        ids = sorted(scores, key=lambda each: (-scores[each], each not in suggested))
        # The label of a painting that was matched says nothing for its artist's other works.
        if all(scores.get(each, 0) < 0.9 * max(scores.values(), default=1) for each in named):
            queues.append([Suggestion(paintings[it], "label", outline=label.outline) for it in ids])
    read = [each for turn in zip_longest(*queues) for each in turn if each]

    # An artist's name fits many works, and must not push out those that the pixels support.
    tied = [each for each in result.suggestions if each.reason == "look_alike"]
    kept: dict[str, Suggestion] = {}
    for each in (*tied[:4], *read[:1], *tied, *read[:3], *result.suggestions, *read):
        if each.painting.id not in named:
            kept.setdefault(each.painting.id, each)
    return replace(result, suggestions=tuple(kept.values())[: selection.MAX_SUGGESTIONS])


def _own_label(
    outline: Outline, others: list[Outline], labels: Sequence[LabelCandidates]
) -> LabelCandidates | None:
    """The label that is clearly the nearest to a painting, and clearly nearest to it."""
    # A label of a work that the catalogue lacks counts too. A stray word does not.
    counted = [each for each in labels if each.scores or len(each.label.lines) > 1]
    nearest = min(counted, key=lambda each: _gap(outline, each.label.outline))
    gap = _gap(outline, nearest.label.outline)
    rivals = [_gap(outline, it.label.outline) for it in counted if it.scores != nearest.scores]
    rivals += [_gap(other, nearest.label.outline) for other in others]
    near = gap <= _REACH * max(size_of(outline))
    return nearest if near and all(rival > _CLEARLY * gap for rival in rivals) else None


def _gap(a: Outline, b: Outline) -> float:
    """The distance between two convex outlines, 0 if one has a corner in the other."""
    depths = (
        cv2.pointPolygonTest(shape, corner, True)
        for shape, corners in ((a, b), (b, a))
        for corner in corners.tolist()
    )
    return max(0.0, -float(max(depths)))


def _chosen(tie: Tie, candidates: LabelCandidates) -> Match | None:
    text = LabelText([line.text for line in candidates.label.lines if line.confidence >= _LEGIBLE])
    best = max(candidates.scores.values(), default=0)
    for match in tie:
        painting = match.painting
        rivals = [other.painting for other in tie if other is not match]
        # With no rival in the catalogue, it could still be another work by the same artist.
        rivals = rivals or [Painting("", artist=painting.artist, date=painting.date)]
        fits_best = candidates.scores.get(painting.id, -1) >= 0.95 * best
        if fits_best and tells_apart(text, painting, rivals):
            return match
    return None
