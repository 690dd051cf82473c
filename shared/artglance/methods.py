"""The ways of matching that a collection can be built with."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from artglance.arrays import Array, Image
from artglance.errors import UnknownMethodError
from artglance.imaging.photo import Photo
from artglance.index.searcher import Searcher
from artglance.index.vocabulary import Vocabulary
from artglance.options import Find, Options
from artglance.reference import Reference
from artglance.results import Match
from artglance.timing import Stopwatch

DEFAULT_METHOD = "default"
METHODS = {DEFAULT_METHOD: "artglance.cascade", "orb": "artglance.orb"}
"""The module whose METHOD each name stands for. It is imported only when used."""


@dataclass(frozen=True)
class Method:
    name: str
    version: int
    """Raised whenever `extract` changes, so that stored features are extracted again."""
    code_bytes: int
    extract: Callable[[Image], Reference]
    vocabulary_size: Callable[[int], int]
    """How many words suit a number of codes."""
    train: Callable[[Array, int], Vocabulary]
    prepare: Callable[[Searcher], None]
    locate: Callable[[Photo, Searcher, Find, Options, Stopwatch], list[Match]]
    """The references found in a photo. Those under `min_confidence` are near misses."""


def get_method(name: str = DEFAULT_METHOD) -> Method:
    if name not in METHODS:
        raise UnknownMethodError(f"There is no method {name!r}. Choose {' or '.join(METHODS)}.")
    method: Method = import_module(METHODS[name]).METHOD
    return method
