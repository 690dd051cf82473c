"""Recognize paintings in a photo."""

from __future__ import annotations

import datetime
from collections.abc import Iterable

from artglance.collection import Collection
from artglance.decision import selection
from artglance.decision.hints import hint_for
from artglance.imaging.decode import Source
from artglance.imaging.photo import Photo
from artglance.options import Find, Options
from artglance.results import Result
from artglance.timing import Stopwatch


class Recognizer:
    """Costs nothing to make, and any number of threads may share one."""

    def __init__(self, collection: Collection, options: Options | None = None) -> None:
        self.collection = collection
        self.options = options or Options()

    def recognize(
        self,
        photo: Source | Photo,
        find: Find = "main",
        rooms: Iterable[str] = (),
        today: datetime.date | str | None = None,
    ) -> Result:
        """Name the painting that the photo is of, or with `find="all"` every one in view.

        `photo` is an image file's bytes or path, or RGB or grey pixels. `rooms` restricts the
        search. Paintings outside their show dates on `today` are left out.
        """
        if find not in ("main", "all"):
            raise ValueError(f'find must be "main" or "all", not {find!r}')
        collection, options, watch = self.collection, self.options, Stopwatch()
        rooms = [rooms] if isinstance(rooms, str) else rooms
        scope = collection.scope(rooms, str(today or datetime.date.today())[:10])
        photo = photo if isinstance(photo, Photo) else Photo(photo)
        watch.seconds["decode"] = photo.decoding_seconds

        found = collection.method.locate(photo, scope, find, options, watch) if scope else []
        matches, suggestions = selection.decide(found, photo, find, options)
        return Result(
            matches=tuple(matches),
            suggestions=tuple(suggestions),
            hint=None if matches else hint_for(photo, suggestions),
            width=photo.width,
            height=photo.height,
            revision=collection.revision,
            timings_ms=watch.milliseconds(),
        )
