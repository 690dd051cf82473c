"""The many shapes in which IIIF Presentation 2 and 3 give one value."""

from typing import Any

from artglance_server.importing.mapping.cells import without_markup

Node = dict[str, Any]


def many(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def nodes(value: Any) -> list[Node]:
    """Objects, where a bare URL stands for one with that id."""
    found = [{"id": each} if isinstance(each, str) else each for each in many(value)]
    return [each for each in found if isinstance(each, dict)]


def id_of(node: Node) -> str:
    return str(node.get("id") or node.get("@id") or "").strip()


def type_of(node: Node) -> str:
    return str(node.get("type") or node.get("@type") or "").rpartition(":")[2].lower()


def texts(value: Any, joint: str = "\n") -> dict[str, str]:
    """Plain text by language, with "" for text in none."""
    found: dict[str, list[str]] = {}
    for each in many(value):
        if not isinstance(each, dict):
            each = {"": each}
        elif {"@value", "value"} & each.keys():
            language = each.get("@language") or each.get("language") or ""
            each = {str(language): each.get("@value", each.get("value"))}
        for language, parts in each.items():
            tag = language.lower().replace("_", "-")
            tag = "" if tag in ("none", "@none") else tag
            found.setdefault(tag, []).extend(_plain(part) for part in many(parts))
    return {tag: joint.join(filter(None, parts)) for tag, parts in found.items()}


def main_text(by_language: dict[str, str]) -> str:
    """The text for a visitor whose language it does not come in."""
    # English first, and a variant such as de-x-leicht last.
    tags = sorted(by_language, key=lambda tag: (tag != "", "-x-" in tag, tag.split("-")[0] != "en"))
    return next(filter(None, map(by_language.get, tags)), "")


def _plain(value: Any) -> str:
    return without_markup("" if value is None else str(value)).replace("\r\n", "\n")
