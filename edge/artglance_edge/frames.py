"""A camera's frame, left in its own layout until recognition needs it."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from artglance.arrays import Array, Image
from artglance.errors import ImageError
from artglance.geometry import central_cover
from artglance.imaging.decode import check_size, checked_pixels
from artglance.imaging.resize import halve, to_grey

_SIGNATURE_SIZE = (32, 24)
_SHARPNESS_SIDE = 256
_MAX_PIXELS = 70_000_000  # two 8K frames


@dataclass(frozen=True, eq=False)
class Frame:
    """Most frames are only sampled here and there, so none is converted or copied up front."""

    plane: Image
    """Pixels whose brightness can be sampled: (height, width), with or without channels."""
    source: Array
    to_rgb: int | None
    """The OpenCV conversion of `source`, if it needs one."""

    @classmethod
    def of(cls, pixels: Image, *, bgr: bool = False) -> "Frame":
        """Grey, RGB or RGBA pixels; with `bgr`, in OpenCV's order."""
        if not isinstance(pixels, np.ndarray):
            raise ImageError("A frame must be a NumPy array. For NV21 bytes, use Frame.nv21.")
        alpha = pixels.shape[2:] == (4,)
        checked_pixels(pixels[..., :3] if alpha else pixels, _MAX_PIXELS)
        pixels = np.ascontiguousarray(pixels)  # or OpenCV would copy it at every call
        if alpha:
            return cls(pixels, pixels, cv2.COLOR_BGRA2RGB if bgr else cv2.COLOR_RGBA2RGB)
        return cls(pixels, pixels, cv2.COLOR_BGR2RGB if bgr and pixels.ndim == 3 else None)

    @classmethod
    def nv21(cls, data: bytes | bytearray | memoryview | Array, width: int, height: int) -> "Frame":
        """Android's preview format: rows of luma, then rows of V and U at half the size."""
        check_size(width, height, _MAX_PIXELS)
        flat = np.frombuffer(
            np.ascontiguousarray(data) if isinstance(data, np.ndarray) else data, "B"
        )
        if width % 2 or height % 2 or len(flat) != width * height * 3 // 2:
            raise ImageError(
                f"{len(flat)} bytes are not a {width}x{height} NV21 frame. It has even sides, "
                "1.5 bytes a pixel and no padding after its rows."
            )
        rows = flat.reshape(-1, width)
        return cls(rows[:height], rows, cv2.COLOR_YUV2RGB_NV21)

    @property
    def width(self) -> int:
        return int(self.plane.shape[1])

    @property
    def height(self) -> int:
        return int(self.plane.shape[0])

    def cover(self, outline: Array, share: float) -> float:
        """How much of the frame's central `share`, each way, an outline covers."""
        return central_cover(outline, self.width, self.height, share)

    def pixels(self) -> Image:
        """RGB or grey, for recognition."""
        return self.source if self.to_rgb is None else cv2.cvtColor(self.source, self.to_rgb)

    @cached_property
    def signature(self) -> Image:
        """A few hundred brightnesses, enough to tell whether anything has moved."""
        samples = cv2.resize(self.plane, (2 * _SIGNATURE_SIZE[0], 2 * _SIGNATURE_SIZE[1]))
        return halve(to_grey(samples))

    @cached_property
    def sharpness(self) -> float:
        """Fine detail as a share of coarse, in the middle of the frame and its worst direction.

        Being a ratio, it hardly depends on the light or the subject. Shake brings it towards 0.
        """
        top, left = self.height // 6, self.width // 6
        middle = self.plane[top : self.height - top, left : self.width - left]
        scale = _SHARPNESS_SIDE / max(middle.shape[:2])
        size = tuple(2 * max(8, round(scale * side / 2)) for side in middle.shape[1::-1])
        small = halve(to_grey(cv2.resize(middle, size))).astype(np.int16)
        ratios = []
        for lines in (small, small.T):
            fine = np.square(np.diff(lines, 2, axis=0), dtype=np.float32).mean()
            coarse = np.square(lines[2:] - lines[:-2], dtype=np.float32).mean()
            ratios.append(float(fine / (coarse + 1)))
        return min(ratios)
