"""Recognition helped by labels, from the matcher's result to the reply."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from artglance import verdict
from artglance.arrays import Image
from artglance.collection import Collection
from artglance.images import decode_image, to_grey
from artglance.options import Find
from artglance.photo import Photo
from artglance.recognizer import Recognizer
from artglance.results import Match, Result
from artglance_server.errors import UnavailableError
from artglance_server.store import Store
from artglance_server.text import monochromes, weighing
from artglance_server.text.index import WordIndex, admitting
from artglance_server.text.lines import Label, Outline, group_labels
from artglance_server.text.monochromes import Patch
from artglance_server.text.naming import Wording, name_paintings
from artglance_server.text.reading import read_text
from artglance_server.text.weighing import Naming, Tie, same_place

_PHOTO_SIDE = 4096  # small print is lost below a phone's full size
_MAX_LOOKS = 4


def with_labels(
    result: Result,
    photo: Photo,
    collection: Collection,
    find: Find,
    rooms: Sequence[str],
    index: WordIndex,
    store: Store,
) -> tuple[Result, list[Label]]:
    image = photo.rgb(_PHOTO_SIDE)
    scale = photo.width / image.shape[1]
    labels = group_labels([line.scaled(scale) for line in read_text(image)])
    admits = admitting(rooms, on_view=True)
    namings = [
        Naming(label, name_paintings(wording, index, admits, collection.paintings))
        for label in labels
        for wording in [Wording([line.text for line in label.lines])]
    ]
    if any(naming.scores for naming in namings) and (find == "all" or not result.matches):
        taken = [*_occupied(result), *(label.outline for label in labels)]
        patches = [
            Patch(outline * scale, colour)
            for outline, colour in monochromes.find_patches(image)
            if not any(same_place(outline * scale, other) for other in taken)
        ]
        ties = weighing.ties_in(result) + _plain_ties(patches, namings, collection, store)
        if ties:
            around, more_ties = _look_around(image, scale, result, collection, rooms)
            in_view = around + [patch.outline for patch in patches]
            result = weighing.settle(result, ties + more_ties, namings, in_view, photo, find)
    return weighing.suggest(result, namings, collection.paintings), labels


def _look_around(
    image: Image, scale: float, result: Result, collection: Collection, rooms: Sequence[str]
) -> tuple[list[Outline], list[Tie]]:
    """Everything that hangs in view and may own a label, and the ties that `result` lacks.

    A result has each painting once, but look-alikes often hang side by side. So whatever has been
    found is painted over before the next look.
    """
    grey, outlines = to_grey(image), _occupied(result)
    ties: list[Tie] = []
    for _ in range(_MAX_LOOKS):
        for outline in outlines:
            cv2.fillConvexPoly(grey, (outline / scale).round().astype(np.int32), 128)
        more = Recognizer(collection).recognize(grey, "all", rooms)
        if not _occupied(more):
            break
        outlines += [outline * scale for outline in _occupied(more)]
        ties += [[_scaled(match, scale) for match in tie] for tie in weighing.ties_in(more)]
    return outlines, ties


def _occupied(result: Result) -> list[Outline]:
    """Where the pixels show that some painting hangs."""
    unnamed = (each.evidence for each in result.suggestions if each.reason != "near_miss")
    return [match.outline for match in (*result.matches, *unnamed) if match]


def _scaled(match: Match, scale: float) -> Match:
    return replace(match, outline=match.outline * scale, pairs=match.pairs * [[1], [scale]])


def _plain_ties(
    patches: list[Patch], namings: list[Naming], collection: Collection, store: Store
) -> list[Tie]:
    """For each plain patch in the photo, the monochromes on the labels that it could be."""
    named = {each for naming in namings for each in naming.scores} if patches else ()
    owners = {key: each for each in named for key in collection.reference_keys(each)}
    try:
        thumbnails = store.thumbnails(list(owners))
    except UnavailableError:
        return []
    plain = {key: monochromes.as_patch(decode_image(data)) for key, data in thumbnails.items()}
    ties = []
    for patch in patches:
        fitting = {owners[key]: key for key, own in plain.items() if own and patch.resembles(own)}
        ties.append(
            [
                Match(
                    painting=collection.paintings[each],
                    reference=key,
                    confidence=verdict.MIN_CONFIDENCE,
                    outline=patch.outline,
                    correlation=0,
                    pairs=np.empty((0, 2, 2), np.float32),
                )
                for each, key in fitting.items()
            ]
        )
    return [tie for tie in ties if tie]
