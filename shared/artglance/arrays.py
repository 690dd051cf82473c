"""Names for the kinds of array that the stages pass to one another."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Image = NDArray[Any]
"""uint8 pixels: (height, width, 3) in RGB order, or (height, width) for grey."""


def as_indices(numbers: Array) -> Array:
    """On 32 bits `take`, `repeat` and `bincount` refuse int64. On 64 bits it is not copied."""
    return numbers.astype(np.intp, copy=False)


def starts_of(sizes: Array | list[int]) -> Array:
    """(n + 1,) offsets of n runs laid end to end."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def runs(firsts: Array, sizes: Array) -> Array:
    """The ranges `first, first + 1, ...` of the given sizes, laid end to end, as indices."""
    ends = np.cumsum(sizes)
    indices = np.repeat(as_indices(firsts - ends + sizes), as_indices(sizes))
    indices += np.arange(len(indices))
    return indices


def ramp(values: Array | float, low: float, high: float) -> Array:
    """Float32 that rises evenly from 0 at `low` to 1 at `high`, and is level beyond them."""
    shares = np.asarray((values - low) / ((high - low) or 1), np.float32)
    return np.asarray(np.minimum(np.maximum(shares, 0), 1))
