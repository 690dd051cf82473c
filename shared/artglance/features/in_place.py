"""Find the work in a reference that was photographed in place, with its wall and neighbours."""

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array, Image
from artglance.features.frame_crop import work_within
from artglance.features.quads import find_quads
from artglance.imaging.photo import Photo
from artglance.imaging.resize import resize, to_grey

_SIDE = 160
_AREAS = (0.03, 0.8)  # of the image: less is a speck, and more leaves no wall to speak of
_SMOOTH = 0.035  # the step in log brightness, from one pixel to the next, that a wall stays under
_SHIFTS = np.arange(-6, 7)  # pixels by which each end of a side is moved in search of an edge
_STRAIGHT = (0.5, 0.6)  # from 0 to 1, how well each side must run along one, and all on average
_RINGS = np.arange(0.04, 0.33, 0.02)  # where to look for wall, in shares of a quad's size
_BARE = 0.6  # the share of the quad's rim from which bare wall must be found
_WALL = 0.25  # the least share of wall in all that lies around the quad
_TINT, _SHADE = 0.16, 0.6  # by which lamps and shadows change a wall's log colour and brightness
_LOGARITHM = np.log(np.arange(256, dtype=np.float32) + 20)
_SHADE_AND_TINTS = np.vstack([np.full(3, 1 / 3), np.eye(3) - 1 / 3]).astype(np.float32)
_UPRIGHT, _CENTRED = 0.025, 0.1  # of the image, by which a scan's frame may miss being so


def frame_on_wall(image: Image) -> Array | None:
    """The (4, 2) corners of the frame at an RGB or grey image's centre. None for a scan."""
    height, width = image.shape[:2]
    small = resize(image, *geometry.sized(width, height, _SIDE))
    small = small if small.ndim == 3 else cv2.cvtColor(small, cv2.COLOR_GRAY2RGB)
    light = cv2.LUT(cv2.GaussianBlur(small, (3, 3), 0), _LOGARITHM)
    grey = cv2.transform(light, _SHADE_AND_TINTS[:1])
    slopes = cv2.Sobel(grey, -1, 1, 0) / 8, cv2.Sobel(grey, -1, 0, 1) / 8
    smooth = cv2.magnitude(*slopes) < _SMOOTH
    if smooth.mean() < 1 - _AREAS[1] or min(width, height) < _SIDE / 4:
        return None
    scale = np.array([width / small.shape[1], height / small.shape[0]], np.float32)
    wall = _open_wall(light, smooth)
    quads = [quad / scale for quad in find_quads(Photo(to_grey(image)))] + _within(wall)
    for rough in sorted(quads, key=geometry.area, reverse=True):
        quad = _on_straight_edges(rough, slopes) if _could_be_frame(rough, grey) else None
        if quad is not None and _has_wall_around(quad, light, smooth):
            return None if _is_scan(quad, small, wall, smooth) else quad * scale
    return None


def _open_wall(light: Array, smooth: Array) -> Array:
    """A mask of the large smooth areas at the image's edge, in the colour of the largest."""
    areas = cv2.erode(smooth.view(np.uint8), np.ones((3, 3), np.uint8))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(areas, connectivity=4)
    sizes = np.zeros(len(stats), np.int32)
    sizes[_border(labels)] = stats[_border(labels), cv2.CC_STAT_AREA]
    sizes[0] = 0
    mask: Array = (sizes > 0.01 * smooth.size)[labels]
    return (
        mask
        & _has_colour(light, light.reshape(-1, 3)[np.flatnonzero(labels == sizes.argmax())[::7]], 2)
        if mask.any()
        else mask
    )


def _has_colour(light: Array, samples: Array, slack: float = 1) -> Array:
    """A mask of where the image has the typical colour of (n, channels) samples of wall."""
    limits = np.array([_SHADE, *[slack * _TINT] * 3])
    middle = _SHADE_AND_TINTS @ np.median(samples, axis=0)
    within = cv2.inRange(cv2.transform(light, _SHADE_AND_TINTS), middle - limits, middle + limits)
    return np.asarray(within > 0)


def _border(image: Array) -> Array:
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def _within(wall: Array) -> list[Array]:
    """The quad that the wall leaves around the centre, if any, even if the image cuts it off.

    Its sides are medians, so that a label which touches the frame does not move them.
    """
    ends = []
    for mask in (wall.T, wall):
        edged, middle = np.pad(mask, [(0, 0), (1, 1)], constant_values=True), mask.shape[1] // 2
        before, after = edged[:, middle::-1].argmax(axis=1), edged[:, middle + 1 :].argmax(axis=1)
        ends.append((middle - before, middle + after))
    spans = [[int(np.median(e[len(e) * 2 // 5 : len(e) * 3 // 5])) for e in pair] for pair in ends]
    if min(last - first for first, last in spans) < 16:
        return []
    lines = []
    for end, across, flip in ((0, 0, 1), (1, 1, -1), (1, 0, 1), (0, 1, -1)):
        along = np.arange(*spans[1 - across])
        there, half = ends[across][end][along], len(along) // 2
        slope = np.median(there[half : 2 * half] - there[:half]) / half
        lines.append([*[slope, -1][::flip], np.median(there - slope * along)])
    return [_meeting(lines)]


def _meeting(lines: list[list[float]] | list[Array]) -> Array:
    """The (4, 2) corners of the top, right, bottom and left lines ax + by + c = 0."""
    points = np.cross(np.roll(lines, 1, axis=0), lines)
    return np.asarray(points[:, :2] / (points[:, 2:] + 1e-12), np.float32)


def _could_be_frame(quad: Array, grey: Array) -> bool:
    """It holds the centre, and hangs more or less level, as a painted diamond does not."""
    sides = (np.roll(quad, -1, axis=0) - quad) @ np.array([1, 1j])
    return bool(
        cv2.isContourConvex(quad)
        and geometry.contains(quad, grey.shape[1] / 2, grey.shape[0] / 2)
        and _AREAS[0] < geometry.area(quad) / grey.size < _AREAS[1]
        and np.mean(np.cos(4 * np.angle(sides))) > 0.2
    )


def _on_straight_edges(quad: Array, slopes: tuple[Array, Array]) -> Array | None:
    """The quad with each side moved onto the nearest straight edge, if all in view have one."""
    height, width = slopes[0].shape
    along = np.linspace(0.06, 0.94, 24)
    first, last = (each.reshape(-1, 1) for each in np.meshgrid(_SHIFTS, _SHIFTS))
    lines, supports = [], []
    corners = quad @ np.array([1, 1j])
    for start, end in zip(corners, np.roll(corners, -1), strict=True):
        inward = 1j * (end - start) / abs(end - start)
        starts, ends = start + first * inward, end + last * inward
        points = (starts + along * (ends - starts) - 0.5 - 0.5j).astype(np.complex64)
        places = points.view(np.float32).reshape(*points.shape, 2)
        x, y = (cv2.remap(slope, places, None, cv2.INTER_LINEAR) for slope in slopes)
        across = (x * inward.real + y * inward.imag) / (cv2.magnitude(x, y) + _SMOOTH / 5)
        support = np.abs((across * across * across).mean(axis=1))
        best, middle = support.argmax(), (start + end) / 2
        if min(middle.real, middle.imag, width - middle.real, height - middle.imag) < 2.5:
            best = len(support) // 2  # cut off by the image's edge, so it stays
        elif support[best] < _STRAIGHT[0]:
            return None
        else:
            supports.append(support[best])
        a, b = starts[best, 0], ends[best, 0]
        lines.append(np.cross([a.real, a.imag, 1], [b.real, b.imag, 1]))
    if len(supports) < 2 or np.mean(supports) < _STRAIGHT[1]:
        return None
    return _meeting(lines)


def _has_wall_around(quad: Array, light: Array, smooth: Array) -> bool:
    """Whether one bare wall lies along the quad's sides, as far as they are in view.

    What lies around a window or a panel that is painted within a work is seldom so even.
    """
    t, out = np.meshgrid(np.linspace(0.05, 0.95, 16), _RINGS)
    unit = np.array([(t, -out), (1 + out, t), (t, 1 + out), (-out, t)], np.float32)
    points = geometry.project(
        geometry.from_rectangle(1, 1, quad), np.moveaxis(unit, 1, 3).reshape(-1, 2)
    )
    x, y = points.astype(int).T.reshape(2, 4, len(_RINGS), -1)  # by side, ring and ray
    height, width = smooth.shape
    seen = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    x, y = x.clip(0, width - 1), y.clip(0, height - 1)
    if seen[:, 2].mean() < 0.35 or not (samples := light[y, x][seen & smooth[y, x]]).size:
        return False
    wall = smooth & _has_colour(light, samples)
    there = wall[y, x] & seen
    found = (there[:, 1:] & there[:, :-1]).any(axis=1)
    bare, shown = found.sum(axis=1), (found | seen[:, len(_RINGS) // 2]).sum(axis=1)
    return bool(
        bare.sum() > _BARE * shown.sum()
        and (bare + 2 >= 0.4 * shown).all()
        and wall.sum() > _WALL * (wall.size - geometry.area(quad))
    )


def _is_scan(quad: Array, image: Image, wall: Array, smooth: Array) -> bool:
    """Whether what lies around the quad may be just its mat and frame, seen head on."""
    if smooth.mean() > 0.85 and _border(wall).mean() > 0.95:
        return True  # a plain shape on a plain ground
    shares = quad / image.shape[1::-1]
    upright = np.abs(np.diff(shares[[0, 1, 2, 3, 0]], axis=0)).min(axis=1).max() < _UPRIGHT
    if upright and _border(wall).mean() < 0.1:
        return True
    left, top, right, bottom = work_within(image)
    centred = np.ptp(np.abs(shares - 0.5), axis=0).max() < _CENTRED
    return bool(centred and (right - left) * (bottom - top) < 1.15 * geometry.area(quad))
