"""The default method: look at the photo ever more closely, and stop once sure."""

from __future__ import annotations

import numpy as np

from artglance import agreement, descriptor, features, geometry, verdict, verification, vocabulary
from artglance.extraction import extract_reference
from artglance.methods import DEFAULT_METHOD, Method
from artglance.options import Find, Options
from artglance.photo import Photo
from artglance.results import Match, Stopwatch
from artglance.scope import Scope

LOOKS = ((140, 160), (280, 600), (560, 1500))


def locate(
    photo: Photo, scope: Scope, find: Find, options: Options, watch: Stopwatch
) -> list[Match]:
    found: list[Match] = []
    for side, count in LOOKS:
        size = geometry.sized(photo.width, photo.height, side)
        with watch("features"):
            seen = features.extract(photo.grey(*size), count)
            seen = seen.mapped(geometry.scaling(photo.width / size[0], photo.height / size[1]))
        with watch("search"):
            near = scope.neighbours(seen.codes, options.neighbours, 4, 8)
            candidates = agreement.shortlist(seen, near, 6, options.min_score)
        with watch("verify"):
            for candidate in candidates:
                key = scope.key(candidate.reference)
                if any(m.reference == key and m.confidence > 0.5 for m in found):
                    continue
                if (
                    candidate.score < 0.25 * candidates[0].score
                    and find == "main"
                    and verdict.is_settled(found, photo)
                ):
                    break
                reference = scope.reference(candidate.reference)
                overlay = verification.verify(
                    photo, reference, verification.first_guess(candidate), 0.8
                )
                if (
                    overlay
                    and overlay.correlation > options.near_correlation
                    and geometry.is_plausible(overlay.homography, reference.corners)
                ):
                    known, at = (
                        z[:, :1].copy().view(np.float32) for z in (candidate.known, candidate.seen)
                    )
                    shares = (known - reference.bounds[:2]) / (
                        reference.bounds[2:] - reference.bounds[:2]
                    )
                    found.append(
                        Match(
                            scope.painting(candidate.reference),
                            key,
                            float(
                                1
                                / (
                                    1
                                    + np.exp(-30 * (overlay.correlation - options.min_correlation))
                                )
                            ),
                            geometry.project(overlay.homography, reference.corners),
                            overlay.correlation,
                            np.stack([shares, at], 1),
                        )
                    )
        if find == "main" and verdict.is_settled(found, photo):
            break
    return found


def prepare(scope: Scope) -> None:
    if scope:
        scope.neighbours(features.extract(np.eye(32, dtype=np.uint8) * 255, 1).codes, 1, 1, 1)


METHOD = Method(
    DEFAULT_METHOD,
    1,
    descriptor.CODE_BYTES,
    extract_reference,
    vocabulary.size_for,
    vocabulary.Vocabulary.train,
    prepare,
    locate,
)
