"""Find the work within a catalogue image that also shows its mat, frame or wall."""

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array, Image
from artglance.imaging.resize import resize, to_grey

_SIDE = 160
_LINES = 12  # tried on each side
_DEEPEST = 0.42  # of the image, from an edge
_OVERSHOOT = 10  # pixels past a corner in which a frame's line has ended, and a grid's has not
_MIN_AREA, _SMALL, _LARGE = 0.08, 0.2, 0.55  # of the image
_VARIED = 0.055  # in log colour; light and wear change a frame by less
_GRID = 40
_BESIDE = np.ones((3, 3), np.uint8)


def work_within(image: Image) -> tuple[int, int, int, int]:
    """Left, top, right and bottom of the innermost rectangle that frames an image's centre."""
    height, width = image.shape[:2]
    coloured = resize(image, *geometry.sized(width, height, _SIDE))
    small = to_grey(coloured).astype(np.float32)
    for box in sorted(_frames(small).T.tolist(), key=_area):
        # Only a mat makes a work this small. Otherwise the rectangle is a window or panel of it.
        if _area(box) < _SMALL * small.size and not _is_matted(small, *box):
            continue
        if _area(box) > _LARGE * small.size or not _picture_goes_on(coloured, box):
            scale = np.array([width / small.shape[1], height / small.shape[0]] * 2)
            left, top, right, bottom = np.rint((np.array(box) + 0.5) * scale).astype(int).tolist()
            return left, top, right, bottom
    return 0, 0, width, height


def _picture_goes_on(image: Image, box: list[int]) -> bool:
    """Whether colours vary around a rectangle as they do in it. Along a frame, they hardly do."""
    scale = np.array([64 / image.shape[1], 64 / image.shape[0]] * 2)
    left, top, right, bottom = np.rint((np.array(box) + 0.5) * scale).astype(int).tolist()
    light = np.log(resize(image, 64, 64).reshape(64, 64, -1) + np.float32(20))
    rows = light - 0.6 * light.mean(axis=2, keepdims=True)
    columns = rows.transpose(1, 0, 2)

    def variety(*bands: Array) -> float:
        changes = [np.zeros(1)]
        for band in (cv2.blur(band.copy(), (5, 3)) for band in bands if band.size):
            change = band - cv2.blur(band, (31, 1), borderType=cv2.BORDER_REFLECT)
            changes.append(np.sqrt(3 * np.square(change).reshape(-1, rows.shape[2]).mean(axis=1)))
        return float(np.concatenate(changes).mean())

    across, down = rows[:, left:right], columns[:, top:bottom]
    around = variety(across[:top], across[bottom:], down[:left], down[right:])
    return around > max(_VARIED, 0.44 * variety(across[top:bottom], down[left:right]))


def _area(box: list[int]) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])


def _frames(small: Array) -> Array:
    """(4, n) left, top, right and bottom of the rectangles that are drawn as a frame's are."""
    height, width = small.shape
    x, y = cv2.Sobel(small, -1, 1, 0), cv2.Sobel(small, -1, 0, 1)
    size = cv2.magnitude(x, y) + 8
    upright, level = _drawn(x, size), _drawn(y.T, size.T)
    left, right, top, bottom = np.meshgrid(*_lines(upright), *_lines(level), sparse=True)
    sides = [(upright, at, top, bottom) for at in (left, right)]
    sides += [(level, at, left, right) for at in (top, bottom)]
    covers = np.array(np.broadcast_arrays(*(_cover(*side) for side in sides)))
    crossings = sum(
        _cover(drawn, at, start, start + _OVERSHOOT) > 0.6
        for drawn, at, first, last in sides
        for start in (first - _OVERSHOOT - 3, last + 3)
    )
    margins = np.array(np.broadcast_arrays(left, top, width - 1 - right, height - 1 - bottom))
    centred = (abs(left + right - width) < 0.06 * width) & (
        abs(top + bottom - height) < 0.1 * height
    )
    banded = (np.ptp(margins, axis=0) <= 5) & (margins.max(axis=0) < 0.2 * min(width, height))
    cover = covers.min(axis=0)
    # A horizon also closes a rectangle, with the frame's sides, so one off centre must be flawless.
    # A band of one width all round is a frame, even where carving breaks up its lines.
    framed = (
        ((cover > 0.93) & (crossings == 0))
        | (centred & (cover > 0.8) & (crossings < 3))
        | (banded & (cover > 0.55) & (covers.mean(axis=0) > 0.72))
    )
    framed &= (right - left) * (bottom - top) > _MIN_AREA * small.size
    boxes: Array = np.array(np.broadcast_arrays(left, top, right, bottom))[:, framed]
    return boxes


def _drawn(across: Array, size: Array) -> Array:
    """Running totals, down each column, of the pixels that lie on or beside an upright line."""
    straight = np.abs(cv2.blur(across, (1, 13))) > 0.7 * cv2.blur(size, (1, 13))
    near = cv2.dilate(straight.view(np.uint8), np.ones((1, 3), np.uint8))
    totals: Array = np.pad(near, [(1, 0), (0, 0)]).cumsum(axis=0, dtype=np.int32)
    return totals


def _cover(drawn: Array, at: Array, start: Array, end: Array) -> Array:
    """The share of column `at` that is drawn between two rows."""
    last = len(drawn) - 1
    share: Array = (drawn[end.clip(0, last), at] - drawn[start.clip(0, last), at]) / (end - start)
    return share


def _lines(drawn: Array) -> tuple[Array, Array]:
    """Columns left and right of the centre where a band of lines ends on its inner side."""
    height, width = drawn.shape
    cover = _cover(drawn, np.arange(width), *(np.array([[0.3], [0.7]]) * height).astype(int))
    inwards = np.arange(int(_DEEPEST * width) + 1)
    found = []
    for columns in (inwards, width - 1 - inwards):
        along = cover[columns]
        ends = (along[:-1] > 0.65) & (along[1:] < along[:-1] - 0.05)
        found.append(columns[:-1][ends][-_LINES:])
    return found[0], found[1]


def _is_matted(small: Array, left: int, top: int, right: int, bottom: int) -> bool:
    """Whether there is next to nothing but straight lines around a rectangle."""
    height, width = small.shape
    around = np.zeros(small.shape, bool)
    around[top // 3 : (bottom + 2 * height) // 3, left // 3 : (right + 2 * width) // 3] = True
    around[max(top - 3, 0) : bottom + 4, max(left - 3, 0) : right + 4] = False
    return not _is_busy(small, around)


def _is_busy(grey: Array, where: Array) -> bool:
    return bool((np.abs(cv2.Sobel(grey, cv2.CV_32F, 1, 1)[where]) > 8).sum() > 0.1 * where.sum())


def without_carving(picture: Image, image: Image) -> Image:
    """The grey picture of an image, with any frame that straight lines do not bound wiped out."""
    surround = _surround(image).astype(np.float32)
    if not _is_busy(picture, cv2.resize(cv2.erode(surround, _BESIDE), picture.shape[::-1]) > 0.9):
        return picture
    wiped = cv2.resize(cv2.dilate(surround, _BESIDE, iterations=2), picture.shape[::-1])
    # cv2.blendLinear's arithmetic, which OpenCV 4.5.1 does not offer to Python.
    mixed = cv2.GaussianBlur(picture, (0, 0), 12) * wiped + picture * (1 - wiped)
    blended: Image = np.rint(mixed / np.float32(1 + 1e-5)).astype(np.uint8)
    return blended


def _surround(image: Image) -> Array:
    """A coarse mask of the border that has one colour at mirrored places, as frames do."""
    small = cv2.blur(resize(image, _GRID, _GRID), (3, 3)).reshape(_GRID, _GRID, -1)
    light = np.log(small + np.float32(20))
    colour = light - 0.7 * light.mean(axis=2, keepdims=True)  # uneven light changes brightness most
    mirrored = np.array([colour, colour[::-1], colour[:, ::-1], colour[::-1, ::-1]])
    inner = np.s_[_GRID // 4 : -_GRID // 4, _GRID // 4 : -_GRID // 4]
    variety = max(part.var(axis=(0, 1)).sum() for part in (colour, colour[inner]))
    alike = mirrored.var(axis=0).sum(axis=2) < 0.1 * variety
    alike[inner] = False
    joined = np.pad(alike, 1, constant_values=1).view(np.uint8)
    labels = cv2.connectedComponents(joined, connectivity=4)[1]
    mask: Array = labels[1:-1, 1:-1] == labels[0, 0]
    # It must go all round, and stop somewhere: otherwise the whole work is of one colour.
    mask &= np.concatenate([mask[0], mask[:, 0]]).mean() > 0.7 > mask.mean()
    return mask
