"""Text on its way into and out of a spreadsheet's cell."""

import re

from artglance_server.errors import InvalidError
from artglance_server.fields import fold

# What a spreadsheet would run as a formula, or rewrite as a number or date that reads differently.
_UNSAFE = re.compile(
    r"""'*(?:[=+\-@\t\r＝＋－＠]
    | (?: 0\d[\d.,]* | \d*[.,]\d*0 | \d{12,} | [\d.]+[eE][+-]?\d+ | \d{1,4}(?:[-/:]\d{1,4}){1,2}
        | \d{1,2}\.\d{1,2}(?:\.\d{1,4})? )\Z)""",
    re.VERBOSE,
)

_YES = "yes y true t 1 1.0 x ✓ ✔ ja j wahr oui vrai si vero verdadero sim on_view on_display"
_NO = """no n false f 0 0.0 - nein nee falsch non faux falso nao not_on_view not_on_display off_view
    off_display in_storage storage"""
_FLAGS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)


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
