"""Gather a source's rows into paintings."""

from collections import Counter
from collections.abc import Iterable

from artglance_server.importing.listing import EXTRA, Item, Listing, Remark
from artglance_server.importing.mapping.names import artists_differ, without_views


def add_rows(listing: Listing, rows: Iterable[Item]) -> None:
    """Rows with one id are views of one painting, unless they are plainly of different works."""
    others: dict[tuple[str, tuple[str, ...], str], Item] = {}
    counts: Counter[str] = Counter()
    grown = {}
    for row in rows:
        first = listing.items.setdefault(row.id, row)
        if first is not row and _is_another_work(row, first):
            work = row.id, without_views(_text(row, "title")), _text(row, "artist")
            if work not in others:
                counts[row.id] += 1
                row.id, row.shares_id_with = f"{row.id} ({counts[row.id] + 1})", first.place
                others[work] = listing.items.setdefault(row.id, row)
            first = others[work]
        if first is not row:
            _absorb(first, row, listing)
            grown[first.id] = first
    for item in grown.values():
        item.pictures = list({each.location: each for each in item.pictures}.values())


def _text(item: Item, name: str) -> str:
    return str(item.values.get(name, ""))


def _is_another_work(row: Item, first: Item) -> bool:
    if row.exported is not None or not row.pictures:
        return False
    if first.pictures and row.pictures[0].location == first.pictures[0].location:
        return False
    titles = {without_views(_text(each, "title")) for each in (row, first)} - {()}
    # Some systems give a row for each maker, but those rows repeat the picture.
    return len(titles) > 1 or artists_differ(_text(row, "artist"), _text(first, "artist"))


def _absorb(first: Item, row: Item, listing: Listing) -> None:
    """A further row adds its images, and fills the first row's blanks."""
    first.pictures += row.pictures
    first.exported_keys += row.exported_keys
    first.off_view = row.off_view if first.off_view is None else first.off_view
    if row.exported:
        first.exported = f"{first.exported or ''} {row.exported}"
    for name, value in row.values.items():
        if not first.values.get(name):
            first.values[name] = value if value != "" else first.values.get(name, "")
            first.guessed += [name] if name in row.guessed else []
        elif value and value != first.values[name] and not name.startswith(EXTRA):
            text = f"has the id of {first.place} but another {name}; the first was used."
            listing.remark(Remark.NOTE, row.label, text)
