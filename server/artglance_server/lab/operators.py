"""Image operators that weight the descriptor's gradients, as data: a list of names, prefix first.

Names are only ever looked up in the tables below, so a saved operator cannot run code.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from artglance.arrays import Array
from artglance.errors import FormatError
from artglance.features import descriptor

T = TypeVar("T")

FORMAT = 1
MAX_STEPS = 24  # each costs a pass over every patch
_MAX_FILE_BYTES = 100_000
_LARGEST = 1e6  # products are clipped to this, so that none overflows


@cache
def _difference(side: int) -> Array:
    return np.asarray(np.gradient(np.eye(side, dtype=np.float32), axis=0))


@cache
def _gaussian(side: int, sigma: float) -> Array:
    weights = np.exp(-(np.subtract.outer(range(side), range(side)) ** 2) / (2 * sigma**2))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def _dx(images: Array) -> Array:
    return np.asarray(_difference(len(images)) @ images)


def _dy(images: Array) -> Array:
    return np.tensordot(_difference(len(images)), images, 1)


def _blur(images: Array, sigma: float) -> Array:
    kernel = _gaussian(len(images), sigma)
    return np.tensordot(kernel, kernel @ images, 1)


def _centres(patches: Array) -> Array:
    """The grey value at each gradient, which lies between four samples."""
    rows = patches[1:] + patches[:-1]
    return np.asarray((rows[:, 1:] + rows[:, :-1]) / 4)


INPUTS: dict[str, Callable[[Array, Array], Array]] = {
    "magnitude": lambda patches, magnitude: magnitude,
    "I": lambda patches, magnitude: _centres(patches),
    "Ix": lambda patches, magnitude: _dx(_centres(patches)),
    "Iy": lambda patches, magnitude: _dy(_centres(patches)),
    "Ixx": lambda patches, magnitude: _dx(_dx(_centres(patches))),
    "Iyy": lambda patches, magnitude: _dy(_dy(_centres(patches))),
    "Ixy": lambda patches, magnitude: _dx(_dy(_centres(patches))),
}
# Roots, logarithms and ratios take absolute values, so that every expression is defined.
UNARY: dict[str, Callable[[Array], Array]] = {
    "abs": np.abs,
    "sqrt": lambda a: np.sqrt(np.abs(a)),
    "log": lambda a: np.log(np.abs(a) + 1),
    "half": lambda a: a / 2,
    "dx": _dx,
    "dy": _dy,
    "gauss1": lambda a: _blur(a, 1),
    "gauss2": lambda a: _blur(a, 2),
}
BINARY: dict[str, Callable[[Array, Array], Array]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": lambda a, b: (a * b).clip(-_LARGEST, _LARGEST),
    "div": lambda a, b: a / (np.abs(b) + 0.1),
}
FUNCTIONS: dict[str, Callable[..., Array]] = {**UNARY, **BINARY}
ARITY = dict.fromkeys(INPUTS, 0) | dict.fromkeys(UNARY, 1) | dict.fromkeys(BINARY, 2)


@dataclass(frozen=True)
class Operator:
    """A `descriptor.Weighting`."""

    steps: tuple[str, ...]

    def __post_init__(self) -> None:
        if len(self.steps) > MAX_STEPS:
            raise ValueError(f"it has more than {MAX_STEPS} steps")
        wanted = 1
        for step in self.steps:
            if step not in ARITY:
                raise ValueError(f"{str(step)[:40]!r} is none of {', '.join(ARITY)}")
            if not wanted:
                raise ValueError("steps follow the end of its expression")
            wanted += ARITY[step] - 1
        if wanted:
            raise ValueError("its expression is incomplete")

    def __call__(self, patches: Array, magnitude: Array) -> Array:
        def apply(step: str, operands: list[Array]) -> Array:
            return FUNCTIONS[step](*operands) if operands else INPUTS[step](patches, magnitude)

        weights: Array = np.minimum(np.abs(_fold(iter(self.steps), apply)), _LARGEST)
        return weights

    def __str__(self) -> str:
        def spell(step: str, operands: list[str]) -> str:
            return f"{step}({', '.join(operands)})" if operands else step

        return _fold(iter(self.steps), spell)

    def save(self, path: Path, notes: dict[str, Any]) -> None:
        saved = {"format": FORMAT, "steps": self.steps, "reads": str(self), **notes}
        path.write_text(json.dumps(saved, indent=2) + "\n")

    @classmethod
    def load(cls, path: Path) -> "Operator":
        with path.open("rb") as file:
            data = file.read(_MAX_FILE_BYTES)
        try:
            match json.loads(data):
                case {"format": int(version)} if version > FORMAT:
                    raise FormatError(f"{path} is from a newer release. Upgrade Artglance.")
                case {"format": int(), "steps": list(steps)}:
                    return cls(tuple(map(str, steps)))
            raise ValueError('it needs "format" and a list of "steps"')
        except (ValueError, RecursionError) as error:
            raise FormatError(
                f"{path} is not an operator ({error}). Give a file that `lab evolve` saved."
            ) from None


@contextmanager
def weighted_by(weighting: descriptor.Weighting) -> Iterator[None]:
    """Inside, this thread alone extracts the default method's features with this weighting."""
    token = descriptor.weighting_in_use.set(weighting)
    try:
        yield
    finally:
        descriptor.weighting_in_use.reset(token)


def _fold(steps: Iterator[str], apply: Callable[[str, list[T]], T]) -> T:
    step = next(steps)
    return apply(step, [_fold(steps, apply) for _ in range(ARITY[step])])


PLAIN = Operator(("magnitude",))
"""SIFT's own weighting."""
PEREZ_OLAGUE = Operator(("sqrt", "dx", "sqrt", "sub", "sqrt", "Ixy", "Ixx"))
"""The best that Perez and Olague 2009 evolved."""
