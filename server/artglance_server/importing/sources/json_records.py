"""Read JSON or JSON Lines, with one object for each work, as a table."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from artglance.painting import TRANSLATABLE
from artglance_server.errors import InvalidError
from artglance_server.importing.listing import squeeze
from artglance_server.importing.mapping.artists import Maker, join_makers, without_life
from artglance_server.importing.mapping.columns import recognize
from artglance_server.importing.sources.iiif_values import Node, main_text, many, texts

# Where an object keeps its own text, best first.
_TEXT = ("displayname", "name", "fullname", "value", "text", "title", "label", "term", "fc")
_NAME = (*_TEXT, "description")
_SIZES = ("print", "web", "large", "original")
_ADDRESS = (*_SIZES, "url", "imageurl", "baseimageurl", "src", "href", "filename", "file", "path")
_ROLE = ("role", "roles", "association")
_PREFIX = ("qualifier", "qualification", "prefix", "attribution")
_LANGUAGE = re.compile(r"[a-z]{2}(-\w+)*")

Record = tuple[int, dict[str, str], str]
"""Its number, its text by heading, and what is wrong with it."""


def parse_json(text: str, name: str) -> Any:
    """Numbers stay as they are written, since 1975.10 may be an id. Lines become a list."""
    try:
        return json.loads(text, parse_float=str)
    except json.JSONDecodeError as error:
        lines = re.split(r"\r\n?|\n", text)
        if text.lstrip()[:1] == "{" and "Extra data" in error.msg:
            return [_parse_line(line) for line in lines]
        fault: Exception = error
    except (ValueError, RecursionError) as error:
        fault = error
    raise InvalidError(f"{name} is not valid JSON ({fault}). Export it again.")


def _parse_line(line: str) -> Any:
    try:
        return json.loads(line, parse_float=str) if line.strip() else {}
    except (ValueError, RecursionError):
        return None


def json_records(document: Any) -> Iterator[Record]:
    for number, work in enumerate(_works(document), 1):
        if not isinstance(work, dict):
            yield number, {}, "it is not a JSON object. Export it again."
        elif work:
            yield number, dict(_cells(work.get("_source", work))), ""


def _works(document: Any, depth: int = 3) -> list[Any]:
    """The list of works, which may be wrapped, as in {"data": [...]}."""
    if not isinstance(document, dict) or not depth:
        return document if isinstance(document, list) else []
    flat = [key for key, value in document.items() if not isinstance(value, dict | list)]
    fields = {(recognize(key) or ("",))[0] for key in flat}
    inner = (_works(v, depth - 1) for k, v in document.items() if k == "data" or not recognize(k))
    lists = [each for each in inner if each and isinstance(each[0], dict)]
    if "id" in fields and not (lists and {"data", "items", "records", "objects"} & set(document)):
        return [document]
    if len(lists) > 1 and all(len(each) == 1 for each in lists):  # an object of works, by id
        return [each[0] for each in lists]
    return max(lists, key=len, default=[])


def _cells(work: Any, within: str = "") -> Iterator[tuple[str, str]]:
    for key, value in work.items() if isinstance(work, dict) else ():
        heading = within + key
        field = (recognize(heading) or ("",))[0]
        parts = many(value)
        if not any(isinstance(part, dict | list) for part in parts):
            yield heading, _joined(map(_scalar, parts), field)
        elif field == "artist" or squeeze(key) in ("contributors", "people"):
            yield (
                heading if field else "makers",
                join_makers([*map(_maker, parts)]).replace("|", r"\|"),
            )
        elif field == "image":
            yield heading, "|".join(_pick(part, _ADDRESS) for part in parts)
        elif field in TRANSLATABLE and (by_language := _languages(parts)):
            yield heading, main_text(by_language)
            if len(by_language) > 1:
                yield from ((f"{heading}@{tag}", text) for tag, text in by_language.items() if tag)
        elif isinstance(value, dict) and not field and not within:
            yield from _cells(value, f"{key}.")
        else:
            found = [_pick(part, _TEXT) for part in parts]
            yield heading, _joined(found[:1] if field in ("id", "title", "link") else found, field)


def _joined(parts: Iterable[str], field: str) -> str:
    """Names and their roles must stay side by side, so their blanks are kept."""
    if field == "image" or field.startswith("artist"):
        return "|".join(parts)
    return "; ".join(filter(None, parts))


def _scalar(value: Any) -> str:
    return "" if value is None else str(value).strip()


def _pick(value: Any, keys: tuple[str, ...], depth: int = 4) -> str:
    """The text of an object, under the first of `keys` that it has."""
    if not isinstance(value, dict | list):
        return _scalar(value)
    if isinstance(value, list):
        inner = value
    else:
        named = {squeeze(key): each for key, each in value.items()}
        inner = [named[key] for key in keys if key in named]
    return next(filter(None, (_pick(each, keys, depth - 1) for each in inner if depth)), "")


def _maker(value: Any) -> Maker:
    if not isinstance(value, dict):
        return Maker(_pick(value, _TEXT))
    named = {squeeze(key): each for key, each in value.items()}

    def first(*keys: str) -> str:
        return next(filter(None, (_pick(named.get(key), _TEXT) for key in keys)), "")

    name = _pick(value, _NAME) or first("artist", "person", "actor", "agent", "maker", "creator")
    name = name or f"{first('firstname', 'givenname')} {first('lastname', 'surname')}".strip()
    roles = [_pick(each, _TEXT) for key in _ROLE for each in many(named.get(key))]
    return Maker(
        without_life(name), ", ".join(roles), prefix=first(*_PREFIX), suffix=first("suffix")
    )


def _languages(parts: list[Any]) -> dict[str, str]:
    """Text by language, from {"en": ...} or from JSON-LD's {"@value", "@language"}."""

    def has_text(part: Node) -> bool:
        return "@value" in part or all(_LANGUAGE.fullmatch(key) and key != "id" for key in part)

    return texts(parts, "; ") if all(isinstance(p, dict) and has_text(p) for p in parts) else {}
