"""Names for the kinds of array that the stages pass to one another."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Image = NDArray[Any]
"""uint8 pixels: (height, width, 3) in RGB order, or (height, width) for grey."""


def starts_of(sizes: Array | list[int]) -> Array:
    """(n + 1,) offsets of n runs laid end to end."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def runs(firsts: Array, sizes: Array) -> Array:
    """The ranges `first, first + 1, ...` of the given sizes, laid end to end."""
    ends = np.cumsum(sizes)
    indices: Array = np.repeat(firsts - ends + sizes, sizes)
    indices += np.arange(len(indices))
    return indices


def ramp(values: Array | float, low: float, high: float) -> Array:
    """Float32 that rises evenly from 0 at `low` to 1 at `high`, and is level beyond them."""
    shares = np.asarray((values - low) / ((high - low) or 1), np.float32)
    return np.asarray(np.minimum(np.maximum(shares, 0), 1))
