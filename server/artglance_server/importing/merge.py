"""Decide what to change, from what the source said last time, says now, and the catalogue holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from artglance.painting import TRANSLATABLE
from artglance_server.errors import ConflictError, InvalidError, NewerDataError
from artglance_server.fields import check_fields
from artglance_server.importing.listing import Item, Values, blank, flatten, nest
from artglance_server.limits import REFERENCES
from artglance_server.store import Record, Writer
from artglance_server.store.records import PreparedReference

STATE_VERSION = 1


@dataclass(frozen=True)
class ImportedImage:
    """An image as the last import found it."""

    stamp: dict[str, Any]
    """Tells cheaply that it has not changed: a file's size and time, or a URL's validators."""
    fingerprint: str
    key: str = ""
    """The reference that the import made of it. Blank if a curator had added it already."""


@dataclass(frozen=True)
class Loaded:
    """An image that had to be looked at."""

    imported: ImportedImage
    prepared: PreparedReference | None = None
    """None if the painting has had this image before, and in a dry run."""


@dataclass(frozen=True)
class ImportState:
    """What the source said of a painting at the last import."""

    source: str = ""
    values: Values = field(default_factory=dict)
    pictures: dict[str, ImportedImage] = field(default_factory=dict)
    missing: bool = False
    """It was hidden because the source stopped listing it."""
    stated: list[str] = field(default_factory=list)
    """The fields that its manifest gave. A manifest clears a field by leaving it out."""

    def to_json(self) -> dict[str, Any]:
        pictures = {location: vars(each) for location, each in self.pictures.items()}
        return vars(self) | {"pictures": pictures, "version": STATE_VERSION}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "ImportState":
        if data["version"] != STATE_VERSION:
            raise NewerDataError("A newer Artglance has imported into this catalogue. Upgrade.")
        pictures = {location: ImportedImage(**each) for location, each in data["pictures"].items()}
        return cls(data["source"], data["values"], pictures, data["missing"], data["stated"])


@dataclass
class Change:
    id: str
    before: Values | None
    """None for a new painting."""
    state: ImportState
    values: Values = field(default_factory=dict)
    """Those that differ."""
    added: dict[str, Loaded] = field(default_factory=dict)
    """New images by location."""
    removed: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.values or self.added or self.removed)


def plan(
    item: Item,
    record: Record | None,
    state: ImportState,
    loaded: Mapping[str, Loaded | None],
    *,
    overwrite: bool,
) -> Change:
    """`loaded` holds the images that were looked at, with None for those that failed."""
    change = Change(item.id, flatten(record.fields) if record else None, state)
    _plan_fields(change, item, overwrite)
    _plan_pictures(change, item, record, loaded)
    if change.values:
        check_fields(nest((change.before or {}) | change.values))
    held = len(record.references) if record else 0
    if held + len(change.added) - len(change.removed) > REFERENCES:
        raise InvalidError(f"it has over {REFERENCES} images. Leave some out with --exclude.")
    return change


def _plan_fields(change: Change, item: Item, overwrite: bool) -> None:
    state, ours = change.state, change.before or {}
    theirs = item.values.copy()
    if item.whole:
        theirs = {name: blank(name) for name in state.stated} | theirs
    # With only title_en and title_it, the first also stands in for a title that it does not have.
    for key, text in item.values.items():
        name, at, _ = key.partition("@")
        if at and name in TRANSLATABLE and ours.get(name, "") in ("", state.values.get(key)):
            theirs.setdefault(name, text)
    if change.before is None:
        theirs = item.defaults | theirs
    elif state.missing:
        theirs.setdefault("hidden", False)
    base = state.values.copy()
    for name, new in theirs.items():
        old, held = base.get(name, blank(name)), ours.get(name, blank(name))
        if held != new:
            if held != old and not overwrite:
                if new != "" or old != "":
                    change.conflicts.append(
                        f"{name} is {brief(held)}; the source says {brief(new)}."
                    )
                continue
            change.values[name] = new
        base[name] = new
    if not item.own_export:
        values: Values = {name: value for name, value in base.items() if value}
        given = sorted(name for name, value in theirs.items() if value)
        stated = given if item.whole else state.stated
        change.state = replace(state, values=values, missing=False, stated=stated)


def _plan_pictures(
    change: Change, item: Item, record: Record | None, loaded: Mapping[str, Loaded | None]
) -> None:
    old = change.state.pictures
    if not loaded and all(any(place == each.location for each in item.pictures) for place in old):
        return
    held = {each.key: each.fingerprint for each in record.references} if record else {}
    keys = dict.fromkeys(held.values(), "") | {each.fingerprint: each.key for each in old.values()}
    # A blank cell or an unreadable file is no reason to drop what was imported before.
    trusted = item.pictures and None not in loaded.values() and not item.own_export
    new = {} if trusted else old.copy()
    for picture in item.pictures:
        location = picture.location
        if image := loaded.get(location):
            if image.imported.fingerprint not in keys:
                keys[image.imported.fingerprint] = ""
                change.added[location] = image
                if location in old and old[location].key not in ("", *held):
                    change.conflicts.append(
                        f"{location} changed and was added; a curator had cropped or removed it."
                    )
            new[location] = replace(image.imported, key=keys[image.imported.fingerprint])
        elif location in old:
            new[location] = old[location]
    stale = {each.key for each in old.values()} - {each.key for each in new.values()}
    change.removed = [key for key in held if key in stale]
    if held and not change.added and len(change.removed) == len(held):
        change.removed, new = [], old | new  # a curator has removed those that are still listed
    change.state = replace(change.state, pictures=new)


def brief(value: str | bool) -> str:
    return repr(value if isinstance(value, bool) or len(value) <= 60 else f"{value[:57]}...")


def apply(change: Change, writer: Writer) -> ImportState:
    """Make a planned change. Returns the import state, with the keys of the new references."""
    fresh = [image.prepared for image in change.added.values() if image.prepared]
    if len(fresh) < len(change.added):
        raise ConflictError("its references changed during the import. Run that again.")
    fields = nest((change.before or {}) | change.values)
    if change.before is None:
        keys = writer.add(change.id, fields, fresh)
    else:
        if change.values:
            writer.update(change.id, fields)
        # Replacing keeps a reference's place, and so the cover stays the cover.
        swaps = list(zip(change.removed, fresh, strict=False))
        keys = [writer.replace_reference(key, prepared) for key, prepared in swaps]
        keys += [writer.add_reference(change.id, prepared) for prepared in fresh[len(swaps) :]]
        for key in change.removed[len(swaps) :]:
            writer.remove_reference(key)
    made = {prepared.fingerprint: key for prepared, key in zip(fresh, keys, strict=True)}
    pictures = {
        location: replace(each, key=made.get(each.fingerprint, each.key))
        for location, each in change.state.pictures.items()
    }
    return replace(change.state, pictures=pictures)
