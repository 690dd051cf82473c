"""The ways of matching that a collection can be built with."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from artglance import orb
from artglance.arrays import Array, Image
from artglance.errors import UnknownMethodError
from artglance.features import descriptor
from artglance.features.extraction import extract_reference
from artglance.index import vocabulary
from artglance.index.searcher import Searcher
from artglance.index.vocabulary import Vocabulary
from artglance.painting import Shape
from artglance.reference import Reference

DEFAULT_METHOD = "default"


class Extractor(Protocol):
    def __call__(self, image: Image, shape: Shape = "", close_ups: bool = False) -> Reference:
        """A blank `shape` is inferred from the image."""


@dataclass(frozen=True)
class Method:
    name: str
    version: int
    """Raised whenever `extract` changes, so that the server extracts stored features again.

    A device has no masters, and goes on searching what earlier versions stored. So a change that
    leaves their codes meaningless must be a new method, with a name of its own.
    """
    extract: Extractor
    vocabulary_size: Callable[[int], int]
    """How many words suit a number of codes."""
    train: Callable[[Array, int], Vocabulary]
    prepare: Callable[[Searcher], object]
    """Loads whatever the first photo would otherwise wait for."""
    has_shapes: bool = True
    """Whether `extract` heeds `shape` and `close_ups`."""

    def suits(self, reference: Reference, shape: Shape, close_ups: bool) -> bool:
        """Whether a reference was extracted as these ask. If not, extract it again."""
        fits = shape in ("", reference.shape) and close_ups == reference.close_ups
        return fits or not self.has_shapes


def _prepare(searcher: Searcher) -> None:
    searcher.neighbours(descriptor.describe(np.zeros((16, 16, 1), np.float32)), 1, 1, 1)


METHODS = {
    DEFAULT_METHOD: Method(
        name=DEFAULT_METHOD,
        version=2,
        extract=extract_reference,
        vocabulary_size=vocabulary.size_for,
        train=vocabulary.train_tree,
        prepare=_prepare,
    ),
    "orb": Method(
        name="orb",
        version=1,
        extract=orb.extract_reference,
        vocabulary_size=orb.vocabulary_size,
        train=vocabulary.train_bag_of_words,
        prepare=orb.prepare,
        has_shapes=False,
    ),
}


def get_method(name: str = DEFAULT_METHOD) -> Method:
    if name not in METHODS:
        raise UnknownMethodError(f"There is no method {name!r}. Choose {' or '.join(METHODS)}.")
    return METHODS[name]
