"""The many shapes in which IIIF Presentation 2 and 3 give one value."""

import re
from html.parser import HTMLParser
from typing import Any

Node = dict[str, Any]
_TAG = re.compile(r"</(a|b|i|p|em|strong|span|div|small|su[bp])>|<br\s*/?>", re.I)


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
    english = (text for tag, text in by_language.items() if tag.split("-")[0] == "en")
    return by_language.get("") or next(filter(None, [*english, *by_language.values()]), "")


class _Text(HTMLParser):
    text = ""
    _in_code = False

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        self._in_code = tag in ("script", "style")
        self.text += "\n" if tag in ("br", "p", "div") else ""

    def handle_endtag(self, tag: str) -> None:
        self._in_code = False

    def handle_data(self, data: str) -> None:
        self.text += "" if self._in_code else data


def _plain(value: Any) -> str:
    text = "" if value is None else str(value)
    if _TAG.search(text):
        parser = _Text()
        parser.feed(text)
        parser.close()
        text = parser.text
    return text.replace("\r\n", "\n").strip()
