"""Read one field of the catalogue as categories, and write suggestions into it."""

from collections.abc import Mapping, Sequence

from artglance.arrays import Image
from artglance.imaging.decode import decode_image
from artglance.imaging.resize import to_grey
from artglance_server.errors import InvalidError
from artglance_server.fields import fold
from artglance_server.store import Store
from artglance_server.store.records import Record

_BUILT_IN = ("artist", "date", "medium", "room")


class Field:
    """A built-in or extra field, whatever case it is spelt in."""

    def __init__(self, name: str, records: Sequence[Record]) -> None:
        extras = sorted({extra for record in records for extra in record.fields.extra})
        spellings = [each for each in (*_BUILT_IN, *extras) if fold(each) == fold(name.strip())]
        if not spellings:
            raise InvalidError(
                f"No painting has a field {name!r}. Fill it in for some, or choose another with "
                f"--field: {', '.join([*_BUILT_IN, *extras[:40]])}."
            )
        self.name, self._spellings = spellings[0], spellings
        self.marker = f"{self.name} (suggested)"
        """The extra field that records what was applied, so that it is never learned from."""

    def value(self, record: Record) -> str:
        values = dict(record.fields) if self.name in _BUILT_IN else record.fields.extra
        return next(filter(None, map(values.get, self._spellings)), "")

    def examples(self, records: Sequence[Record]) -> dict[str, str]:
        """The values that people gave, by painting id."""
        return {
            record.id: value
            for record in records
            if (value := self.value(record)) and value != record.fields.extra.get(self.marker)
        }

    def apply(self, store: Store, suggestions: Mapping[str, str]) -> int:
        """Fill in those that are still blank, in one revision. Returns how many."""
        written = 0
        with store.write() as writer:
            for painting_id, value in suggestions.items():
                record = writer.get(painting_id)
                if record and not self.value(record):
                    extra = {**record.fields.extra, self.marker: value}
                    values: dict[str, object] = {"extra": extra}
                    (values if self.name in _BUILT_IN else extra)[self.name] = value
                    written += writer.update_record(record, values)
        return written


def card_pictures(store: Store, records: Sequence[Record]) -> list[Image]:
    """Each painting's thumbnail, in grey."""
    return [to_grey(decode_image(store.thumbnail(r.cover_reference))) for r in records]
