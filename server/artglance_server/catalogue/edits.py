"""A curator's changes, as the API and the commands both make them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from artglance.arrays import Image
from artglance.collection import Collection
from artglance.errors import ImageError
from artglance.imaging.decode import decode_image
from artglance.imaging.photo import Photo
from artglance_server import limits
from artglance_server.catalogue.ingest import fingerprint_of, prepare_pixels, straighten
from artglance_server.catalogue.lookalikes import lookalike_references
from artglance_server.fields import check_fields, check_id
from artglance_server.store import Record, Store, Writer
from artglance_server.store.records import BLANK, PreparedReference

Corners = Sequence[tuple[float, float]]


def _prepare(
    store: Store, collection: Collection, painting_id: str, pixels: Image, **about: Any
) -> PreparedReference:
    prepared = prepare_pixels(pixels, store.head().method, **about)
    resembled = lookalike_references(collection, pixels, painting_id)
    return replace(prepared, lookalikes=list(resembled.values()))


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


def add_painting(
    store: Store,
    collection: Collection,
    painting_id: str,
    values: Mapping[str, Any],
    images: Iterable[tuple[str, bytes | Path]],
) -> Record:
    """`images` are (file name, source) pairs. They are read one at a time."""
    painting_id = check_id(painting_id)
    check_fields(values)  # before the slow part
    prepared = []
    for name, source in images:
        about = {"origin": name, "fingerprint": fingerprint_of(source)}
        prepared.append(_prepare(store, collection, painting_id, _decode(source, name), **about))
    with store.write() as writer:
        writer.add(painting_id, values, prepared)
        return writer.require(painting_id)


def add_references(
    store: Store,
    collection: Collection,
    painting_id: str,
    images: Iterable[tuple[str, bytes | Path]],
    outline: Corners | None = None,
) -> Record:
    """With `outline`, what lies inside it in each image is straightened and kept."""
    painting_id = store.get(painting_id).id
    prepared = [
        _prepare(store, collection, painting_id, _decode(source, name, outline), origin=name)
        for name, source in images
    ]
    with store.write() as writer:
        for reference in prepared:
            writer.add_reference(painting_id, reference)
        return writer.require(painting_id)


def crop_reference(store: Store, collection: Collection, key: str, outline: Corners) -> Record:
    """The crop keeps its source's fingerprint, so the next import leaves it be."""
    old = store.reference(key)
    pixels = _decode(store.master(key), "", outline)
    prepared = _prepare(
        store, collection, old.painting_id, pixels, origin=old.origin, fingerprint=old.fingerprint
    )
    with store.write() as writer:
        writer.replace_reference(key, prepared)
        return writer.require(old.painting_id)


def edit_paintings(writer: Writer, ids: Sequence[str], patch: Mapping[str, Any]) -> int:
    """Apply a JSON merge patch to each. Returns how many it changed."""
    changed = 0
    for record in writer.require_all(ids):
        old = dict(record.fields)
        new = _merged(old, patch)
        # A null clears a field. Unknown names stay, to be refused.
        blank = {name: value for name, value in BLANK if name not in new}
        changed += writer.update_record(record, {**patch, **new, **blank})
    return changed


def _merged(old: Any, patch: Any, depth: int = 3) -> Any:
    if not isinstance(patch, Mapping) or not depth:
        return patch
    merged = dict(old) if isinstance(old, Mapping) else {}
    for name, value in patch.items():
        if value is None:
            merged.pop(name, None)
        else:
            merged[name] = _merged(merged.get(name), value, depth - 1)
    return merged
