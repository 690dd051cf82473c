"""The query passes: ever closer looks at a photo. Each gives features in the photo's own pixels."""

import math
from collections.abc import Callable, Iterator, Sequence

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array, Image
from artglance.features import dense, local
from artglance.features.local import Features
from artglance.features.quads import find_quads
from artglance.imaging.photo import Photo
from artglance.options import Find, QueryOptions

_MIDDLE = 0.65  # of the photo, each way, that the first pass sees
_OBJECT, _FROM_THE_SIDE = 0.8, 2  # the same for objects, and how much they are foreshortened
_EVENED_FROM = 100
_MAX_QUADS, _LIKELIEST_QUADS = 12, 3
_FROM_BELOW = 1.8  # how much a painting that is hung high is foreshortened


class QueryPasses:
    """From a quick pass, which settles most photos, to those that only hard ones need.

    `explained` says whether a painting has been named at an outline. Later passes skip those.
    """

    def __init__(
        self, photo: Photo, find: Find, options: QueryOptions, explained: Callable[[Array], bool]
    ) -> None:
        self._photo, self._options, self._explained = photo, options, explained
        self._all = find == "all"
        self.quads: list[Array] = []
        """Frame-like outlines and then the photo's own, once a pass has needed them."""

    def __iter__(self) -> Iterator[Features]:
        photo, options, every = self._photo, self._options, self._all
        first = options.first_pass_all if every else options.first_pass
        yield _middle(photo, 1 if every else _MIDDLE, *first)
        yield _whole(photo, *options.whole_pass)

        self.quads = [*find_quads(photo)[:_MAX_QUADS], photo.middle()]
        quads = self.open_quads()
        if largest := quads[: options.dense_quads]:
            yield _dense(photo, largest)
        most = options.straightened_quads_all if every else options.straightened_quads
        done = self.quads[-1:]
        for quad in quads:
            new = not any(_repeats(quad, larger) for larger in done)
            if new and len(done) <= most and not self._explained(quad):
                done.append(quad)
                yield _straightened(photo, quad, *options.quad_pass)

        yield _whole(photo, *(options.last_pass_all if every else options.last_pass), even=True)
        if every:
            yield _whole(photo, *options.tall_pass, even=True, tall=_FROM_BELOW)

    def including(self, close_ups: bool, objects: bool) -> Iterator[Features]:
        """The usual passes, and then those for such works, where the collection has any."""
        yield from self
        if close_ups:
            yield from self.for_close_ups()
        if objects:
            yield from self.for_objects()

    def for_close_ups(self) -> Iterator[Features]:
        for side, count in self._options.close_up_passes:
            yield _whole(self._photo, side, count, even=side > _EVENED_FROM)

    def for_objects(self) -> Iterator[Features]:
        """Carving shows few features, and fewer from a new angle, so these look more closely."""
        share = 1 if self._all else _OBJECT
        for side, count in self._options.round_passes:
            yield _middle(self._photo, share, side, count)
        yield _middle(self._photo, share, *self._options.turned_pass, tall=_FROM_THE_SIDE)

    def open_quads(self) -> list[Array]:
        """Those that could hold a painting which is asked for and not yet named."""
        size = self._photo.width, self._photo.height
        asked = (quad for quad in self.quads if self._all or geometry.is_central(quad, *size))
        return [quad for quad in asked if not self._explained(quad)]

    def likeliest_quads(self) -> list[Array]:
        """The largest open ones, and the whole photo, which a work may fill."""
        quads = enumerate(self.open_quads())
        return [quad for at, quad in quads if at < _LIKELIEST_QUADS or quad is self.quads[-1]]


def _repeats(quad: Array, larger: Array) -> bool:
    return geometry.shared_area(quad, larger) > 0.55 * geometry.area(larger)


def _whole(photo: Photo, side: int, count: int, even: bool = False, tall: float = 1) -> Features:
    """The whole photo, at about `side` pixels squared, made `tall` times as high for its width."""
    width, height = _size(photo.width / photo.height / tall, side)
    grey = photo.grey(width, height)
    found = local.extract(evened(grey) if even else grey, count)
    return found.mapped(geometry.scaling(photo.width / width, photo.height / height))


def _middle(photo: Photo, share: float, side: int, count: int, tall: float = 1) -> Features:
    """The central `share` of the photo, each way, at about `side` pixels squared."""
    width, height = _size(photo.width / photo.height / tall, side)
    left, top = photo.width * (1 - share) / 2, photo.height * (1 - share) / 2
    to_photo = geometry.scaling(
        share * photo.width / width, share * photo.height / height, left, top
    )
    return local.extract(photo.view(to_photo, width, height), count).mapped(to_photo)


def _straightened(photo: Photo, outline: Array, side: int, count: int) -> Features:
    """What lies within an outline, straightened, which undoes both distance and a steep angle."""
    size = _size(geometry.true_aspect(outline, photo.width, photo.height), side)
    to_photo = geometry.from_rectangle(*size, outline)
    return local.extract(evened(photo.view(to_photo, *size)), count).mapped(to_photo)


def _dense(photo: Photo, outlines: Sequence[Array]) -> Features:
    """The broad layout within each outline, whichever way up."""
    parts = []
    for outline in outlines:
        to_photo = geometry.from_rectangle(dense.SIDE, dense.SIDE, outline)
        square = photo.view(to_photo, dense.SIDE, dense.SIDE)
        parts.append(dense.dense_features(square, turns=4).mapped(to_photo))
    return Features.join(parts)


def _size(aspect: float, side: int) -> tuple[int, int]:
    """In coarse steps of shape, so that the detector can reuse its atlases."""
    return geometry.sized(2 ** (round(math.log2(aspect) * 5) / 5), 1, side)


def evened(grey: Image) -> Array:
    """Float32 detail at one contrast throughout, with glare's slope and gloom taken away."""

    def surroundings(image: Array) -> Array:
        blurred: Array = cv2.blur(cv2.blur(image, (21, 21)), (21, 21))
        return blurred

    detail = grey.astype(np.float32)
    detail -= surroundings(detail)
    detail *= 30 / (surroundings(np.abs(detail)) + 1.5)
    return detail
