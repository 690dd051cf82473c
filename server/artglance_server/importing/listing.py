"""What every kind of source is read into."""

import datetime
import json
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic_core import to_json

from artglance_server.errors import InvalidError
from artglance_server.fields import PaintingFields, fold

EXTRA = "extra:"

Values = dict[str, str | bool]
"""A painting's fields, flat: `title`, `title@it`, `extra:Valuation`. A blank is ""."""

_TYPES = {
    name: declared.annotation
    for name, declared in PaintingFields.model_fields.items()
    if name not in ("extra", "translations")
}
FIELDS = tuple(_TYPES)
"""Those that fit in a cell. Their declared types say how each is read and written."""
FLAGS = tuple(name for name in FIELDS if _TYPES[name] is bool)
OPTIONAL_FLAGS = tuple(name for name in FIELDS if bool in get_args(_TYPES[name]))
DAYS = tuple(name for name in FIELDS if datetime.date in get_args(_TYPES[name]))
_JSON = tuple(name for name in FIELDS if get_origin(_TYPES[name]) in (list, tuple, dict))
_NOT_TEXT = tuple(name for name in FIELDS if _TYPES[name] not in (str, bool))


def blank(name: str) -> str | bool:
    return False if name in FLAGS else ""


def flatten(fields: PaintingFields) -> Values:
    values = vars(fields).copy()
    extra, translations = values.pop("extra"), values.pop("translations")
    for name in _NOT_TEXT:
        if not isinstance(value := values[name], bool):
            values[name] = (
                "" if not value else to_json(value).decode() if name in _JSON else str(value)
            )
    for language, texts in translations.items():
        values |= {f"{name}@{language}": text for name, text in texts.items()}
    return values | {EXTRA + name: text for name, text in extra.items()}


def nest(values: Values) -> dict[str, Any]:
    """The inverse of `flatten`, in the shape that the store takes."""
    fields: dict[str, Any] = {"extra": {}, "translations": {}}
    for key, value in values.items():
        name, _, language = key.partition("@")
        if key in _NOT_TEXT and value == "":
            fields[key] = PaintingFields.model_fields[key].get_default(call_default_factory=True)
        elif key in _JSON:
            try:
                fields[key] = json.loads(str(value))
            except (ValueError, RecursionError):
                raise InvalidError(f"{key} is not valid JSON. Write it as exported.") from None
        elif not key.startswith(EXTRA) and not language:
            fields[key] = value
        elif value and key.startswith(EXTRA):
            fields["extra"][key.removeprefix(EXTRA)] = value
        elif value:
            fields["translations"].setdefault(language, {})[name] = value
    return fields


def brief(value: str | bool) -> str:
    """A value as a report quotes it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return repr(value if len(value) <= 60 else f"{value[:57]}...")


def squeeze(heading: str) -> str:
    """A heading without case, accents, spaces or punctuation."""
    return re.sub(r"[\W_]", "", fold(heading).replace("#", "number"))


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
    region: str = ""
    """The part that shows the painting: "x,y,w,h" in pixels, or after "pct:" in percent."""
    width: int = 0
    """That of the whole image, which `region` is measured on, if the source gives it."""


@dataclass
class Item:
    """All that a source says about one painting."""

    id: str
    place: str
    values: Values = field(default_factory=dict)
    pictures: list[Picture] = field(default_factory=list)
    defaults: Values = field(default_factory=dict)
    """Used only for a new painting, as a title made from a file name is."""
    spare_id: str = ""
    """Set if `id` was made from a file name or an address: the id to use if that one is taken."""
    whole: bool = False
    """It has no blank cells: a field that it used to give and now lacks is cleared."""
    partial: bool = False
    """It may have more pictures than it lists, so it takes none away."""
    off_view: bool | None = None
    """What its room says: "Not on view", a real room, or nothing."""
    shares_id_with: str = ""
    """The place of an earlier row that has its id, and is another work."""
    guessed: list[str] = field(default_factory=list)
    """Fields whose value is one of several readings."""
    exported: str | None = None
    """If it is from an Artglance export, the checksums of its cells as they were written."""
    exported_keys: list[str] = field(default_factory=list)
    """The keys of the references that it was exported with."""
    stale: list[str] | None = None
    """If that was this catalogue's, the edited fields that have also changed here since."""

    @property
    def label(self) -> str:
        return f"{self.place} ({self.id})"


class Remark(Enum):
    """The sections of the summary, in order."""

    NOTE = "Worth checking"
    UNUSED_FILE = "Files that match no row"
    NO_IMAGE = "Left out for want of an image"
    FAILURE = "Failed"


@dataclass
class Listing:
    items: dict[str, Item] = field(default_factory=dict)
    mapping: dict[str, str] = field(default_factory=dict)
    """The field that each of the source's columns or labels was read into."""
    key: str = ""
    """The extra field that holds the collection system's own number, which outlasts an id."""
    remarks: dict[Remark, list[str]] = field(default_factory=lambda: defaultdict(list))
    missing_files: dict[str, str] = field(default_factory=dict)
    """The failures that are only a file not found, each with its path."""
    failed_ids: set[str] = field(default_factory=set)
    """What the source may still list, though on a row that could not be used."""
    filtered_ids: set[str] = field(default_factory=set)
    """What --where left out."""
    recordings: dict[str, Path] = field(default_factory=dict)
    """The audio files that it names, by the names that the store gives them."""
    complete: bool = True
    """False if some part was so unreadable that it may list any painting."""

    def remark(self, kind: Remark, place: str, text: str = "") -> None:
        self.remarks[kind].append(f"{place}: {text}" if text else place)

    def fail(self, place: str, reason: object, painting_id: str = "") -> None:
        self.failed_ids.add(painting_id)
        where = f"{place} ({painting_id})" if painting_id else place
        self.remark(Remark.FAILURE, where, str(reason))
        if isinstance(reason, MissingFileError):
            self.missing_files[self.remarks[Remark.FAILURE][-1]] = reason.path


class MissingFileError(InvalidError):
    def __init__(self, path: str) -> None:
        super().__init__(
            f"{path}: There is no such file. Correct the path, or name its folder with --images."
        )
        self.path = path


DateOrder = Literal["day-first", "month-first"]
Canvases = Literal["paintings", "views"]


@dataclass(frozen=True)
class ImportOptions:
    """The operator's choices on how to read a source."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """Field, then the heading of the column that holds it, or "" for none."""
    remembered: Mapping[str, str] = field(default_factory=dict)
    """Such choices from earlier imports of this source."""
    images: Path | None = None
    exclude: Sequence[str] = ()
    encoding: str = "utf-8"
    sheet: str | None = None
    dates: DateOrder | None = None
    canvases: Canvases | None = None
    where: Sequence[str] = ()
    """Conditions such as `OnView!=`, all of which a row must meet."""
    image_table: Path | None = None
    confined: bool = False
    """The sheet is an upload, and may name no picture but the files in `images`."""

    def chosen_among(self, headings: Collection[str]) -> dict[str, str]:
        """A remembered column that has gone leaves its field alone, and no other is guessed."""
        present = set(map(squeeze, headings))
        kept = {
            name: heading if squeeze(heading) in present else ""
            for name, heading in self.remembered.items()
            if squeeze(heading) in present or name not in ("id", "image")
        }
        return kept | dict(self.columns)

    def excludes(self, name: str) -> bool:
        """A pattern is a piece of the path or, with `*` or `?`, a glob on any tail of it."""
        return any(
            fnmatchcase(f"/{fold(name)}", f"*/{pattern}")
            if {"*", "?"} & set(pattern)
            else pattern in fold(name)
            for pattern in map(fold, self.exclude)
            if pattern
        )
