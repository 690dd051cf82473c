"""What is kept of a catalogue image: enough to find it and to check it, in about 37 KB."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

import cv2
import numpy as np

from artglance.arrays import Array, Image
from artglance.errors import FormatError
from artglance.features import keypoint_packing
from artglance.features.local import Features
from artglance.formats import container

FORMAT = 1


@dataclass(frozen=True, eq=False)
class Reference:
    codes: Array
    """(n, bytes) uint8 code of each feature."""
    frames: Array
    """(n, 5) uint8 place and shape of each feature in `picture`; see keypoint_packing.py."""
    picture: Array
    """The bytes of a small grey JPEG of the work, as (n,) uint8. Empty if the method needs none."""
    bounds: Array
    """(4,) float32 left, top, right and bottom of the whole image, frame included, in the same."""
    tint: Array
    """(3,) float32 RGB of a work that is one plain colour; -1 for any other."""
    gist: Array
    """(256,) uint8 code of the whole work; see gist.py. Empty if the method needs none."""

    @classmethod
    def of(cls, features: Features, bounds: Array) -> Reference:
        """With no picture, tint or gist."""
        frames, none = keypoint_packing.pack(features.frames), np.empty(0, np.uint8)
        tint = np.full(3, -1, np.float32)
        return cls(features.codes, frames, none, bounds.astype(np.float32), tint, none)

    @property
    def features(self) -> Features:
        return Features(
            self.codes, keypoint_packing.unpack(keypoint_packing.to_numbers(self.frames))
        )

    @property
    def corners(self) -> Array:
        """(4, 2) float32 corners of `bounds`: top left first, clockwise."""
        return self.bounds[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(4, 2)

    def pixels(self) -> Image:
        with suppress(cv2.error):
            grey: Image | None = cv2.imdecode(self.picture, cv2.IMREAD_GRAYSCALE)
            if grey is not None:
                return grey
        raise FormatError("A reference's picture is damaged. Add the reference again.")

    def to_bytes(self) -> bytes:
        return container.pack("reference", FORMAT, {}, vars(self))

    @classmethod
    def from_bytes(cls, data: bytes) -> Reference:
        arrays = container.unpack(data, "reference", FORMAT)[1]
        layout = {"codes": "uint8 n b", "frames": "uint8 n 5", "picture": "uint8 p"}
        layout |= {"bounds": "float32 4", "tint": "float32 3", "gist": "uint8 g"}
        return cls(**container.expect(arrays, "reference", layout))
