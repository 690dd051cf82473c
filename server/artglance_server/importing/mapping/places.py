"""Whether a work is on view, and in which room, from cells that may say either or both."""

import re
from functools import lru_cache

from artglance_server.fields import fold
from artglance_server.importing.listing import squeeze
from artglance_server.importing.mapping.cells import flag_of
from artglance_server.importing.mapping.columns import bare

_NOT_ON_VIEW = re.compile(
    r"""\b(not|no\ longer)\b.*\b(view|display(ed)?|show|exhibit\w*)\b | \boff\W?(view|display|show)
    | \bnicht\b.*(ausgestellt|ausstellung|zu\ sehen) | \b(non|pas)\b.*\b(expos|espos|visib|present)
    | \b(no|nao)\b.*\b(expuest|expost|expos|exhib) | \bniet\b.*(te\ zien|tentoongesteld|op\ zaal)
    | \b(ej|inte|ikke)\b.*(utstalld|udstillet|utstilt)""",
    re.VERBOSE,
)
_ELSEWHERE = re.compile(
    r"""storage | \bstore(d|s|room)?\b | depot | deposit[oi] | magazi[nj] | magazzin | almacen
    | \breserv[ea]s?\b | \blager\b | \bvault\b | off\W?site | in\ transit | deaccession | withdrawn
    | \b(on|out)\b.*\bloan\b | \blent\b | ausgeliehen | verliehen | \ben\ pret\b | \bmissing\b
    | \b(prestito|prestamo|uitgeleend)\b | conservation | restaur(?!ant) | restoration""",
    re.VERBOSE,
)
_OPEN_TO_VISITORS = re.compile(r"galler|galeri|visible|\bopen\b|schau")
_ROOM = re.compile(
    r"\d|galler|galeri|room|hall|wing|floor|court|garden|lobby|foyer|saal|raum|sal(a|le|on)\b|zaal"
)
_UNSURE = re.compile(
    r"\?|\b(tb[acd]|unknown|unbekannt|inconnu|pending|planned|maybe|soon|never|no|not)\b"
    r"|\d[-/.]\d+[-/.]\d{4}|\d{4}-\d\d-\d\d"
)
_LOCATION = re.compile(
    r".*(location|standort|standplaats|localisation|ubicacion|collocazione)(name)?"
)


def is_location_heading(heading: str) -> bool:
    """Such a column may name a shelf in a store, so it is private unless it proves otherwise."""
    return bool(_LOCATION.fullmatch(squeeze(bare(heading))))


def says_not_on_view(text: str) -> bool:
    """In those words, as only a column that is written for visitors does."""
    return bool(_NOT_ON_VIEW.search(fold(text).replace("_", " ")))


@lru_cache(maxsize=4096)
def is_off_view(text: str) -> bool:
    """Whether a cell in place of a room says that the work is in none."""
    folded = fold(text).replace("_", " ")
    return says_not_on_view(text) or bool(
        _ELSEWHERE.search(folded) and not _OPEN_TO_VISITORS.search(folded)
    )


def is_status(texts: set[str]) -> bool:
    """Whether a column's cells all say on view or off, and some in those very words."""
    worded = any(
        says_not_on_view(text) or fold(text) in ("on view", "on display") for text in texts
    )
    return worded and all(flag_of(text) is not None or is_off_view(text) for text in texts)


def rooms_among(texts: set[str]) -> frozenset[str]:
    """Those of an on-view column's cells that name a room, and so mean yes."""
    flags = {text for text in texts if flag_of(text) is not None}
    others = {
        text
        for text in texts - flags
        if text and not is_off_view(text)
        if not _UNSURE.search(fold(text))
    }
    if any(map(str.isdecimal, others)):  # room 1, among rooms 2 and 3
        return frozenset(others | ({"1"} & flags))
    # Among yes and no, a word that does not sound like a room is more likely a remark.
    plain = any(not is_off_view(text) for text in flags)
    return frozenset(text for text in others if not plain or _ROOM.search(fold(text)))
