"""What an import knows before it starts: the paintings, and what each source last said of them."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from artglance_server.errors import NewerDataError
from artglance_server.importing.listing import Values
from artglance_server.store import Link, Record, Store

MEMO_VERSION = 1


@dataclass(frozen=True)
class ImportedImage:
    """An image as an import found it."""

    stamp: dict[str, Any]
    """Tells cheaply that it has not changed: a file's size and time, or a URL's validators."""
    fingerprint: str
    key: str = ""
    """The reference that an import made of it. Blank if a curator had added it already."""


@dataclass
class Memo:
    """What one source last said of one painting."""

    source: str
    id: str
    """What the source calls the painting."""
    values: Values = field(default_factory=dict)
    pictures: dict[str, ImportedImage] = field(default_factory=dict)
    missing: bool = False
    """It was hidden because the source stopped listing it."""
    off_view: bool = False
    """It was hidden because of what stood in place of its room."""
    stated: list[str] = field(default_factory=list)
    """The fields that its manifest gave. A manifest clears a field by leaving it out."""
    since: int = 0
    """The catalogue's revision when the source first listed it."""

    def to_json(self) -> dict[str, Any]:
        pictures = {location: vars(each) for location, each in self.pictures.items()}
        return vars(self) | {"pictures": pictures, "version": MEMO_VERSION}

    @classmethod
    def of(cls, link: Link) -> "Memo":
        data = {"id": link.name, **link.memo}
        if data.pop("version") != MEMO_VERSION:
            raise NewerDataError("A newer Artglance has imported into this catalogue. Upgrade.")
        data["pictures"] = {at: ImportedImage(**each) for at, each in data["pictures"].items()}
        return cls(**data)


@dataclass(eq=False)
class Known:
    """A painting, there or deleted, with its memos by the names that they are stored under."""

    work: str
    id: str
    record: Record | None
    memos: dict[str, Memo] = field(default_factory=dict)

    def fingerprints(self) -> set[str]:
        """Of every image that it has, or has had from an import."""
        found = {
            each.fingerprint for memo in self.memos.values() for each in memo.pictures.values()
        }
        return found | {
            each.fingerprint for each in (self.record.references if self.record else ())
        }


class Memory:
    """The catalogue at one moment. With no store, it is empty."""

    def __init__(self, store: Store | None) -> None:
        self.store = store
        self.head = store.head() if store else None
        records = store.records() if store else []
        self.works = {record.work: Known(record.work, record.id, record) for record in records}
        self.sources: dict[str, Any] = store.imports.sources() if store else {}
        self.listed: dict[str, dict[str, tuple[Known, str]]] = defaultdict(dict)
        """By source and the id that it uses: the painting, and the name of the memo."""
        for link in store.links() if store else ():
            if link.work not in self.works:
                self.works[link.work] = Known(link.work, link.painting_id, None)
            known = self.works[link.work]
            known.memos[link.name] = memo = Memo.of(link)
            self.listed[memo.source][memo.id] = known, link.name

    @cached_property
    def by_id(self) -> dict[str, Known]:
        """A deleted painting answers to its last id until another takes it."""
        deleted_first = sorted(self.works.values(), key=lambda known: known.record is not None)
        return {known.id: known for known in deleted_first}

    @cached_property
    def by_fingerprint(self) -> dict[str, list[Known]]:
        found = defaultdict(list)
        for known in self.works.values():
            for fingerprint in known.fingerprints():
                found[fingerprint].append(known)
        return found

    def set_by_curator(self, work: str, name: str) -> bool:
        """Whether the history says that a field's present value is not from an import."""
        if not (self.store and work in self._edited):
            return False
        return self.store.imports.last_actions(work).get(name, "import") != "import"

    @cached_property
    def _edited(self) -> set[str]:
        return self.store.imports.edited_works() if self.store else set()

    def memos_of(self, source: str) -> list[Memo]:
        return [known.memos[name] for known, name in self.listed.get(source, {}).values()]

    def images(self, source: str) -> dict[str, ImportedImage]:
        """By location, as `source` last found them, or else any other."""
        names = sorted(self.listed, key=lambda name: name == source)
        memos = (memo for name in names for memo in self.memos_of(name))
        return {location: each for memo in memos for location, each in memo.pictures.items()}
