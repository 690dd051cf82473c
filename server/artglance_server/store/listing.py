"""Filtered and sorted pages of the catalogue."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import ColumnElement, Connection, func, select

from artglance_server.fields import fold, natural_order
from artglance_server.store.records import IN_USE, Record, lookup_form, read_records
from artglance_server.store.schema import lookalikes, match_counts, paintings, references
from artglance_server.store.visibility import Status, has_status, on_view

Sort = Literal["id", "title", "artist", "room", "changed"]


@dataclass(frozen=True)
class Filter:
    """Which paintings to list. Each default lets all through."""

    words: str = ""
    ids: Sequence[str] = ()
    rooms: Sequence[str] = ()
    """An empty name stands for no room."""
    hidden: bool | None = None
    on_view: datetime.date | None = None
    max_rating: int | None = None
    has_lookalikes: bool | None = None
    unmatched_in: tuple[datetime.date, datetime.date] | None = None
    sort: Sort = "id"
    status: Status | None = None
    works: Sequence[str] = ()

    def conditions(self) -> list[ColumnElement[bool]]:
        column = paintings.c
        words = fold(lookup_form(self.words)).split()
        where = [column.folded.contains(word, autoescape=True) for word in words]
        if self.ids:
            where.append(column.id.in_([lookup_form(each) for each in self.ids]))
        if self.works:
            where.append(column.work.in_([lookup_form(each) for each in self.works]))
        if self.status:
            where.append(has_status(self.status))
        if self.rooms:
            where.append(column.room.in_([lookup_form(room) for room in self.rooms]))
        if self.hidden is not None:
            where.append(column.hidden == self.hidden)
        if self.on_view:
            where.append(on_view(self.on_view))
        if self.max_rating is not None:
            weak = select(references.c.painting_id).group_by(references.c.painting_id)
            where.append(
                column.id.in_(weak.having(func.max(references.c.rating) <= self.max_rating))
            )
        if self.has_lookalikes is not None:
            warned = column.id.in_(select(references.c.painting_id).join(lookalikes).where(IN_USE))
            where.append(warned if self.has_lookalikes else ~warned)
        if self.unmatched_in:
            recent = match_counts.c.day.between(*self.unmatched_in)
            where.append(column.work.not_in(select(match_counts.c.work).where(recent)))
        return where


def _as_people_sort(row: Sequence[str]) -> tuple[bool, str, str, str]:
    text, painting_id = row
    return not text, natural_order(text), natural_order(painting_id), painting_id


def read_page(
    connection: Connection, chosen: Filter, offset: int, limit: int | None
) -> tuple[list[Record], int]:
    where, column = chosen.conditions(), paintings.c
    if chosen.sort not in ("id", "changed"):  # neither database can sort as people do
        rows = connection.execute(select(column[chosen.sort], column.id).where(*where))
        ordered = [row[1] for row in sorted(rows.all(), key=_as_people_sort)]
        return read_records(connection, ordered[offset:][:limit]), len(ordered)
    order = column.revision.desc() if chosen.sort == "changed" else func.lower(column.id)
    ids = select(column.id).where(*where).order_by(order, column.id).offset(offset).limit(limit)
    total = connection.execute(select(func.count()).select_from(paintings).where(*where))
    return read_records(connection, connection.scalars(ids).all()), total.scalar_one()
