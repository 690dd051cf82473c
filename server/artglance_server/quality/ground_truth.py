"""What a photo is known to show, and the scoring of an answer against that."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Labelled:
    path: Path
    expected: frozenset[str]
    """The catalogue's paintings that are in view."""
    main: frozenset[str]
    """Those of them that may come first."""
    may_show: frozenset[str] = frozenset()
    """Neighbours, which count neither for nor against."""
    absent: frozenset[str] = frozenset()
    """Labels that are not in the catalogue. They count as unknown works, but may be misspelt."""

    @classmethod
    def from_row(cls, row: Mapping[str, str], folder: Path = Path()) -> "Labelled":
        """From a row of a benchmark's sheet, where spaces separate the ids."""
        ids = (frozenset(row[name].split()) for name in ("expected", "main", "may_show"))
        return cls(folder / row["image"], *ids)

    def is_first(self, named: Sequence[str]) -> bool:
        """Whether the first painting named is a main one."""
        return bool(named) and named[0] in self.main

    def wrong(self, named: Iterable[str]) -> set[str]:
        """The wrong names: those of paintings that are not in the photo."""
        return set(named) - self.expected - self.may_show
