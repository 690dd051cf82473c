"""Whether two titles, or two artists, are the same."""

import re
from functools import lru_cache

from artglance_server.fields import fold

_VIEW_WORDS = re.compile(
    r"""\b(recto|verso|front|back|reverse|obverse|side|left|right|top|bottom|details?|(un)?framed?
    |with(out)?|overall|x-?ray|infrared|ultraviolet|raking|light|object|image|view|canvas|page|folio
    |(vorder|ruck|rueck)(seite|ansicht)|(gesamt|seiten|detail)?ansicht|seite|ausschnitt|bild|avers
    |revers|mit|ohne|rahmen|(un)?gerahmt|face|dos|envers|endroit|vue|avec|sans|cadre|ensemble|fronte
    |retro|dritto|rovescio|dettaglio|particolare|intero|con|senza|cornice|anverso|reverso|frente
    |dorso|detalle|detalhe|vista|sin|marco|(voor|achter)(zijde|kant)|keerzijde|met|zonder|lijst
    |(fram|bak)sida|(for|bag|bak)side|awers|rewers|[pfrv])\b""",
    re.VERBOSE,
)
_UNTITLED = ("untitled", "ohne titel", "sans titre", "senza titolo", "sin titulo", "zonder titel")
_GENRES = re.compile(
    "(self |auto|selbst|zelf)?(portra?i?t|portret|bildnis|ritratto|retrato)( of an? \\w+)?"
    "|landscape|landscha(ft|p)|paysage|paesaggio|paisaje|still ?l(ife|e[bv]en)|natur[ea] mort[ea]"
    "|composition|komposition|study|studie|etude|madonna and child|virgin and child"
)
_TYPO = 88  # the least similarity, out of 100, of a title and its correction


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", fold(text)))


def without_views(label: str) -> tuple[str, ...]:
    """A label's words, less those that only say which side or part a picture shows."""
    return words_of(_VIEW_WORDS.sub(" ", fold(label).replace("_", " ")))


def is_telling(title: str, *, by_one_artist: bool = False) -> bool:
    """Whether two works with this title are likely to be one."""
    words = " ".join(words_of(title))
    return words not in ("", *_UNTITLED) and (by_one_artist or not _GENRES.fullmatch(words))


def titles_differ(one: str, other: str) -> bool:
    """Both are given, and neither is the other corrected or extended."""
    from rapidfuzz.fuzz import ratio

    short, long = sorted((words_of(one), words_of(other)), key=len)
    if not short or short == long[: len(short)]:
        return False
    numbers = [[word for word in words if word.isdigit()] for words in (short, long)]
    return numbers[0] != numbers[1] or ratio(" ".join(short), " ".join(long)) < _TYPO


def artists_differ(one: str, other: str) -> bool:
    """Both are given, and neither holds all the words of the other, in whatever order."""
    short, long = sorted((set(words_of(one)), set(words_of(other))), key=len)
    return not short <= long and titles_differ(one, other)
