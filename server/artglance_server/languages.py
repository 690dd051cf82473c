"""Languages as people name them, and the tags that browsers ask for."""

import re
from functools import cache

from artglance_server.fields import fold

_TAG = re.compile(r"[a-z]{2,3}(-[a-z0-9]{1,8}){0,4}")
_NOT_LANGUAGES = ("mul", "und", "zxx")


@cache
def language_names() -> dict[str, str]:
    """English names by tag."""
    from babel import Locale

    names = Locale("en").languages
    return {
        tag.lower().replace("_", "-"): names[tag]
        for tag in sorted(names, key=lambda tag: fold(names[tag]))
        if tag not in _NOT_LANGUAGES
    }


@cache
def _tags_by_own_name() -> dict[str, str]:
    from babel import Locale, localedata

    tags = (tag for tag in language_names() if len(tag) == 2 and localedata.exists(tag))
    return {fold(Locale(tag).language_name or tag): tag for tag in tags}


def language_tag(text: str) -> str:
    """The tag `it` for "IT", "ita", "Italian" or "italiano"."""
    from babel.core import get_global

    typed = fold(text.strip()).replace("_", "-")
    names = language_names()
    if typed not in names:
        for tag, name in names.items():
            if fold(name) == typed:
                return tag
    if _TAG.fullmatch(typed):
        language, dash, rest = typed.partition("-")
        short = get_global("language_aliases").get(language, "")[:3].rstrip("_")
        return (short if len(language) == 3 and len(short) == 2 else language) + dash + rest
    if typed in _tags_by_own_name():
        return _tags_by_own_name()[typed]
    raise ValueError(f"{text[:40]!r} is not a language; write its name, or a tag such as it")
