"""A label's text, split into phrases and into whatever could be an accession number."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum

from artglance_server.search.tokens import id_form, words_of

_PHRASE_END = re.compile(r"[,;:|()\[\]\"“”«»•·，、]|\s[-–—/]\s")
_LOST_SPACE = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_NUMBER_SIGN = re.compile(
    r"\b(?:inv|acc|cat|object)[a-z]*[.:#\s]+(?:n(?:o|r|umber)?\b[.:°\s]*)?", re.I
)
_SIZE = re.compile(r"[\d.,]+(?:\s*[x×]\s*[\d.,]+)+|[\d.,]+\s*[cm]m\b")
_YEARS = re.compile(r"\W*(?:ca?\W+)?\d{1,4}(?:[-–\s]+\d{1,4})?\W*")
_MAX_PARTS = 4  # of an id with spaces in it
_UNMISTAKABLE = 7  # characters: no other number on a label agrees so far by chance


class Mention(IntEnum):
    """How surely a label gives a painting's id."""

    NONE = 0
    PERHAPS = 1  # it could as well be a year, or a room
    LIKELY = 2  # but punctuated differently
    SURE = 3


class LabelText:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        pieces = (_PHRASE_END.split(_LOST_SPACE.sub(" ", line)) for line in lines)
        self.phrases = [words for line in pieces for piece in line if (words := words_of(piece))]
        self.numbers: dict[str, list[str]] = defaultdict(list)
        """Each possible id in its `id_form`, with the spellings that can be nothing else."""
        for line in lines:
            for text in _runs(_SIZE.sub(" ", line), anywhere=True):
                telling = len(id_form(text)) >= 4 and not _YEARS.fullmatch(text)
                self.numbers[id_form(text)] += [text] * telling
            for sign in _NUMBER_SIGN.finditer(line):
                for text in _runs(line[sign.end() :], anywhere=False):
                    self.numbers[id_form(text)].append(text)

    def mention(self, painting_id: str) -> Mention:
        form = id_form(painting_id)
        spellings = self.numbers.get(form)
        if spellings is None:
            return Mention.NONE
        if any(_digit_groups(text) == _digit_groups(painting_id) for text in spellings):
            return Mention.SURE
        return Mention.LIKELY if spellings and len(form) >= _UNMISTAKABLE else Mention.PERHAPS


def _runs(line: str, *, anywhere: bool) -> Iterator[str]:
    """Runs of whole words that hold a digit, so that 1975.1 is not found in 1975.1.180."""
    parts = re.findall(r"[^\s,;]+", line)
    for start in range(len(parts) if anywhere else 1):
        for end in range(start + 1, min(start + _MAX_PARTS, len(parts)) + 1):
            if re.search(r"\d", text := " ".join(parts[start:end])):
                yield text


def _digit_groups(text: str) -> list[str]:
    return re.findall(r"\d+", " ".join(map(id_form, words_of(text))))
