"""Words as they are compared: without case, accents or punctuation."""

import re

from artglance_server.fields import fold

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # in Chinese and Japanese, each character is a word
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W_{_UNSPACED}]+")
# Letters that Unicode does not take apart into a plain one and an accent.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
_DIGIT_LIKE = str.maketrans("oil", "011")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower() if text.isascii() else fold(text).translate(_PLAIN))


def id_form(text: str) -> str:
    """One word for all the ways that an id is punctuated, and for O read as 0 or l as 1."""
    return "".join(words_of(text)).translate(_DIGIT_LIKE)


def edits_allowed(word: str) -> int:
    """How misspelt a word may be. A year that is one digit off is another year."""
    if len(word) < (6 if word.isdigit() else 4):
        return 0
    return 1 if len(word) < 7 or word.isdigit() else 2 if len(word) < 12 else 3
