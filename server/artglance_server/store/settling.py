"""Bringing a painting's features and alignments into line with its fields and pictures.

Both follow from what is in the history, and so are not in it themselves. A write settles what it
touched before it commits. What does not fit into its time stays `pending`, for background work.
"""

import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sqlalchemy import delete, insert, select, update

from artglance.arrays import Image
from artglance.errors import ImageError
from artglance.features.shape import looks_round
from artglance.imaging.decode import decode_image
from artglance.methods import get_method
from artglance_server import limits
from artglance_server.shapes import Indexing
from artglance_server.store.alignment import SAME, Aligner
from artglance_server.store.records import Record, ReferenceRecord
from artglance_server.store.schema import features, lookalikes, paintings, pictures, references
from artglance_server.store.transaction import Transaction

SECONDS = 3.0  # for which settling may keep other writers waiting: about twenty references


def settle(writer: Transaction, record: Record, deadline: float) -> None:
    """`deadline` is on the monotonic clock."""
    seen = [_looked_at(writer, each, deadline) for each in record.references]
    record = replace(record, references=seen)
    wanted, pending = record.indexing, any(each.looks_round is None for each in seen)
    for reference in () if pending else record.references:
        if reference.indexing != wanted.name and not (pending := time.monotonic() > deadline):
            _extract_again(writer, reference, wanted)
    pending |= not _align(writer, record, deadline)
    if pending != record.pending:
        writer.connection.execute(update(paintings).filter_by(id=record.id), {"pending": pending})


def _master(writer: Transaction, key: str) -> Image:
    master = writer.connection.execute(select(pictures.c.master).filter_by(key=key)).scalar_one()
    return decode_image(master, limits.MASTER_SIDE, limits.REFERENCE_PIXELS)


def _looked_at(writer: Transaction, reference: ReferenceRecord, deadline: float) -> ReferenceRecord:
    """Release 0.1.0 did not note whether a picture looks round."""
    if reference.looks_round is not None or time.monotonic() > deadline:
        return reference
    found = False
    with suppress(ImageError):
        found = looks_round(_master(writer, reference.key))
    own = update(references).filter_by(key=reference.key)
    writer.connection.execute(own, {"looks_round": found})
    return replace(reference, looks_round=found)


def _extract_again(writer: Transaction, reference: ReferenceRecord, wanted: Indexing) -> None:
    connection, key = writer.connection, reference.key
    try:
        extracted = wanted.extract(get_method(writer.head.method), _master(writer, key))
    except ImageError:
        return  # the old features still serve, and its rating says that the picture is damaged
    connection.execute(delete(features).filter_by(key=key))
    row = {"key": key, "kind": writer.head.kind, "revision": writer.revision()}
    connection.execute(insert(features), row | {"data": extracted.to_bytes()})
    found = {"indexing": wanted.name, "work_outline": extracted.work_outline}
    unrated: dict[str, Any] = {"rating": None, "reasons": []}
    connection.execute(update(references).filter_by(key=key), found | unrated)
    connection.execute(delete(lookalikes).filter_by(key=key))
    writer.touch(reference.painting_id)


def _align(writer: Transaction, record: Record, deadline: float) -> bool:
    """Returns whether there was time for all of it."""
    if not (record.drawn and record.references):
        return True
    aligner, done = Aligner(writer.connection, record.work), True
    found = {}
    for anchor in dict.fromkeys(detail["picture"] for detail in record.drawn):
        # A detail that came before any picture is on the first.
        known = dict(record.alignments.get(anchor) or {anchor or record.cover_reference: SAME})
        for key in sorted((each.key for each in record.references), key=record.is_not_cover):
            if key not in known and (done := time.monotonic() <= deadline):
                with suppress(ImageError):
                    known[key] = None
                    known[key] = aligner.align(known, key)
        found[anchor] = known
    if found != record.alignments:
        writer.touch(record.id, alignments=found)
    return done
