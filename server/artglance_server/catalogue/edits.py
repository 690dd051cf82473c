"""A curator's changes, as the API and the commands both make them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array, Image
from artglance.collection import Collection
from artglance.errors import ImageError
from artglance.imaging.decode import decode_image
from artglance.imaging.photo import Photo
from artglance_server import limits
from artglance_server.catalogue.ingest import fingerprint_of, prepare_pixels, straighten
from artglance_server.catalogue.lookalikes import lookalike_references
from artglance_server.catalogue.patches import as_meant, with_known_room
from artglance_server.catalogue.videos import is_video, read_walk
from artglance_server.errors import InvalidError
from artglance_server.fields import PaintingFields, check_fields, check_id
from artglance_server.shapes import Indexing, shape_in
from artglance_server.store import Change, Record, Store, Writer
from artglance_server.store.records import (
    PreparedReference,
    ReferenceRecord,
    lookup_form,
    no_painting,
    read_records,
    read_works,
)

Corners = Sequence[tuple[float, float]]
Files = Iterable[tuple[str, bytes | Path]]
"""Pictures and videos, each after its file name. They are read one at a time."""


def _prepare(
    store: Store, collection: Collection, painting_id: str, pixels: Image, **about: Any
) -> PreparedReference:
    prepared = prepare_pixels(pixels, store.head().method, **about)
    shape = Indexing.named(prepared.indexing).shape
    resembled = lookalike_references(store, collection, pixels, painting_id, shape)
    return replace(prepared, lookalikes=list(resembled.values()))


def _settled_fields(record: Record) -> PaintingFields:
    """Those for which another picture is indexed as the ones that it has."""
    return _as_round(record.fields) if record.indexing.shape == "round" else record.fields


def _as_round(fields: PaintingFields) -> PaintingFields:
    return fields.model_copy(update={"shape": "round"})


def _decode(source: bytes | Path, origin: str, outline: Corners | None = None) -> Image:
    try:
        if outline is None:
            return decode_image(source, limits.MASTER_SIDE, limits.REFERENCE_PIXELS)
        # The painting may be a small part of the photo, so keep more than a master's worth.
        photo = Photo(source, limits.PHOTO_PIXELS)
        pixels = photo.rgb(2 * limits.MASTER_SIDE)
    except ImageError as error:
        raise type(error)(f"{origin}: {error}" if origin else str(error)) from None
    return straighten(pixels, np.array(outline, np.float32) * pixels.shape[1] / photo.width)


@dataclass(frozen=True)
class Added:
    record: Record
    walk: dict[str, Any] | None
    """If a video was among the files: how many `views` were kept, and any `gap` that it left."""


def _prepare_all(
    store: Store,
    collection: Collection,
    painting_id: str,
    fields: PaintingFields,
    files: Files,
    outline: Corners | None = None,
) -> tuple[list[PreparedReference], dict[str, Any] | None]:
    prepare = partial(_prepare, store, collection, painting_id)
    prepared, kept, gaps = [], 0, list[str]()
    for name, source in files:
        if not is_video(source):
            about = {} if outline else {"fingerprint": fingerprint_of(source)}
            pixels = _decode(source, name, outline)
            prepared.append(prepare(pixels, origin=name, fields=fields, **about))
            continue
        if (fields.shape or shape_in(fields.extra)) == "flat" or outline:
            raise InvalidError(
                f"{name}: A video is for an object in the round, and takes no outline. "
                "Send a picture, or set the shape to round."
            )
        walk, fields = read_walk(source, name), _as_round(fields)
        for number, view in enumerate(walk.views, 1):
            prepared.append(prepare(view, origin=f"{name}, view {number}", fields=fields))
        kept, gaps = kept + len(walk.views), [*gaps, walk.gap]
    return prepared, {"views": kept, "gap": " ".join(filter(None, gaps))} if kept else None


def add_painting(
    store: Store,
    collection: Collection,
    painting_id: str,
    values: Mapping[str, Any],
    files: Files,
    change: Change | None = None,
) -> Added:
    """A video among the files makes it a work in the round."""
    painting_id, values = check_id(painting_id), as_meant(values)
    fields = check_fields(values)  # before the slow part
    prepared, walk = _prepare_all(store, collection, painting_id, fields, files)
    values |= {"shape": "round"} if walk else {}
    with store.write(change) as writer:
        writer.add(painting_id, with_known_room(writer, values), prepared)
        return Added(writer.settled(painting_id), walk)


def add_references(
    store: Store,
    collection: Collection,
    painting_id: str,
    files: Files,
    outline: Corners | None = None,
    change: Change | None = None,
) -> Added:
    """With `outline`, what lies inside it in each image is straightened and kept."""
    record = store.get(painting_id)
    fields = _settled_fields(record)
    prepared, walk = _prepare_all(store, collection, record.id, fields, files, outline)
    with store.write(change) as writer:
        # Its id may have changed, or passed to another painting, while the images were read.
        if not (now := read_works(writer.connection, [record.work]).get(record.work)):
            raise no_painting(record.id)
        if walk and not now.fields.shape:
            writer.update_record(now, {"shape": "round"})
        for reference in prepared:
            writer.add_reference(now.id, reference)
        return Added(writer.settled(now.id), walk)


def crop_reference(
    store: Store,
    collection: Collection,
    key: str,
    outline: Corners | None,
    change: Change | None = None,
    *,
    turns: int = 0,
    from_original: bool = False,
) -> Record:
    """Keep what is inside `outline`, turned clockwise by so many quarters.

    It is always cut from the original, so cropping again loses no quality. It keeps its source's
    fingerprint, so the next import leaves it be.
    """
    old = store.reference(key)
    whole = old.original or old
    frame = whole if from_original else old
    corners = np.array(outline or geometry.corners(frame.width, frame.height), np.float32)
    corners = np.roll(corners if from_original else _in_original(old, corners), turns, axis=0)
    pixels = _decode(store.master(whole.key), "", corners.tolist())
    about = {"origin": old.origin, "fingerprint": old.fingerprint}
    fields = _settled_fields(store.get(old.painting_id))
    prepared = _prepare(store, collection, old.painting_id, pixels, fields=fields, **about)
    # Cutting the backdrop away does not make an object flat.
    prepared = replace(prepared, looks_round=prepared.looks_round or old.looks_round)
    prepared = replace(prepared, original=whole.key, outline=corners.tolist())
    with store.write(change) as writer:
        return writer.settled(writer.owner(writer.replace_reference(key, prepared)).id)


def _in_original(reference: ReferenceRecord, corners: Array) -> Array:
    """`corners` (4 x 2), from the reference's pixels to those of the picture it was cut from."""
    if reference.original is None:
        return corners
    own = geometry.corners(reference.width, reference.height)
    warp = cv2.getPerspectiveTransform(own, np.array(reference.original.outline, np.float32))
    moved: Array = cv2.perspectiveTransform(corners[None], warp)[0]
    return moved


def chosen_records(
    writer: Writer, ids: Sequence[str], *, skip_missing: bool
) -> tuple[list[Record], list[str]]:
    """The paintings, and the ids that name none."""
    wanted = list(dict.fromkeys(map(lookup_form, ids)))
    records = read_records(writer.connection, wanted)
    missing = sorted(set(wanted) - {record.id for record in records})
    if missing and not skip_missing:
        raise no_painting(missing[0])
    return records, missing
