"""Turn one row's cells, or one manifest's labels, into a painting's fields."""

import datetime
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from artglance_server.errors import InvalidError
from artglance_server.importing.listing import DAYS, FLAGS, OPTIONAL_FLAGS, DateOrder, Item
from artglance_server.importing.mapping.artists import artist_line, split_names
from artglance_server.importing.mapping.cells import nulls_of, read_flag, without_markup
from artglance_server.importing.mapping.columns import EXPORT_MARK, EXPORT_SUMS, HELPERS
from artglance_server.importing.mapping.dates import order_of, read_day
from artglance_server.importing.mapping.places import is_off_view, rooms_among

T = TypeVar("T")
Cells = dict[str, str]
"""Text by field."""

_ARTIST_PARTS = ("artist_prefix", "artist_suffix", "artist_role", "artist_born")
_NOT_VALUES = {"id", "image", "on_view", EXPORT_MARK, EXPORT_SUMS, *HELPERS}
_NOT_TEXT = {*_NOT_VALUES, *DAYS, *FLAGS, *OPTIONAL_FLAGS}
_DECIMAL = re.compile(r"(\d+)[.,](\d+)")


@dataclass(frozen=True)
class SheetConventions:
    """What only the whole source can tell about a single cell."""

    verbatim: bool
    """Artglance wrote it, so every cell means just what it says."""
    dates: DateOrder | None
    loan_dates: Collection[str]
    """The show dates that come from a loan's columns."""
    rooms: Collection[str]
    """The cells of the on-view column that name a room."""
    room_is_status: bool
    """The room column also says "Not on view"."""
    whole_numbers: Mapping[str, str]
    """Rooms and years that some program has written as 19.0, and what they were."""

    @classmethod
    def of(
        cls, rows: Sequence[Cells], dates: DateOrder | None, loan_dates: Collection[str] = ()
    ) -> "SheetConventions":
        def texts(name: str) -> set[str]:
            return {row.get(name, "") for row in rows}

        if rows and EXPORT_MARK in rows[0]:
            verbatim, rooms, status, numbers = True, frozenset[str](), False, {}
        else:
            verbatim, rooms = False, rooms_among(texts("on_view"))
            status = any(map(is_off_view, texts("room")))
            numbers = _whole_numbers(texts("room") | texts("date") | rooms)
        order = dates or order_of(text for name in DAYS for text in texts(name))
        return cls(verbatim, order, loan_dates, rooms, status, numbers)


def _whole_numbers(texts: Iterable[str]) -> dict[str, str]:
    """Beside a room 2.1, the room 2.0 is meant as written."""
    decimals = list(filter(None, map(_DECIMAL.fullmatch, texts)))
    divided = {found[1] for found in decimals if found[2].strip("0")}
    return {found[0]: found[1] for found in decimals if found[1] not in divided}


def clean(row: Cells) -> None:
    """Blank the words for no value, and turn HTML into text."""
    whole = "".join(row.values())
    if "<" in whole or "&" in whole or not nulls_of("artist").isdisjoint(row.values()):
        for name, text in row.items():
            if text and text in nulls_of(name):
                row[name] = ""
            elif ("<" in text or "&" in text) and name not in ("id", "image", "link", "details"):
                row[name] = without_markup(text)


def fill_fields(item: Item, cells: Cells, conventions: SheetConventions) -> None:
    """Set `item.values`, or raise InvalidError."""
    values = item.values
    values.update(cells)
    for name in sorted(_NOT_TEXT.intersection(cells)):
        text = cells[name]
        if name in _NOT_VALUES:
            del values[name]
        elif name in DAYS:
            values[name] = _read(name, read_day, text, conventions.dates)
        elif name in FLAGS:
            values[name] = bool(text) and _read(name, read_flag, text)
        else:
            values[name] = text and _read(name, read_flag, text)
    if not conventions.verbatim:
        _fill_place(item, cells, conventions)
    if "on_view" in cells or "public" in cells:
        _fill_status(item, cells, conventions)
    for name in ("room", "date"):
        if values.get(name) in conventions.whole_numbers:
            values[name] = conventions.whole_numbers[str(values[name])]
    if cells.get("object_name") and not cells.get("title"):
        # A sheet with no title column must leave existing titles alone.
        (values if "title" in cells else item.defaults)["title"] = cells["object_name"]
    if cells.get("artist") and conventions.verbatim:
        values["artist"] = "; ".join(split_names(cells["artist"]))
    elif cells.get("artist"):
        parts = (cells.get(name, "") for name in _ARTIST_PARTS)
        values["artist"], certain = artist_line(cells["artist"], *parts)
        item.guessed += [] if certain else ["artist"]


def _read(name: str, reader: Callable[..., T], *arguments: object) -> T:
    try:
        return reader(*arguments)
    except InvalidError as error:
        raise InvalidError(f"{name}: {error}") from None


def _fill_place(item: Item, cells: Cells, conventions: SheetConventions) -> None:
    """A room column may hold "Not on view", and an on-view column may hold the room."""
    if room := cells.get("room"):
        item.off_view = is_off_view(room)
        item.values["room"] = "" if item.off_view else room
    elif "room" in cells and conventions.room_is_status and "on_view" not in cells:
        item.off_view = True
    if conventions.rooms and "on_view" in cells and not room:
        if (text := cells["on_view"]) in conventions.rooms:
            item.values["room"] = text.strip('"')  # MoMA quotes them twice
        elif not text or is_off_view(text):
            item.values["room"] = ""


def _fill_status(item: Item, cells: Cells, conventions: SheetConventions) -> None:
    """Only a yes, or a room, puts a work on view. A blank never does."""

    def is_yes(name: str) -> bool:
        text = cells.get(name, "yes")
        if name == "on_view" and text in conventions.rooms:
            return True
        return bool(text) and not is_off_view(text) and _read(name, read_flag, text)

    values = item.values
    values["hidden"] = not (is_yes("on_view") and is_yes("public")) or values.get("hidden", False)
    if "on_view" in cells and conventions.loan_dates:
        # The dates of a loan that is over, or that has taken the work away, do not limit its
        # showing here. Those of a work that is lent to us do.
        ended = "" < str(values.get("show_until", "")) < datetime.date.today().isoformat()
        for name in conventions.loan_dates if ended or values["hidden"] else ():
            values.pop(name, None)
