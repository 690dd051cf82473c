"""What every kind of source is read into."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal

from artglance_server.fields import PaintingFields, fold

EXTRA = "extra:"

Values = dict[str, str | bool]
"""A painting's fields, flat: `title`, `title@it`, `extra:Valuation`. A blank is ""."""

FLAGS = ("hidden", "picture_forbidden")
DAYS = ("show_from", "show_until")


def blank(name: str) -> str | bool:
    return False if name in FLAGS else ""


def flatten(fields: PaintingFields) -> Values:
    named = vars(fields).copy()
    extra, translations = named.pop("extra"), named.pop("translations")
    values: Values = named | {name: str(named[name] or "") for name in DAYS}
    for language, texts in translations.items():
        values |= {f"{name}@{language}": text for name, text in texts.items()}
    return values | {EXTRA + name: text for name, text in extra.items()}


def nest(values: Values) -> dict[str, Any]:
    """The inverse of `flatten`, in the shape that the store takes."""
    fields: dict[str, Any] = {"extra": {}, "translations": {}}
    for key, value in values.items():
        name, _, language = key.partition("@")
        if not key.startswith(EXTRA) and not language:
            fields[key] = value
        elif value and key.startswith(EXTRA):
            fields["extra"][key.removeprefix(EXTRA)] = value
        elif value:
            fields["translations"].setdefault(language, {})[name] = value
    return fields


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


@dataclass(frozen=True)
class Picture:
    """Where one of a painting's images is."""

    location: str
    """An absolute path or a URL."""
    place: str
    """Where the source names it, such as "line 12"."""
    service: str = ""
    """An IIIF image service that can give it at a better size."""


@dataclass
class Item:
    """All that a source says about one painting."""

    id: str
    place: str
    values: Values = field(default_factory=dict)
    pictures: list[Picture] = field(default_factory=list)
    defaults: Values = field(default_factory=dict)
    """Used only for a new painting, as a title made from a file name is."""
    whole: bool = False
    """It has no blank cells: a field that it used to give and now lacks is cleared."""
    own_export: bool = False
    """It comes from an export of this very catalogue, so what differs is a curator's edit."""


class Remark(Enum):
    """The sections of the summary, in order."""

    NOTE = "Worth checking"
    UNUSED_FILE = "Files that match no row"
    NO_IMAGE = "Left out for want of an image"
    CONFLICT = "Conflicts: a curator's change was kept (--overwrite lets the source win)"
    FAILURE = "Failed"


@dataclass
class Listing:
    items: dict[str, Item] = field(default_factory=dict)
    mapping: dict[str, str] = field(default_factory=dict)
    """The field that each of the source's columns or labels was read into."""
    remarks: dict[Remark, list[str]] = field(default_factory=lambda: defaultdict(list))
    failed_ids: set[str] = field(default_factory=set)
    """What the source may still list, though on a row that could not be used."""
    complete: bool = True
    """False if some part was so unreadable that it may list any painting."""

    def remark(self, kind: Remark, place: str, text: str = "") -> None:
        self.remarks[kind].append(f"{place}: {text}" if text else place)

    def fail(self, place: str, reason: object, painting_id: str = "") -> None:
        self.failed_ids.add(painting_id)
        where = f"{place} ({painting_id})" if painting_id else place
        self.remark(Remark.FAILURE, where, str(reason))

    def add(self, item: Item) -> None:
        """A further row with the same id adds its images, and fills the first row's blanks."""
        first = self.items.setdefault(item.id, item)
        if first is item:
            return
        held = {picture.location for picture in first.pictures}
        first.pictures += [picture for picture in item.pictures if picture.location not in held]
        for name, value in item.values.items():
            if not first.values.get(name):
                first.values[name] = value
            elif value and value != first.values[name] and not name.startswith(EXTRA):
                text = f"has the id of {first.place} but another {name}; the first was used."
                self.remark(Remark.NOTE, f"{item.place} ({item.id})", text)


DateOrder = Literal["day-first", "month-first"]
Canvases = Literal["paintings", "views"]


@dataclass(frozen=True)
class ImportOptions:
    """The operator's choices on how to read a source."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """Field, then the heading of the column that holds it, or "" for none."""
    images: Path | None = None
    exclude: Sequence[str] = ()
    encoding: str = "utf-8"
    sheet: str | None = None
    dates: DateOrder | None = None
    canvases: Canvases | None = None

    def excludes(self, name: str) -> bool:
        """A pattern is a piece of the path or, with `*` or `?`, a glob on any tail of it."""
        return any(
            fnmatchcase(f"/{fold(name)}", f"*/{pattern}")
            if {"*", "?"} & set(pattern)
            else pattern in fold(name)
            for pattern in map(fold, self.exclude)
            if pattern
        )
