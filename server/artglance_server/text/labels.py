"""Recognition helped by labels, from the matcher's result to the reply."""

from collections.abc import Sequence

import numpy as np

from artglance import verdict
from artglance.collection import Collection
from artglance.images import decode_image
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
        ties = weighing.ties_in(result)
        taken = _occupied(result) + [label.outline for label in labels]
        patches = [
            Patch(outline * scale, colour)
            for outline, colour in monochromes.find_patches(image)
            if not any(same_place(outline * scale, other) for other in taken)
        ]
        ties += _plain_ties(patches, namings, collection, store)
        if ties:
            # The label may be a neighbour's, and the search for the main painting stops early.
            everything = Recognizer(collection).recognize(photo, "all", rooms)
            in_view = _occupied(everything) + [patch.outline for patch in patches]
            result = weighing.settle(result, ties, namings, in_view, photo, find)
    return weighing.suggest(result, namings, collection.paintings), labels


def _occupied(result: Result) -> list[Outline]:
    """Where the pixels show that some painting hangs."""
    unnamed = (each.evidence for each in result.suggestions if each.reason != "near_miss")
    return [match.outline for match in (*result.matches, *unnamed) if match]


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
