"""Recognize paintings in a photo: features, retrieval, verification and the decision."""

import datetime
from collections.abc import Iterable

from artglance import orb
from artglance.collection import Collection
from artglance.decision.confidence import to_match
from artglance.decision.hints import hint_for
from artglance.decision.selection import select
from artglance.features.local import Features
from artglance.features.query import QueryPasses
from artglance.imaging.decode import Source
from artglance.imaging.photo import Photo
from artglance.index.searcher import Searcher
from artglance.options import Find, Options
from artglance.results import Match, Result
from artglance.retrieval.direct import among_views
from artglance.retrieval.expansion import expand_query
from artglance.retrieval.shortlist import retrieve
from artglance.retrieval.whole_picture import by_global_descriptor
from artglance.timing import Stopwatch
from artglance.verification.monochrome import monochrome_matches
from artglance.verification.queue import VerificationQueue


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

        `photo` is an image file's bytes or path, a Pillow image, or RGB or grey pixels. `rooms`
        restricts the search. Paintings outside their show dates on `today` are left out.
        """
        if find not in ("main", "all"):
            raise ValueError(f'find must be "main" or "all", not {find!r}')
        collection, options, watch = self.collection, self.options, Stopwatch()
        rooms = [rooms] if isinstance(rooms, str) else rooms
        searcher = collection.searcher(rooms, str(today or datetime.date.today())[:10])
        photo = photo if isinstance(photo, Photo) else Photo(photo)
        watch.seconds["decode"] = photo.decoding_seconds

        pipeline = orb.locate if collection.method.name == "orb" else locate
        found = pipeline(photo, searcher, find, options, watch) if searcher else []
        matches, suggestions = select(found, photo, find, options)
        return Result(
            matches=tuple(matches),
            suggestions=tuple(suggestions),
            hint=None if matches else hint_for(photo, suggestions),
            width=photo.width,
            height=photo.height,
            revision=collection.revision,
            timings_ms=watch.milliseconds(),
        )


def locate(
    photo: Photo, searcher: Searcher, find: Find, options: Options, watch: Stopwatch
) -> list[Match]:
    """The default method: look at the photo ever more closely, and stop once sure."""
    queue = VerificationQueue(photo, searcher, find, options)
    passes = QueryPasses(photo, find, options, queue.explains)
    shortlist = None
    seen: list[Features] = []
    queries = passes.including(close_ups=searcher.has_close_ups, objects=bool(searcher.views))
    for query in watch.each("features", queries):
        with watch("search"):
            probes = options.probes if seen else options.first_probes
            shortlist = retrieve(query, searcher, probes, shortlist)
        with watch("verify"):
            queue.check(shortlist.candidates(options.min_score), passes.quads)
        if queue.settled and (seen or queue.unrivalled):
            break
        seen.append(query)

    with watch("verify"):
        if not queue.settled:
            queue.check(by_global_descriptor(photo, passes.likeliest_quads(), searcher, options))
        if not queue.settled and shortlist and searcher.has_close_ups:
            queue.check(shortlist.candidates(options.close_up_score))
        if not queue.settled and shortlist and searcher.views:
            queue.check_views(among_views(Features.join(seen), shortlist, searcher, options))
        for number, homography in queue.weak_matches():
            queue.check(expand_query(number, homography, searcher, options), passes.quads)
        found = [to_match(each, searcher, options) for each in queue.located()]
        return found + monochrome_matches(photo, passes.open_quads(), searcher)
