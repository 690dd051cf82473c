"""Monochromes. Nothing but shape and colour can agree, so they are suggested and never named."""

import math
from collections.abc import Sequence

import numpy as np

from artglance import geometry
from artglance.arrays import Array
from artglance.features.colour import SIDE, is_monochrome, mean_colour
from artglance.imaging.photo import Photo
from artglance.index.searcher import Searcher
from artglance.reference import MONOCHROME
from artglance.results import Match

_ASPECT_SLACK = 1.2
_HUE_SLACK = 0.09  # in shares of red, green and blue; gallery light tints everything
_LIGHT_SLACK = 2.2
_CONFIDENCE = 0.2


def monochrome_matches(photo: Photo, outlines: Sequence[Array], searcher: Searcher) -> list[Match]:
    """The searcher's monochromes that each plain outline could be, the nearest in colour first."""
    found = []
    for outline in outlines[:4] if searcher.monochromes else ():
        to_photo = geometry.from_rectangle(SIDE, SIDE, outline)
        if not is_monochrome(photo.view(to_photo, SIDE, SIDE)):
            continue
        rgb = photo.rgb(256)
        to_rgb = geometry.scaling(rgb.shape[1] / photo.width, rgb.shape[0] / photo.height)
        query = mean_colour(geometry.warp(rgb, to_rgb @ to_photo, SIDE, SIDE)) + 16
        aspect = geometry.true_aspect(outline, photo.width, photo.height)
        for number in searcher.monochromes:
            reference = searcher.reference(number)
            stored, (width, height) = (
                reference.channels[MONOCHROME] + 16,
                reference.bounds[2:] - reference.bounds[:2],
            )
            misfit = max(
                np.abs(query / query.sum() - stored / stored.sum()).max() / _HUE_SLACK,
                abs(math.log(query.sum() / stored.sum(), _LIGHT_SLACK)),
                min(
                    abs(math.log(aspect**turn * height / width, _ASPECT_SLACK)) for turn in (1, -1)
                ),
            )
            if misfit < 1:
                painting, key, none = (
                    searcher.painting(number),
                    searcher.key(number),
                    np.empty((0, 2, 2)),
                )
                found.append(
                    Match(painting, key, _CONFIDENCE, outline, -float(misfit), none, plain=True)
                )
    return found
