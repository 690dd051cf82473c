"""Why a photo may have matched nothing."""

from __future__ import annotations

from collections.abc import Sequence

from artglance.photo import Photo
from artglance.results import Hint, Suggestion


def hint_for(photo: Photo, suggestions: Sequence[Suggestion]) -> Hint | None:
    reasons = {suggestion.reason for suggestion in suggestions}
    if "look_alike" in reasons:
        return "look_alikes"
    if photo.grey(64, 64).mean() < 30:
        return "too_dark"
    return "off_centre" if "to_the_side" in reasons else None
