"""Whether a row with too few or too many cells still has each under its own heading."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from artglance_server.errors import InvalidError
from artglance_server.importing.mapping.cells import flag_of
from artglance_server.importing.sources.tables import Row, Table

_SAMPLE = 2000  # rows from which to learn what each column looks like


class RowLengths:
    def __init__(self, table: Table, fields: Mapping[int, str]) -> None:
        """`fields` has the columns that are not private, by position."""
        self._table, self._fields = table, fields
        self._width = max(at for at, heading in enumerate(table.headings, 1) if heading)
        lengths = Counter(len(row.cells) for row in table.rows)
        self._commonest = max(lengths, key=lambda length: (lengths[length], length), default=0)
        self._usual = max(len(table.headings), self._commonest)
        self._texts, self._shapes = cache(self._column_texts), cache(self._column_shapes)
        # Where no row is whole, the commonest length will do, if it is more than one row's.
        no_whole = max(lengths, default=0) < self._width and lengths[self._commonest] > 1
        self._model = self._commonest if no_whole else max(self._commonest, self._width)
        short = sum(count for length, count in lengths.items() if length < self._width)
        self._trims = short > 1 and all(row.cells[-1] for row in table.rows if row.cells)
        """Its program leaves out the blanks at the end of each row."""
        self._only_short = short == 1 < len(table.rows)

    def is_cut_short(self, row: Row) -> bool:
        return row is self._table.rows[-1] and self._only_short and len(row.cells) < self._width

    def check(self, row: Row) -> None:
        count, width = len(row.cells), len(self._table.headings)
        # Where every row ends in a spare separator, one that lacks a cell still looks long enough.
        spare = self._commonest - self._width if count >= self._width else 0
        if spare > 0 and count < self._commonest and not row.cells[-1]:
            row = replace(row, cells=row.cells[: count - spare])
            count = len(row.cells)
        if self._width <= count <= width:
            return
        if self.is_cut_short(row):
            raise InvalidError(
                f"the last row has {count} of {width} cells. "
                "Remove it if it is a footer; otherwise the export was cut short."
            )
        if any(row.cells[width:]) or (count > self._usual and not self._ends_in_place(row)):
            raise InvalidError(
                f"it has {count} cells under {width} headings. "
                "Put quotes round text that holds the separator."
            )
        if count < width and not self._lacks_only_the_end(row):
            raise InvalidError(
                f"it has {count} cells under {width} headings, and it is not certain which is "
                "missing. Give it a cell, blank or not, for each."
            )

    def _column_texts(self, at: int) -> set[str]:
        """Learned from the rows that are whole."""
        rows = (row.cells for row in self._table.rows[:_SAMPLE])
        whole = (cells for cells in rows if max(self._model, at + 1) <= len(cells) <= self._usual)
        return {cells[at] for cells in whole} - {""}

    def _column_shapes(self, at: int) -> set[str]:
        return set(map(_shape, self._texts(at)))

    def _ends_in_place(self, row: Row) -> bool:
        at = max(at for at, text in enumerate(row.cells) if text)
        extra = len(row.cells) - self._usual
        earlier = range(max(0, at - extra), at)
        fits = [each for each in (*earlier, at) if self._fits(row.cells[at], each)]
        return fits == [at]

    def _fits(self, text: str, at: int) -> bool:
        return _shape(text) in self._shapes(at)

    def _lacks_only_the_end(self, row: Row) -> bool:
        """Go back from its end to a cell that can only belong where it is."""
        lacking = self._width - len(row.cells)
        for at, text in reversed(list(enumerate(row.cells))):
            if not text or at == 0:
                continue
            later = range(at + 1, at + lacking + 1)
            fits, rivals = self._fits(text, at), [each for each in later if self._fits(text, each)]
            if (fits and not rivals) or _shape(text) == "file":
                return fits or not rivals
            if at not in self._fields:
                continue
            if rivals and not fits and not self._trims:
                return False
            # It reads either way. That matters if private text could take a public place.
            private = [each for each in (rivals if fits else later) if each not in self._fields]
            familiar = text in self._texts(at) and not any(text in self._texts(e) for e in later)
            is_title = self._fields[at] == "title" and _shape(text) == "words"  # seldom left out
            if private and not (familiar or (self._trims and is_title)):
                return False
        return True


def _shape(text: str) -> str:
    """A cell's kind: a file, yes or no, words, or the pattern of its digits and signs."""
    if re.search(r"\.(jpe?g|png|tiff?|webp|jp2|heic)$", text, re.I):
        return "file"
    if not text.isdigit() and flag_of(text) is not None:
        return "flag"
    if not re.search(r"\d", text):
        return "words"
    pattern = re.sub(r"[^\W\d]+( [^\W\d]+)*", "a", text)
    # Numbers are small, like years, or large.
    return re.sub(r"\d+", lambda run: "9" * min(5, max(3, len(run[0]))), pattern)
