"""What is kept of a catalogue image: enough to find it and to check it, in about 25 KB."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from artglance import arrayfile
from artglance.arrays import Array, Image
from artglance.errors import FormatError
from artglance.features import Features

FORMAT = 1


@dataclass(frozen=True, eq=False)
class Reference:
    codes: Array
    """(n, bytes) uint8 code of each feature."""
    frames: Array
    """(n, 6) float16 x and y of each feature's position and two axes, in `picture` pixels."""
    picture: Array
    """The bytes of a small grey JPEG of the work, as (n,) uint8. Empty if the method needs none."""
    bounds: Array
    """(4,) float32 left, top, right and bottom of the whole image, frame included, in the same."""

    @classmethod
    def of(cls, features: Features, bounds: Array, jpeg: bytes = b"") -> Reference:
        frames = features.frames.view(np.float32).astype(np.float16)
        return cls(features.codes, frames, np.frombuffer(jpeg, np.uint8), bounds.astype(np.float32))

    @property
    def features(self) -> Features:
        return Features(self.codes, widen(self.frames))

    @property
    def corners(self) -> Array:
        """(4, 2) float32 corners of `bounds`: top left first, clockwise."""
        return self.bounds[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(4, 2)

    def pixels(self) -> Image:
        grey: Image | None = cv2.imdecode(self.picture, cv2.IMREAD_GRAYSCALE)
        if grey is None:
            raise FormatError("A reference's picture is damaged. Add the reference again.")
        return grey

    def to_bytes(self) -> bytes:
        return arrayfile.pack("reference", FORMAT, {}, vars(self))

    @classmethod
    def from_bytes(cls, data: bytes) -> Reference:
        arrays = arrayfile.unpack(data, "reference", FORMAT)[1]
        layout = {"codes": "uint8 n b", "frames": "float16 n 6", "picture": "uint8 p"}
        return cls(**arrayfile.expect(arrays, "reference", {**layout, "bounds": "float32 4"}))


def widen(frames: Array) -> Array:
    """Stored (n, 6) float16 frames as the (n, 3) complex64 of Features."""
    return frames.astype(np.float32).view(np.complex64)
