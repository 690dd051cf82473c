"""Turn one row's cells, or one manifest's labels, into a painting's fields."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from artglance_server.errors import InvalidError
from artglance_server.importing.listing import DAYS, FLAGS, DateOrder, Item, Listing, Remark
from artglance_server.importing.mapping.artists import artist_line
from artglance_server.importing.mapping.cells import flag_of, read_flag
from artglance_server.importing.mapping.columns import EXPORT_MARK, HELPERS
from artglance_server.importing.mapping.dates import order_of, read_day

Cells = Mapping[str, str]
"""Text by field."""

_ARTIST_PARTS = ("artist_prefix", "artist_suffix", "artist_role", "artist_born")
_NOT_VALUES = {"id", "image", "on_view", EXPORT_MARK, *HELPERS}


@dataclass(frozen=True)
class SheetConventions:
    """What only the whole source can tell about a single cell."""

    dates: DateOrder | None
    ticks: bool
    """The on-view column never says no, so a blank is its no."""
    fractions: frozenset[str]
    """Columns of whole numbers that some program has written as 12.0."""

    @classmethod
    def of(cls, rows: Sequence[Cells], dates: DateOrder | None) -> "SheetConventions":
        days: Iterable[str] = (row[name] for name in DAYS for row in rows if row.get(name))
        said = {flag_of(text) for text in {row.get("on_view", "") for row in rows}}
        fractions = frozenset(
            name
            for name in ("room", "date")
            if all(re.fullmatch(r"\d+\.0", row[name]) for row in rows if row.get(name))
            if EXPORT_MARK not in next(iter(rows), {})
        )
        return cls(dates or order_of(days), True in said and False not in said, fractions)


def fill_fields(item: Item, cells: Cells, conventions: SheetConventions, listing: Listing) -> None:
    """Set `item.values`, or raise InvalidError."""
    values = item.values
    for name, text in cells.items():
        try:
            if name in DAYS:
                values[name] = read_day(text, conventions.dates)
            elif name in FLAGS:
                values[name] = bool(text) and read_flag(text)
            elif name in conventions.fractions:
                values[name] = text.removesuffix(".0")
            elif name not in _NOT_VALUES:
                values[name] = text
            elif name == "on_view":
                off_view = not read_flag(text) if text else conventions.ticks
        except InvalidError as error:
            raise InvalidError(f"{name}: {error}") from None
    if "on_view" in cells:
        values["hidden"] = off_view or values.get("hidden", False)
    if cells.get("object_name") and not cells.get("title"):
        # A sheet with no title column must leave existing titles alone.
        (values if "title" in cells else item.defaults)["title"] = cells["object_name"]
    if cells.get("artist"):
        parts = (cells.get(name, "") for name in _ARTIST_PARTS)
        values["artist"], certain = artist_line(cells["artist"], *parts)
        if not certain:
            text = f"it is unclear whom a prefix or suffix goes with; read as {values['artist']!r}."
            listing.remark(Remark.NOTE, f"{item.place} ({item.id})", text)
