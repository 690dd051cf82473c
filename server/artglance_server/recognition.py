"""Recognition as the API and the command both report it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from artglance import explain
from artglance.arrays import Image
from artglance.collection import Collection
from artglance.imaging.decode import decode_image
from artglance.imaging.photo import Photo
from artglance.options import Find
from artglance.painting import Painting
from artglance.recognizer import Recognizer
from artglance.results import Result
from artglance_server.errors import NotFoundError
from artglance_server.store import Store

LabelReader = Callable[..., tuple[Result, list[dict[str, Any]]]]


@dataclass(frozen=True)
class Answer:
    photo: Photo
    result: Result
    text: list[dict[str, Any]] | None

    def to_dict(self, card: Callable[[Painting], dict[str, Any]]) -> dict[str, Any]:
        """The reply, with each painting as `card` describes it."""
        result, reply = self.result, self.result.to_dict()
        found = [each.painting for each in result.matches] + [
            s.painting for s in result.suggestions
        ]
        for entry, painting in zip(reply["matches"] + reply["suggestions"], found, strict=True):
            entry["painting"] = card(painting)
        if self.text is not None:
            reply["text"] = self.text
        return reply

    def draw(self, store: Store) -> Image:
        """The photo beside the reference, with the evidence that links them."""
        reference = None
        if match := explain.subject(self.result):
            with suppress(NotFoundError):  # removed a moment ago
                reference = decode_image(store.master(match.reference))
        return explain.explain(self.photo, self.result, reference)


def recognize(
    collection: Collection,
    photo: Photo,
    find: Find,
    rooms: Sequence[str],
    read_label: LabelReader | None = None,
) -> Answer:
    result = Recognizer(collection).recognize(photo, find, rooms)
    if read_label is None:
        return Answer(photo, result, None)
    return Answer(photo, *read_label(result, photo, collection, find=find, rooms=rooms))
