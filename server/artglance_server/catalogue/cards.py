"""Finding a painting without a photo, by what is on its label, and numbering the labels."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any
from weakref import WeakKeyDictionary

from sqlalchemy import select

from artglance.collection import Collection
from artglance.painting import Painting
from artglance_server.catalogue.patches import patched
from artglance_server.fields import check_fields
from artglance_server.store import Record, Store, Writer
from artglance_server.store.anchors import anchored
from artglance_server.store.schema import deleted, paintings

_labelled: WeakKeyDictionary[Collection, dict[str | int, Painting]] = WeakKeyDictionary()


def by_label(collection: Collection, wanted: Iterable[str | int]) -> list[Painting]:
    """The paintings on view that have these codes or label numbers, in that order."""
    if (known := _labelled.get(collection)) is None:
        every = collection.paintings.values()
        known = {name: each for each in every for name in (each.code, each.number) if name}
        _labelled[collection] = known
    return on_view(known.get(name) for name in wanted)


def on_view(found: Iterable[Painting | None]) -> list[Painting]:
    today = datetime.date.today().isoformat()
    return [each for each in found if each and each.on_view(today)]


def give_numbers(writer: Writer, records: Sequence[Record]) -> list[Record]:
    """Number those that have none. A deleted painting keeps its own, in case it comes back."""
    connection = writer.connection
    taken = set(connection.scalars(select(paintings.c.label_number)))
    kept = connection.scalars(select(deleted.c.content))
    taken |= {content["fields"].get("label_number") for content in kept if content}
    free = (number for number in count(1) if number not in taken)
    for record in records:
        if not record.fields.label_number:
            writer.update_record(record, {"label_number": next(free)})
    return writer.require_all([record.id for record in records])


def preview(store: Store, painting_id: str, patch: Mapping[str, Any]) -> Painting:
    """What visitors would get if the patch were saved and the painting on view."""
    record = store.get(painting_id)
    fields = check_fields(patched(record, patch) | {"hidden": False})
    drawn = anchored(fields.details, record.cover_reference, record.fields.details, record.drawn)
    painting = store.public_view(replace(record, fields=fields, drawn=drawn))
    assert painting
    return painting
