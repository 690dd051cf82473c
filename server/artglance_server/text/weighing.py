"""What labels may do to an answer: settle a tie between look-alikes, or else suggest.

A label never names a painting by itself, because it often belongs to the neighbour.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest
from typing import NamedTuple

import cv2
import numpy as np
from rapidfuzz.distance import Levenshtein

from artglance import geometry, verdict
from artglance.options import Find
from artglance.painting import Painting
from artglance.photo import Photo
from artglance.results import Match, Result, Suggestion
from artglance_server.text.lines import Label, Outline
from artglance_server.text.naming import Wording
from artglance_server.text.words import edits_allowed, id_form, words_of

_LEGIBLE = 0.85  # a line read with less confidence may suggest, but not decide
_REACH = 1.0  # how far a label may hang from its painting, in that painting's longer side
_CLEARLY = 1.6  # how many times farther the next label, or the next painting, must be


class Naming(NamedTuple):
    label: Label
    scores: dict[str, float]
    """The paintings that it may be about, by id."""


def settle_look_alikes(
    result: Result,
    namings: Sequence[Naming],
    photo: Photo,
    find: Find,
    everything_in_view: Callable[[], Result],
) -> Result:
    """Name each group of look-alikes whose own label picks exactly one of them."""
    if not _ties(result) or not any(naming.scores for naming in namings):
        return result
    view = result if find == "all" else everything_in_view()
    outlines = [match.outline for match in view.matches]
    outlines += [each.evidence.outline for each in view.suggestions if each.evidence]
    matches, settled = list(result.matches), set()
    ties = sorted(_ties(result), key=lambda tie: _rank(tie[0], photo))
    for tie in ties:
        others = [other for other in outlines if geometry.overlap(other, tie[0].outline) < 0.5]
        naming = _own_label(tie[0].outline, others, namings)
        chosen = naming and _chosen(tie, naming)
        if not chosen or any(match.painting.id == chosen.painting.id for match in matches):
            continue
        if find == "main" and (matches or tie is not ties[0] or _rank(chosen, photo)[0]):
            continue
        matches.append(chosen)
        settled |= {match.painting.id for match in tie}
    return replace(
        result,
        matches=tuple(sorted(matches, key=lambda m: _rank(m, photo)))
        if settled
        else result.matches,
        suggestions=tuple(each for each in result.suggestions if each.painting.id not in settled),
        hint=None if settled else result.hint,
    )


def suggest(result: Result, namings: Sequence[Naming], paintings: Mapping[str, Painting]) -> Result:
    """Add what the labels name, taking turns between labels, the most central first."""
    named = {match.painting.id for match in result.matches}
    glimpsed = {each.painting.id for each in result.suggestions}
    centre = np.array([result.width, result.height]) / 2
    queues = []
    for label, scores in sorted(
        namings, key=lambda n: np.hypot(*(n.label.outline.mean(0) - centre))
    ):
        ids = sorted(scores, key=lambda each: (-scores[each], each not in glimpsed))
        # The label of a painting that was matched says nothing for its artist's other works.
        if all(scores.get(each, 0) < 0.9 * max(scores.values(), default=1) for each in named):
            queues.append(
                [Suggestion(paintings[each], "label", None, label.outline) for each in ids]
            )
    read = [each for turn in zip_longest(*queues) for each in turn if each]

    # An artist's name fits many works, and must not push out those that the pixels support.
    tied = [each for each in result.suggestions if each.reason == "look_alike"]
    kept: dict[str, Suggestion] = {}
    for each in (*tied, *read[:3], *result.suggestions, *read):
        if each.painting.id not in named:
            kept.setdefault(each.painting.id, each)
    return replace(result, suggestions=tuple(kept.values())[: verdict.MAX_SUGGESTIONS])


def _ties(result: Result) -> list[list[Match]]:
    ties: list[list[Match]] = []
    for each in result.suggestions:
        if each.reason == "look_alike" and (match := each.evidence):
            same = (tie for tie in ties if geometry.overlap(tie[0].outline, match.outline) >= 0.5)
            if tie := next(same, None):
                tie.append(match)
            else:
                ties.append([match])
    return [tie for tie in ties if len(tie) > 1]


def _rank(match: Match, photo: Photo) -> tuple[bool, float]:
    return not verdict.is_central(match.outline, photo), -verdict.prominence(match.outline, photo)


def _own_label(outline: Outline, others: list[Outline], namings: Sequence[Naming]) -> Naming | None:
    """The label that is clearly the nearest to a painting, and clearly nearest to it."""
    around = [naming for naming in namings if naming.scores or len(naming.label.lines) > 1]
    (gap, nearest), *rest = sorted(
        ((_gap(outline, naming.label.outline), naming) for naming in around), key=lambda g: g[0]
    )
    rivals = [other for other, naming in rest if naming.scores.keys() != nearest.scores.keys()]
    rivals += [_gap(other, nearest.label.outline) for other in others]
    reach = _REACH * max(np.linalg.norm(outline - np.roll(outline, 1, axis=0), axis=1))
    return nearest if gap <= reach and all(rival > _CLEARLY * gap for rival in rivals) else None


def _gap(a: Outline, b: Outline) -> float:
    """The distance between two convex outlines, 0 if one has a corner in the other."""
    depths = (
        cv2.pointPolygonTest(shape, corner, True)
        for shape, corners in ((a, b), (b, a))
        for corner in corners.tolist()
    )
    return max(0.0, -float(max(depths)))


def _chosen(tie: list[Match], naming: Naming) -> Match | None:
    """The one that the label fits best, if it says something of it alone and none of the rest."""
    wording = Wording([line.text for line in naming.label.lines if line.confidence >= _LEGIBLE])
    best = max(naming.scores.values(), default=0)
    for match in tie:
        rivals = [other.painting for other in tie if other is not match]
        if naming.scores.get(match.painting.id, -1) >= 0.95 * best and all(
            _says(wording, match.painting, rival) and not _says(wording, rival, match.painting)
            for rival in rivals
        ):
            return match
    return None


def _says(wording: Wording, painting: Painting, rival: Painting) -> bool:
    """Whether the label has something that is true of `painting` and not of `rival`."""
    number = id_form(painting.id)
    if wording.numbers.get(number) and number != id_form(rival.id):
        return True
    said, theirs = _marks(wording.lines), _marks(_texts(rival))
    for mark in _marks(_texts(painting)) - theirs:
        # One stroke tells II from III, so only plain words may be misread at all.
        edits = edits_allowed(mark) if mark.isalpha() and mark.strip("ivxlc") else 0
        for reading in said:
            distance = Levenshtein.distance(mark, reading)
            if distance <= edits and all(
                Levenshtein.distance(other, reading) > 2 * distance for other in theirs
            ):
                return True
    return False


def _texts(painting: Painting) -> list[str]:
    versions = [vars(painting), *painting.translations.values()]
    return [version.get(name, "") for version in versions for name in ("title", "artist", "date")]


def _marks(texts: list[str]) -> set[str]:
    """Long words, and short ones with the word before: the 2 of "No. 2", not of "Room 2"."""
    marks = set()
    for words in map(words_of, texts):
        marks |= {word for word in words if len(word) >= 4}
        marks |= {f"{a} {b}" for a, b in pairwise(words) if min(len(a), len(b)) < 4}
    return marks
