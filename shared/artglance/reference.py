"""What is kept of a catalogue image: codes to find it by, and channels to check it with."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import cv2
import numpy as np

from artglance import keypoint_packing
from artglance.arrays import Array, Image
from artglance.errors import FormatError
from artglance.formats import container
from artglance.painting import Shape

FORMAT = 1


@dataclass(frozen=True, eq=False)
class Channel:
    """One kind of evidence, as a flat array. A reference that lacks it skips that check."""

    name: str
    """As it is stored."""
    blank: Array
    """What is stored for a reference that lacks it. Unless it is empty, it also fixes the size."""
    ragged: bool = False
    """Whether its size differs from one reference to the next."""

    @property
    def form(self) -> str:
        return f"{self.blank.dtype.name} {len(self.blank) or self.name}"

    def is_given(self, value: Array) -> bool:
        return value.tobytes() != self.blank.tobytes() if len(self.blank) else len(value) > 0


PICTURE = Channel("picture", np.empty(0, np.uint8), ragged=True)
"""A small grey JPEG file of the work alone. Keypoints and bounds are in its pixels."""
MONOCHROME = Channel("tint", np.full(3, -1, np.float32))
"""The mean RGB of a work that is one plain colour."""
GLOBAL_DESCRIPTOR = Channel("gist", np.empty(0, np.uint8))
"""One code of 256 bytes for the whole picture."""
COLOUR = Channel("colour", np.empty(0, np.uint8), ragged=True)
"""The picture in RGB, squeezed to a square too small to show."""
WORK_OUTLINE = Channel("work", np.full(8, -1, np.float32))
"""The picture's corners as shares of the catalogue image, if it does not fill that."""
FINE_PICTURE = Channel("fine", np.empty(0, np.uint8), ragged=True)
"""A larger grey JPEG file, for close-ups. An object in the round has it in place of the picture."""
OBJECT_MASK = Channel("mask", np.empty(0, np.uint8), ragged=True)
"""A small PNG file over the fine picture, of how surely each part is the object itself."""
CLOSE_UPS = Channel("close_up", np.zeros(1, np.uint8))
"""1 if the features include those of small parts."""
CHANNELS = (
    *(PICTURE, MONOCHROME, GLOBAL_DESCRIPTOR, COLOUR, WORK_OUTLINE),
    *(FINE_PICTURE, OBJECT_MASK, CLOSE_UPS),
)


@dataclass(frozen=True, eq=False)
class Reference:
    codes: Array
    """(n, bytes) uint8 code of each feature."""
    packed_keypoints: Array
    """(n, 5) uint8 place and shape of each feature; see keypoint_packing.py."""
    bounds: Array
    """(4,) float32 left, top, right and bottom of the work with its frame."""
    channels: Mapping[Channel, Array] = field(default_factory=dict)

    @property
    def keypoints(self) -> Array:
        """(n, 3) complex64, as in Features."""
        return keypoint_packing.unpack(keypoint_packing.to_numbers(self.packed_keypoints))

    @property
    def corners(self) -> Array:
        """(4, 2) float32 corners of `bounds`: top left first, clockwise."""
        return self.bounds[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(4, 2)

    @property
    def work_outline(self) -> list[list[float]] | None:
        """For curators: where the work was found, as x and y shares of the catalogue image."""
        outline = self.channels.get(WORK_OUTLINE)
        return None if outline is None else outline.reshape(4, 2).astype(float).round(4).tolist()

    @property
    def shape(self) -> Shape:
        """What it was extracted as, which decides how it is verified."""
        return "round" if OBJECT_MASK in self.channels else "flat"

    @property
    def close_ups(self) -> bool:
        return CLOSE_UPS in self.channels

    def picture(self, channel: Channel = PICTURE) -> Image | None:
        if channel not in self.channels:
            return None
        with suppress(cv2.error):
            grey: Image | None = cv2.imdecode(self.channels[channel], cv2.IMREAD_GRAYSCALE)
            if grey is not None:
                return grey
        raise FormatError("A reference's picture is damaged. Add the reference again.")

    def to_bytes(self) -> bytes:
        arrays = {"codes": self.codes, "frames": self.packed_keypoints, "bounds": self.bounds}
        arrays |= {channel.name: self.channels.get(channel, channel.blank) for channel in CHANNELS}
        return container.pack("reference", FORMAT, {}, arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> Reference:
        """Channels that this release does not know are ignored."""
        arrays = container.unpack(data, "reference", FORMAT)[1]
        stored = [channel for channel in CHANNELS if channel.name in arrays]
        layout = {"codes": "uint8 n 32", "frames": "uint8 n 5", "bounds": "float32 4"}
        layout |= {channel.name: channel.form for channel in stored}
        codes, keypoints, bounds, *values = container.expect(arrays, "reference", layout).values()
        pairs = zip(stored, values, strict=True)
        return cls(codes, keypoints, bounds, {c: value for c, value in pairs if c.is_given(value)})
