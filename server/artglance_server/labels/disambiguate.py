"""Whether a label tells one painting from others that look the same. Doubt means no."""

import re
from collections.abc import Sequence
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

from artglance.painting import Painting
from artglance_server.labels.lookup import versions_of
from artglance_server.labels.parse import LabelText, Mention
from artglance_server.search.tokens import edits_allowed, words_of

_NUMERAL = re.compile(r"\d|\b[ivx]+\b| \w$")  # No. 2, Study III, Composition B


def tells_apart(label: LabelText, painting: Painting, rivals: Sequence[Painting]) -> bool:
    """The label says something true of it and not of each rival, and never the reverse."""
    said = _marks(label.lines)
    # "Blue No. 3" may be a work that the catalogue lacks. It is not "Blue No. 1".
    in_series = any(
        all(mark in said for mark in _marks([title]) if _NUMERAL.search(mark))
        for title in versions_of(painting, "title") or [""]
    )
    return (in_series or _has_number(label, painting)) and all(
        _favours(label, painting, rival) and not _favours(label, rival, painting)
        for rival in rivals
    )


def _favours(label: LabelText, painting: Painting, rival: Painting) -> bool:
    if _has_number(label, painting):
        return True
    said, theirs = _marks(label.lines), _marks(_texts(rival))
    for mark in _marks(_texts(painting)) - theirs:
        # One stroke tells II from III, so only plain words may be misread at all.
        edits = 0 if " " in mark or _NUMERAL.search(mark) else edits_allowed(mark)
        for reading in said:
            distance = Levenshtein.distance(mark, reading)
            if distance <= edits and all(
                Levenshtein.distance(other, reading) > 2 * distance for other in theirs
            ):
                return True
    return False


def _has_number(label: LabelText, painting: Painting) -> bool:
    return label.mention(painting.id) is Mention.SURE


def _texts(painting: Painting) -> list[str]:
    return [text for name in ("title", "artist", "date") for text in versions_of(painting, name)]


def _marks(texts: Sequence[str]) -> set[str]:
    """Long words, and short ones with a neighbour: the 2 of "No. 2", and not of "Room 2"."""
    marks = set()
    for words in map(words_of, texts):
        marks |= {word for word in words if len(word) >= 4}
        marks |= {f"{a} {b}" for a, b in pairwise(words) if min(len(a), len(b)) < 4}
    return marks
