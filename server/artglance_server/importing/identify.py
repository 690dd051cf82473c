"""Which source a file is, and which painting each of its rows is about."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath

from artglance_server.catalogue.ingest import fingerprint_of
from artglance_server.importing.images.compare import shows_same_work
from artglance_server.importing.images.load import Seen
from artglance_server.importing.images.locate import as_path
from artglance_server.importing.listing import EXTRA, Item, Listing, is_url, squeeze
from artglance_server.importing.mapping.names import (
    artists_differ,
    is_telling,
    titles_differ,
    words_of,
)
from artglance_server.importing.memory import Known, Memo, Memory
from artglance_server.importing.sources.folders import match_by_id, title_of

SAMPLE = 200  # rows that tell which source a file under a new name is
SAME_COLUMNS = 0.8  # of that source's; with fewer, the file is a list of corrections


def source_name(given: str, listing: Listing, memory: Memory) -> str:
    """A new file that mostly repeats an earlier source, as a dated export does, is that source."""
    if given in memory.listed or given in memory.sources:
        return given
    items = list(islice(listing.items.values(), 0, None, 1 + len(listing.items) // SAMPLE))
    headings = {squeeze(heading) for heading in listing.mapping.values()}
    votes: Counter[str] = Counter()
    for source in memory.listed:
        before = set(memory.sources.get(source, {}).get("headings", headings))
        if bool(before) != bool(headings) or len(before & headings) < SAME_COLUMNS * len(before):
            continue
        memos = {memo.id: memo for memo in memory.memos_of(source)}
        places = {location for memo in memos.values() for location in memo.pictures}
        votes[source] = sum(
            any(picture.location in places for picture in item.pictures)
            if item.id not in memos
            else _repeats(item, memos[item.id])
            for item in items
        )
        if not memos.keys() & listing.items.keys() and not listing.key:
            del votes[source]  # the same pictures under other ids, with nothing to tie them
    return next((name for name, count in votes.most_common(1) if count > len(items) / 2), given)


def headings_read(listing: Listing) -> list[str]:
    """Those that fed a field."""
    return [squeeze(text) for name, text in listing.mapping.items() if not name.startswith(EXTRA)]


def _repeats(item: Item, memo: Memo) -> bool:
    title, earlier = str(item.values.get("title", "")), str(memo.values.get("title", ""))
    if is_telling(title) and words_of(title) == words_of(earlier):
        return not artists_differ(*(str(each.values.get("artist", "")) for each in (item, memo)))
    if not item.pictures:
        return not title or not earlier
    location = item.pictures[0].location
    if is_url(location):
        return location in memo.pictures
    with suppress(OSError, ValueError):
        sizes = {image.stamp.get("size") for image in memo.pictures.values()}
        held = {image.fingerprint for image in memo.pictures.values()}
        return location in memo.pictures or (
            Path(location).stat().st_size in sizes and fingerprint_of(Path(location)) in held
        )
    return False


@dataclass
class Identity:
    """The painting that a row is about."""

    id: str
    """The id that it will have."""
    known: Known | None = None
    """None for a new one."""
    link: str = ""
    """The name of this source's memo of it, if it has one."""
    rival: Known | None = None
    """Another painting, which has the id that the row gives."""
    twins: tuple[Known, ...] = ()
    """Other paintings that have the row's picture."""
    views: tuple[Known, ...] = ()
    """Paintings that a folder made of the row's further pictures, to be merged into it."""


class Identifier:
    def __init__(self, source: str, listing: Listing, memory: Memory, seen: Seen) -> None:
        self._source, self._listing, self._memory, self._seen = source, listing, memory, seen
        self._own = memory.listed.get(source, {})
        self._claimed: set[str] = set()
        self._given: set[str] = set()

    def identify(self, item: Item) -> Identity:
        if item.id in self._own:
            known, link = self._own[item.id]
            if known.record or not self._is_taken(known.id):
                return Identity(known.id, known, link)
            return Identity(self._spare_id(item), known, link)
        namesake = self._memory.by_id.get(item.id)
        if namesake and (item.stale is not None or self._is_same_work(item, namesake)):
            return Identity(item.id, namesake, views=self._views(item, namesake))
        if renamed := self._renamed(item):
            return renamed
        twins = tuple(self._having_its_picture(item))
        if namesake and namesake.record:
            rival = None if item.spare_id else namesake
            return Identity(self._spare_id(item), rival=rival, twins=twins)
        return Identity(item.id, twins=twins)

    def _is_taken(self, painting_id: str) -> bool:
        known = self._memory.by_id.get(painting_id)
        return painting_id in self._given or bool(known and known.record)

    def _spare_id(self, item: Item) -> str:
        first = chosen = item.spare_id or f"{as_path(self._source).stem}/{item.id}"
        number = 1
        while self._is_taken(chosen) or chosen in self._listing.items:
            number += 1
            chosen = f"{first} ({number})"
        self._given.add(chosen)
        return chosen

    def _fingerprints(self, item: Item) -> set[str]:
        found = (self._seen.get(picture.location) for picture in item.pictures)
        return {each.image.fingerprint for each in found if each}

    def _having_its_picture(self, item: Item) -> list[Known]:
        seen = filter(None, (self._seen.get(picture.location) for picture in item.pictures))
        found = [self._memory.by_fingerprint.get(each.image.fingerprint, ()) for each in seen]
        return list(dict.fromkeys(known for some in found for known in some))

    def _is_same_work(self, item: Item, known: Known) -> bool:
        """A source has a say over a painting that is not its own only if it plainly means it."""
        if self._fingerprints(item) & known.fingerprints():
            return True
        title, artist = (str(item.values.get(name, "")) for name in ("title", "artist"))
        our_title, our_artist = names_of(known)
        if not artists_differ(artist, our_artist):
            # An id that was made from a file name or an address is no evidence to add to a title.
            named = words_of(title) == words_of(our_title) and not item.spare_id
            if named and is_telling(title, by_one_artist=bool(artist and our_artist)):
                return True
            if not self._fingerprints(item):
                return not titles_differ(title, our_title)
        store, record = self._memory.store, known.record
        found = filter(None, (self._seen.get(picture.location) for picture in item.pictures))
        return bool(store and record and any(shows_same_work(store, record, f) for f in found))

    def _renamed(self, item: Item) -> Identity | None:
        """The painting that the source, or a folder before it, knew by another id."""
        candidates = [
            self._unlisted_by_key.get(str(item.values.get(self._listing.key))),
            *self._having_its_picture(item),
            self._named_after_file.get(item.id) if not item.spare_id else None,
        ]
        for known in candidates:
            if known is None or known.work in self._claimed or not self._may_be(item, known):
                continue
            self._claimed.add(known.work)
            own = [name for name, memo in known.memos.items() if memo.source == self._source]
            # A curator's id stays, and so does one that another sheet gave.
            by_us = any(known.memos[name].id == known.id for name in own)
            replaceable = is_named_after_file(known) or (by_us and not item.spare_id)
            takes_id = replaceable and (own or not item.spare_id) and not self._is_taken(item.id)
            link, views = next(iter(own), ""), self._views(item, known)
            return Identity(item.id if takes_id else known.id, known, link, views=views)
        return None

    def _views(self, item: Item, known: Known) -> tuple[Known, ...]:
        """A folder knows 1950_1_recto and 1950_1_verso as two paintings. Its sheet knows better."""
        if item.spare_id or not known.record:
            return ()
        views = [
            other
            for other in self._having_its_picture(item)
            if other is not known and other.record and other.work not in self._claimed
            if is_named_after_file(other) and self._may_be(item, other)
        ]
        self._claimed.update(other.work for other in views)
        return tuple(views)

    def _may_be(self, item: Item, known: Known) -> bool:
        own = [memo for memo in known.memos.values() if memo.source == self._source]
        if any(self._is_listed(memo.id) for memo in own) or self._is_listed(known.id):
            return False
        key, our_key = (
            each.get(self._listing.key) for each in (item.values, own[0].values if own else {})
        )
        if key and our_key and key != our_key:
            return False
        shared = self._fingerprints(item) & known.fingerprints()
        # A picture that several paintings have is a stand-in, and proves nothing.
        same_picture = any(len(self._memory.by_fingerprint[each]) == 1 for each in shared)
        by_file = is_named_after_file(known)
        our_title = own[0].values.get("title", "") if own and not by_file else names_of(known)[0]
        same_title = not titles_differ(str(item.values.get("title", "")), str(our_title))
        if own:
            return bool(key and our_key) + same_picture + same_title >= 2
        if not (same_title and (item.spare_id or by_file)):
            return False
        return same_picture or (not shared and self._is_same_work(item, known))

    def _is_listed(self, painting_id: str) -> bool:
        listing = self._listing
        return any(
            painting_id in ids for ids in (listing.items, listing.failed_ids, listing.filtered_ids)
        )

    @cached_property
    def _unlisted_by_key(self) -> Mapping[str, Known]:
        found = defaultdict(list)
        for painting_id, (known, link) in self._own.items():
            key = known.memos[link].values.get(self._listing.key)
            if key and not self._is_listed(painting_id):
                found[str(key)].append(known)
        return {key: some[0] for key, some in found.items() if len(some) == 1}

    @cached_property
    def _named_after_file(self) -> Mapping[str, Known]:
        """By the row's id that its file bears, as 1950_1.jpg bears 1950.1."""
        files = {
            PurePosixPath(f"{known.id}.jpg"): known.id
            for known in self._memory.works.values()
            if not self._is_listed(known.id) and is_named_after_file(known)
        }
        matched = match_by_id(files, self._listing.items) if files else {}
        return {each: self._memory.by_id[files[some[0]]] for each, some in matched.items()}


def _file_stems(known: Known) -> list[str]:
    return [as_path(place).stem for memo in known.memos.values() for place in memo.pictures]


def is_named_after_file(known: Known) -> bool:
    """Whether it has its id from a file, and no sheet has confirmed that."""
    memos = known.memos.values()
    by_file = all({*memo.values.values()} <= {*map(title_of, _file_stems(known))} for memo in memos)
    return (
        by_file
        and any(memo.id == known.id for memo in memos)
        and (known.id.rpartition("/")[2] in _file_stems(known))
    )


def names_of(known: Known) -> tuple[str, str]:
    """Its title and artist. A title that was made from a file name says nothing."""
    said = vars(known.record.fields) if known.record else [*known.memos.values()][-1].values
    title = str(said.get("title", ""))
    return "" if title in map(title_of, _file_stems(known)) else title, str(said.get("artist", ""))
