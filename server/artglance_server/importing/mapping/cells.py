"""Text on its way into and out of a spreadsheet's cell."""

import html
import re
from html.entities import html5
from html.parser import HTMLParser
from typing import Any

from artglance_server.errors import InvalidError
from artglance_server.fields import fold

# What a spreadsheet would run as a formula, or rewrite as a number or date that reads differently.
_UNSAFE = re.compile(
    r"""'*(?:[=+\-@\t\r＝＋－＠]
    | (?: 0\d[\d.,]* | \d*[.,]\d*0 | \d{12,} | [\d.]+[eE][+-]?\d+ | \d{1,4}(?:[-/:]\d{1,4}){1,2}
        | \d{1,2}\.\d{1,2}(?:\.\d{1,4})? )\Z)""",
    re.VERBOSE,
)

_YES = """yes y true t 1 1.0 x ✓ ✔ ja j wahr oui vrai si vero verdadero sim tak ano igen kylla да
    ναι はい 是 on_view on_display displayed exhibited ausgestellt esposto esposta expose exposee
    expuesto expuesta te_zien op_zaal tentoongesteld"""
_NO = """no n false f 0 0.0 - – — nein nee falsch non faux falso nao nej nei nie ne nem ei нет οχι
    いいえ 否 not_on_view not_on_display off_view off_display in_storage storage"""
_FLAGS = dict.fromkeys(fold(_YES).split(), True) | dict.fromkeys(fold(_NO).split(), False)

# What databases, spreadsheets and scripts write for no value. A work may be called "None".
_NULLS = {
    "NULL",
    "null",
    "(null)",
    "<null>",
    "<NULL>",
    "[NULL]",
    "\\N",
    "NaN",
    "nan",
    "NaT",
    "<NA>",
}
_NULLS |= {"#N/A", "#NV", "#N/D", "#REF!", "#VALUE!", "#NAME?", "#NULL!", "undefined"}
_NULLS_BUT_TITLES = _NULLS | {"Null", "None", "none", "NONE", "nil", "N/A", "n/a", "NA"}

_MARKUP = re.compile(
    r"</[a-z][a-z0-9:]*\s*>|<(br|p|hr|li|div)\s*/?>|<[a-z]+\s+[a-z-]+=[^<>]*>|<!--", re.I
)
_ENTITY = re.compile(r"&(#\d{1,7}|#x[0-9a-f]{1,6}|[a-z]\w{1,30});", re.I)
_BLOCKS = ("br", "p", "div", "li", "tr", "hr", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6")


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would not leave as text."""
    return f"'{text}" if _UNSAFE.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _UNSAFE.match(text) else text


def flag_of(text: str) -> bool | None:
    return _FLAGS.get("_".join(fold(text).split()))


def read_flag(text: str) -> bool:
    if (flag := flag_of(text)) is None:
        raise InvalidError(f"{text[:40]!r} is neither yes nor no. Write one of them.")
    return flag


def nulls_of(field: str) -> set[str]:
    """The words that stand for a blank in this field."""
    return _NULLS if field.startswith(("title", "extra:", "id")) else _NULLS_BUT_TITLES


class _Text(HTMLParser):
    text = ""
    _in_code = False

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        self._in_code = tag in ("script", "style")
        self.text += "\n" if tag in _BLOCKS else " " if tag in ("td", "th") else ""

    def handle_endtag(self, tag: str) -> None:
        self._in_code = False
        self.text += "\n" if tag in _BLOCKS and tag != "br" else ""

    def handle_data(self, data: str) -> None:
        self.text += "" if self._in_code else data


def without_markup(text: str) -> str:
    """HTML as the text that a browser would show. Plain text, such as "a < b", is untouched."""
    if not _MARKUP.search(text):
        text = _ENTITY.sub(_character, text)
        if not _MARKUP.search(text):  # some systems escape their HTML once more
            return text.strip()
    parser = _Text()
    parser.feed(text)
    parser.close()
    return re.sub(r"\s*\n\s*", "\n", parser.text.replace("\xa0", " ")).strip()


def _character(entity: re.Match[str]) -> str:
    known = entity[1].startswith("#") or f"{entity[1]};" in html5
    return html.unescape(entity[0]).replace("\xa0", " ") if known else entity[0]
