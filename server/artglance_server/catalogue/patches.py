"""Editing fields by merge patch, without overwriting what someone else has just written."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic_core import to_jsonable_python

from artglance_server.errors import EditConflictError, InvalidError, StaleError
from artglance_server.fields import check_fields, fold
from artglance_server.languages import language_tag
from artglance_server.store import Record, Writer
from artglance_server.store.journal import Path, leaves
from artglance_server.store.records import BLANK

_DEPTH = 3  # translations, language, field
# An extra field with one of these names would look as if it withheld the painting.
_WITHHOLDING = {"hidden", "onview", "pictureforbidden", "showfrom", "showuntil"}


def edit_paintings(writer: Writer, records: Sequence[Record], patch: Mapping[str, Any]) -> int:
    """Apply a JSON merge patch to each. Returns how many it changed."""
    patch = with_known_room(writer, patch, records)
    return sum(writer.update_record(record, patched(record, patch)) for record in records)


def edit_painting(
    writer: Writer, painting_id: str, patch: Mapping[str, Any], if_match: str | None = None
) -> Record:
    """Besides fields, `patch` may hold a new `id`, and what its author `expected` to replace."""
    record, patch = writer.require(painting_id), dict(patch)
    require_match(record, if_match)
    new_id, expected = patch.pop("id", record.id), patch.pop("expected", None)
    if isinstance(new_id, bool) or not isinstance(new_id, str | int):
        raise InvalidError("id: it must be text.", fields={"id": "it must be text"})
    values = patched(record, with_known_room(writer, patch, [record]))
    if expected is not None:
        _require_expected(record, values, expected)
    writer.update_record(record, values)
    return writer.settled(writer.rename(record.id, str(new_id)).id)


def require_match(record: Record, if_match: str | None) -> None:
    # Proxies that compress a reply mark its tag as weak.
    tags = {tag.strip().removeprefix("W/") for tag in (if_match or "*").split(",")}
    if not tags & {"*", record.etag}:
        raise StaleError(f"{record.id!r} has changed since you read it. Read it again.")


def with_known_room(
    writer: Writer, values: Mapping[str, Any], moving: Sequence[Record] = ()
) -> Mapping[str, Any]:
    room = values.get("room")
    if not isinstance(room, str) or {room} == {each.fields.room for each in moving}:
        return values
    return {**values, "room": writer.room_named(room, moving)}


def as_meant(values: Mapping[str, Any], languages: Sequence[str] = ()) -> dict[str, Any]:
    """With links and languages as people type them put right. `languages` are left as they are."""
    values = dict(values)
    if isinstance(link := values.get("link"), str):
        values["link"] = re.sub(r"(?i)^\s*(?=www\.)", "https://", link)
    if isinstance(translations := values.get("translations"), Mapping):
        tagged: dict[str, Any] = {}
        for name, texts in translations.items():
            try:
                tag = name.lower() if name.lower() in languages else language_tag(name)
            except ValueError as error:
                problem = {"translations": str(error)}
                raise InvalidError(f"translations: {error}.", fields=problem) from None
            both = isinstance(texts, Mapping) and isinstance(tagged.get(tag), Mapping)
            tagged[tag] = {**tagged[tag], **texts} if both else texts
        values["translations"] = tagged
    return values


def patched(record: Record, patch: Mapping[str, Any]) -> dict[str, Any]:
    patch = as_meant(patch, list(record.fields.translations))
    new = _merged(dict(record.fields), patch)
    extra = new.get("extra")
    for name in extra.keys() - record.fields.extra.keys() if isinstance(extra, dict) else ():
        if re.sub(r"[\W_]", "", fold(name)) in _WITHHOLDING:
            problem = f"{name!r} would do nothing as an extra field; set the painting's own"
            raise InvalidError(f"extra: {problem}.", fields={"extra": problem})
    # A null clears a field. Unknown names stay, to be refused.
    return {**patch, **new, **{name: value for name, value in BLANK if name not in new}}


def _merged(old: Any, patch: Any, depth: int = _DEPTH) -> Any:
    if not isinstance(patch, Mapping) or not depth:
        return patch
    merged = dict(old) if isinstance(old, Mapping) else {}
    for name, value in patch.items():
        if value is None:
            merged.pop(name, None)
        else:
            merged[name] = _merged(merged.get(name), value, depth - 1)
    return merged


def _require_expected(record: Record, values: Mapping[str, Any], expected: Any) -> None:
    """Refuse to change any value that is no longer what the editor started from."""
    if not isinstance(expected, Mapping):
        raise InvalidError("expected: it must be an object, shaped like the patch.")
    if expected.get("work", record.work) != record.work:
        raise StaleError(f"The id {record.id!r} is another painting's now. Nothing was saved.")
    seen = as_meant({"translations": expected.get("translations")}, [*record.fields.translations])
    seen = {**expected, **seen} if "translations" in expected else dict(expected)
    theirs, yours = (
        dict(leaves(to_jsonable_python(dict(fields))))
        for fields in (record.fields, check_fields(values))
    )
    names = {name.casefold(): name for name in record.fields.extra}
    conflicts = []
    for path in theirs | yours:
        held = theirs.get(path)
        if held is None and path[0] == "extra":  # "value" is not a new field beside "Value"
            held = yours.get(("extra", names.get(path[1].casefold(), "")))
        if yours.get(path) != theirs.get(path) and not _was_expected(seen, path, held):
            sides = {"theirs": held, "yours": yours.get(path)}
            conflicts.append({"field": ".".join(path), "path": path, **sides})
    if conflicts:
        raise EditConflictError(conflicts)


def _was_expected(expected: Any, path: Path, held: Any) -> bool:
    for depth, name in enumerate(path):
        if not isinstance(expected, Mapping):
            break
        if name not in expected:
            # Nothing is claimed about a field that is left out. Within one, it was not there.
            return not (depth and held)
        expected = expected[name]
    if path == ("close_ups",):  # no is not the same as blank
        return (None if expected == "" else expected) is held
    return bool((expected or None) == (held or None))
