"""Recognition as the API and the command both report it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from artglance import explain
from artglance.arrays import Image
from artglance.errors import ImageError
from artglance.imaging.decode import decode_image
from artglance.imaging.photo import Photo
from artglance.options import Find
from artglance.painting import Painting
from artglance.recognizer import Recognizer
from artglance.results import Card, Match, Result
from artglance_server.catalogue.off_view import off_view_collection
from artglance_server.errors import NotFoundError
from artglance_server.search.text_search import TextSearch
from artglance_server.store import Store
from artglance_server.store.visibility import Status, status_of


@dataclass(frozen=True)
class Answer:
    photo: Photo
    result: Result
    text: list[dict[str, Any]] | None

    def to_dict(self, card: Card) -> dict[str, Any]:
        reply = self.result.to_dict(card)
        return reply if self.text is None else reply | {"text": self.text}

    def draw(self, store: Store) -> Image:
        """The photo beside the reference, with the evidence that links them."""
        reference = None
        if match := explain.subject(self.result):
            with suppress(NotFoundError, ImageError):  # just removed, or damaged
                reference = decode_image(store.master(match.reference))
        return explain.explain(self.photo, self.result, reference)


def not_on_view(store: Store, photo: Photo, find: Find) -> list[tuple[Match, Status]]:
    """For curators: what the photo would match if it were on view, and why it is not."""
    collection = off_view_collection(store)
    if not collection.paintings:
        return []
    result = Recognizer(collection, store.settings.matching).recognize(photo, find)
    tied = [each.evidence for each in result.suggestions if each.reason == "look_alike"]
    found: list[tuple[Match, Status]] = []
    for match in filter(None, (*result.matches, *tied)):
        for record in store.records([match.painting.id]):
            fields = record.fields
            if (status := status_of(fields)) != "on_view":
                painting = Painting(record.id, fields.title, fields.artist, room=fields.room)
                found.append((replace(match, painting=painting), status))
    return found


def recognize(
    recognizer: Recognizer,
    photo: Photo,
    find: Find,
    rooms: Sequence[str],
    label_search: TextSearch | None = None,
) -> Answer:
    """With `label_search`, wall labels are read too, and looked up in it."""
    result = recognizer.recognize(photo, find, rooms)
    if label_search is None:
        return Answer(photo, result, None)
    from artglance_server.labels.pipeline import read_label  # needs the extra "text"

    return Answer(photo, *read_label(result, photo, recognizer, find, rooms, label_search.index()))
