"""A painting's fields from names and plain text, read as an import reads a sheet's columns."""

import json
from collections.abc import Iterable
from typing import Any

from artglance_server.errors import InvalidError
from artglance_server.fields import PaintingFields, check_fields
from artglance_server.importing.listing import DAYS, EXTRA, FLAGS, OPTIONAL_FLAGS
from artglance_server.importing.mapping.cells import read_flag
from artglance_server.importing.mapping.columns import recognize
from artglance_server.importing.mapping.dates import read_day

_NESTED = ("extra", "translations")


def fields_of_form(form: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """The fields, and `id` if it is given. Names that mean no field become extra fields."""
    values: dict[str, Any] = {name: {} for name in _NESTED}
    for _, name, field, text in sorted(_ranked(form), key=lambda each: each[0]):
        try:
            if not _take(values, field, text.strip()) and text.strip():
                values["extra"][name.removeprefix(EXTRA)] = text
        except InvalidError as error:
            raise InvalidError(f"{name}: {error}", fields={field: str(error)}) from None
    return values


def _ranked(form: Iterable[tuple[str, str]]) -> Iterable[tuple[int, str, str, str]]:
    """Each name with the field that it means. A field's own name ranks first."""
    pairs = list(form)
    for name, text in (dict(pairs) | {n: t for n, t in pairs if t.strip()}).items():
        plain = name.strip().casefold()
        if plain in ("id", *PaintingFields.model_fields):
            yield -1 - (plain == name), name, plain, text
        else:
            field, rank = recognize(name) or ("", 0)
            yield rank, name, "" if field == "id" else field, text


def _take(values: dict[str, Any], field: str, text: str) -> bool:
    """Returns False if the text is for no field, or for one that has a value already."""
    name, _, language = field.partition("@")
    if field == "on_view":
        field, text = "hidden", "no" if text and _flag(text) else "yes"
    if not text:
        return False
    if field in FLAGS:  # whichever spelling withholds, wins
        values[field] = _flag(text) or values.get(field, False)
    elif field in _NESTED:
        values[field] |= _json(text, dict, '{"a": "b"}')
    elif field == "details":
        values[field] = _json(text, list, '[{"title": "", "text": "", "outline": []}]')
    elif field in OPTIONAL_FLAGS:
        values[field] = _flag(text)
    elif language:
        texts = values["translations"].setdefault(language, {})
        return isinstance(texts, dict) and texts.setdefault(name, text) == text
    elif field in values or field not in ("id", *PaintingFields.model_fields):
        return False
    else:
        values[field] = read_day(text, None) if field in DAYS else text
    return True


def _flag(text: str) -> bool:
    try:
        return check_fields({"hidden": text}).hidden  # such as the "on" that a checkbox sends
    except InvalidError:
        return read_flag(text)


def _json(text: str, kind: type, example: str) -> Any:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, kind):
        raise InvalidError(f"it must be JSON, such as {example}.")
    return value
