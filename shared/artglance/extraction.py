"""Turn a catalogue image into a Reference."""

from __future__ import annotations

import numpy as np

from artglance import features, geometry, images
from artglance.arrays import Image
from artglance.features import Features
from artglance.reference import Reference

_PICTURE_SIDE = 128
# Side, width relative to height, and features. The narrow view is the work seen from the side.
_VIEWS = ((240, 1.0, 560), (200, 0.5, 190))


def extract_reference(image: Image) -> Reference:
    grey = images.to_grey(image)
    height, width = grey.shape
    size = geometry.sized(width, height, _PICTURE_SIDE)
    parts = []
    for side, squeeze, count in _VIEWS:
        across, down = geometry.sized(width, height, side)
        across = max(8, round(across * squeeze))
        found = features.extract(images.resize(grey, across, down), count)
        parts.append(found.mapped(geometry.scaling(size[0] / across, size[1] / down)))
    picture = images.resize(grey, *size)
    return Reference.of(
        Features.join(parts), np.array([0, 0, *size]), images.encode_jpeg(picture, 80)
    )
