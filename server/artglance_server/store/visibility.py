"""What visitors may see: no hidden painting, no private field, and only within show dates."""

import datetime
from collections.abc import Collection
from typing import Literal, Protocol

from sqlalchemy import ColumnElement, or_

from artglance.painting import Painting
from artglance_server.store.guide import guide_of
from artglance_server.store.records import Record
from artglance_server.store.schema import paintings

Status = Literal["on_view", "hidden", "upcoming", "ended"]


class Placed(Protocol):
    @property
    def hidden(self) -> bool: ...
    @property
    def show_from(self) -> datetime.date | str | None: ...
    @property
    def show_until(self) -> datetime.date | str | None: ...


def status_of(painting: Placed) -> Status:
    """Whether it is on view today, or why not."""
    today = datetime.date.today().isoformat()
    if painting.hidden:
        return "hidden"
    if str(painting.show_from or today) > today:
        return "upcoming"
    return "ended" if str(painting.show_until or today) < today else "on_view"


def public_view(record: Record, public_fields: Collection[str]) -> Painting | None:
    """The only way from the catalogue to kiosks, suggestions and bundles."""
    fields = record.fields
    if fields.hidden:
        return None
    return Painting(
        id=record.id,
        title=fields.title,
        artist=fields.artist,
        date=fields.date,
        medium=fields.medium,
        room=fields.room,
        description=fields.description,
        link=fields.link,
        credit=fields.credit,
        rights=fields.rights,
        show_from=fields.show_from.isoformat() if fields.show_from else None,
        show_until=fields.show_until.isoformat() if fields.show_until else None,
        extra={
            name: text for name, text in fields.extra.items() if name.casefold() in public_fields
        },
        translations=fields.translations,
        picture=None if fields.picture_forbidden else record.cover_feature_key,
        **guide_of(record),
    )


def on_view(day: datetime.date) -> ColumnElement[bool]:
    """In SQL, the paintings that have a public view for which `is_on_view` holds."""
    column = paintings.c
    return (
        ~column.hidden
        & or_(column.show_from.is_(None), column.show_from <= day)
        & or_(column.show_until.is_(None), column.show_until >= day)
    )


def has_status(status: Status) -> ColumnElement[bool]:
    """`status_of` in SQL."""
    column, today = paintings.c, datetime.date.today()
    return {
        "on_view": on_view(today),
        "hidden": column.hidden,
        "upcoming": ~column.hidden & (column.show_from > today),
        "ended": ~column.hidden & (column.show_until < today),
    }[status]
