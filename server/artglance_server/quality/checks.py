"""Rate the stored references and look for their duplicates."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from artglance.collection import Collection
from artglance.errors import ImageError
from artglance.imaging.decode import decode_image
from artglance_server.catalogue.lookalikes import lookalike_references
from artglance_server.errors import NotFoundError
from artglance_server.quality.rating import Rating, rate
from artglance_server.runtime.live_collection import LiveCollection
from artglance_server.runtime.process_pool import cores, start_pool
from artglance_server.settings import Settings
from artglance_server.shapes import Indexing
from artglance_server.store import ReferenceRecord, Store

_WORTH_PROCESSES = 8  # references; fewer are done before a process has started


@dataclass(frozen=True)
class Assessment:
    reference: ReferenceRecord
    rating: Rating
    lookalikes: dict[str, str]
    """Painting ids by reference key."""


def assess(store: Store, collection: Collection, reference: ReferenceRecord) -> Assessment:
    try:
        picture = decode_image(store.master(reference.key))
        views = sum(len(each.references) for each in store.records([reference.painting_id]))
    except (ImageError, NotFoundError):
        return Assessment(reference, Rating(0, ["Its stored image is damaged. Add it again."]), {})
    indexing, own = Indexing.named(reference.indexing), reference.painting_id
    lookalikes = lookalike_references(store, collection, picture, own, indexing.shape)
    return Assessment(reference, rate(picture, collection.method.name, indexing, views), lookalikes)


def save(store: Store, assessment: Assessment) -> None:
    """A resemblance is recorded on both sides, as the other may have been assessed long ago."""
    own = assessment.reference
    if assessment.lookalikes:
        warnings = {key: [own.painting_id] for key in assessment.lookalikes}
        warnings[own.key] = list(assessment.lookalikes.values())
        with store.write() as writer:
            for painting_id in {own.painting_id, *assessment.lookalikes.values()}:
                record = writer.get(painting_id)
                for each in record.references if record else ():
                    if each.key in warnings:
                        writer.set_lookalikes(each.key, [*each.lookalikes, *warnings[each.key]])
    store.set_rating(own.key, assessment.rating.score, assessment.rating.reasons)


def assess_all(
    store: Store,
    collection: Collection,
    references: list[ReferenceRecord],
    advance: Callable[[], None],
) -> None:
    """On every core. Each result is saved as it comes, so an interruption loses nothing."""
    pool = start_pool(cores())
    try:
        results = (
            map(partial(assess, store, collection), references)
            if len(references) < _WORTH_PROCESSES
            else pool.map(partial(_assess_in_worker, store.settings), references)
        )
        for assessment in results:
            save(store, assessment)
            advance()
    finally:
        pool.shutdown(cancel_futures=True)


_opened: list[tuple[Store, Collection]] = []


def _assess_in_worker(settings: Settings, reference: ReferenceRecord) -> Assessment:
    if not _opened:  # once in each worker process
        store = Store.open(settings)
        _opened.append((store, LiveCollection(store).snapshot.collection))
    return assess(*_opened[0], reference)
