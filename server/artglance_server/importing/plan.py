"""Plan: work out all that a source asks for, painting by painting. Nothing is written."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from artglance.painting import TRANSLATABLE
from artglance_server.errors import InvalidError
from artglance_server.fields import check_fields
from artglance_server.importing.identify import Identity
from artglance_server.importing.images.load import Found, Seen
from artglance_server.importing.listing import (
    DAYS,
    FLAGS,
    OPTIONAL_FLAGS,
    Item,
    Listing,
    Values,
    blank,
    flatten,
    nest,
)
from artglance_server.importing.memory import ImportedImage, Memo, Memory
from artglance_server.limits import REFERENCES
from artglance_server.store import Record

WITHDRAWALS = (*FLAGS, *DAYS)
"""The fields that keep a painting, or its picture, from visitors."""


@dataclass
class Step:
    """What a source asks for one painting."""

    item: Item
    identity: Identity
    before: Values
    """The painting's fields now. A new one has none."""
    last: Memo | None
    """What this source said of it last time."""
    memo: Memo
    """What to remember once the step is taken."""
    values: Values = field(default_factory=dict)
    """The fields that would change."""
    contested: list[str] = field(default_factory=list)
    """Those of them whose present value is not this source's to replace."""
    added: dict[str, Found] = field(default_factory=dict)
    """New images, by location."""
    removed: list[str] = field(default_factory=list)
    """The keys of references that would go."""

    @property
    def record(self) -> Record | None:
        return self.identity.known.record if self.identity.known else None

    @property
    def renames(self) -> bool:
        return self.record is not None and self.record.id != self.identity.id

    @property
    def is_hiding(self) -> bool:
        """It hides a painting that the source no longer lists."""
        return self.memo.missing and "hidden" in self.values

    def __bool__(self) -> bool:
        known = self.identity.known
        changes = self.values or self.added or self.removed or self.identity.views
        return bool(changes or not (known and known.record) or known.id != self.identity.id)

    def other_memos(self) -> list[Memo]:
        known = [self.identity.known, *self.identity.views] if self.identity.known else []
        return [memo for each in known for memo in each.memos.values() if memo is not self.last]

    def keep_field(self, name: str) -> None:
        """Leave a field as it is, and remember nothing new of it."""
        del self.values[name]
        self.memo.values.pop(name, None)
        if self.last and name in self.last.values:
            self.memo.values[name] = self.last.values[name]
        if name == "hidden" and self.last:
            self.memo.missing, self.memo.off_view = self.last.missing, self.last.off_view

    def keep_pictures(self) -> None:
        self.added, self.removed = {}, []
        self.memo.pictures = self.last.pictures if self.last else {}


def plan_step(item: Item, identity: Identity, source: str, memory: Memory, seen: Seen) -> Step:
    """Raises InvalidError if the painting could not be stored so."""
    known = identity.known
    record = known.record if known else None
    last = known.memos.get(identity.link) if known and record else None
    since = last.since if last else memory.head.revision if memory.head else 0
    memo = Memo(source, item.id, since=since)
    step = Step(item, identity, flatten(record.fields) if record else {}, last, memo)
    if len(item.pictures) > REFERENCES:
        raise InvalidError(f"it has over {REFERENCES} images. Leave some out with --exclude.")
    if last and _is_as_before(step, last):
        memo.values, memo.stated = last.values, last.stated
    else:
        _plan_fields(step, _statement(step))
    plan_pictures(step, seen)
    return step


def _is_as_before(step: Step, last: Memo) -> bool:
    """On most nights, for most rows: the source repeats itself, and the catalogue agrees."""
    said, ours = step.item.values, step.before
    return (
        {name: value for name, value in said.items() if value} == last.values
        and last.values.items() <= ours.items()
        and not any(map(ours.get, said.keys() - last.values.keys()))
        and all(said[name] == ours[name] for name in OPTIONAL_FLAGS if name in said)
        and not (last.missing or last.off_view or step.item.off_view)
    )


def _statement(step: Step) -> Values:
    """All that the source says of the fields, spelled as the store would hold it."""
    item, last, ours = step.item, step.last, step.before
    said = item.values
    if any(ours.get(name, "") != value for name, value in said.items()):
        stored = flatten(check_fields(nest(said)))
        said = {name: stored.get(name, "") for name in said}
    said = said.copy() if step.record else item.defaults | said
    if item.whole and last:
        said = {name: blank(name) for name in last.stated} | said
    # With only title_en and title_it, the first also stands in for a title that it does not have.
    for key in [key for key in said if "@" in key] if item.exported is None else ():
        name, earlier = key.partition("@")[0], last.values.get(key) if last else ""
        if name in TRANSLATABLE and ours.get(name, "") in ("", earlier):
            said.setdefault(name, said[key])
    if item.off_view:
        step.memo.off_view = not said.get("hidden")
        said["hidden"] = True
    elif last and last.off_view and item.off_view is None:
        step.memo.off_view = not said.get("hidden") and "hidden" not in said
    elif last and (last.missing or last.off_view):
        said.setdefault("hidden", False)
    return said


def _plan_fields(step: Step, said: Values) -> None:
    """Compare three ways: what the source said, what it says, and what the catalogue holds."""
    item, last, ours = step.item, step.last, step.before
    base = last.values if last else {}
    remembered = base.copy()
    for name, new in said.items():
        empty = blank(name)
        held, old = ours.get(name, empty), base.get(name, empty)
        if held != new:
            if not _ask_for(step, name, new, held, old):
                continue
        elif new == old or (name in WITHDRAWALS and new):
            continue  # to agree with someone's withdrawal is not to take it over
        if new == empty:
            remembered.pop(name, None)
        else:
            remembered[name] = new
    step.memo.values = remembered
    given = sorted(name for name, value in said.items() if value) if item.whole else []
    step.memo.stated = given if item.whole or not last else last.stated


def _ask_for(step: Step, name: str, new: str | bool, held: str | bool, old: str | bool) -> bool:
    """Put a value that differs from the catalogue's into the step, unless there is no call to."""
    others = [memo.values[name] for memo in step.other_memos() if name in memo.values]
    if step.item.stale is not None:
        contested = name in step.item.stale
    elif not step.record or (held == old and (step.last or not others)):
        contested = False
    elif held in others and step.last and new == old:
        return False  # another source has had a later word
    elif held in others:
        contested = name in WITHDRAWALS
    elif new == old == "" and not any(others):
        return False  # a curator has filled in what the source never knew
    else:
        contested = True
    step.values[name] = new
    step.contested += [name] if contested else []
    return True


def plan_pictures(step: Step, seen: Seen, *, overwrite: bool = False) -> None:
    """With `overwrite`, an image that a curator has cropped or removed comes back."""
    item, record = step.item, step.record
    old = step.last.pictures if step.last else {}
    found = {each.location: seen[each.location] for each in item.pictures if each.location in seen}
    step.added, step.removed = {}, []
    if not overwrite and {at: each and each.image for at, each in found.items()} == old:
        step.memo.pictures = old
        return
    held = {each.key: each.fingerprint for each in record.references} if record else {}
    imported = (
        [each for memo in step.other_memos() for each in memo.pictures.values()] if record else []
    )
    keys = dict.fromkeys(held.values(), "") | {
        each.fingerprint: each.key
        for each in (*imported, *old.values())
        if not overwrite or each.key in held
    }
    # A blank cell or an unreadable file is no reason to drop what was imported before.
    whole = found and len(found) == len(item.pictures) and all(found.values()) and not item.partial
    new: dict[str, ImportedImage] = {} if whole else old.copy()
    for location, each in found.items():
        if each:
            if each.image.fingerprint not in keys:
                keys[each.image.fingerprint] = ""
                step.added[location] = each
            new[location] = replace(each.image, key=keys[each.image.fingerprint])
    stale = {each.key for each in old.values()} - {each.key for each in new.values()}
    step.removed = [key for key in held if key in stale]
    if held and not step.added and len(step.removed) == len(held):
        step.removed, new = [], old | new  # a curator has removed those that are still listed
    step.memo.pictures = new


def plan_hiding(source: str, listing: Listing, memory: Memory, steps: list[Step]) -> Iterator[Step]:
    """Hide the source's paintings that it no longer lists."""
    own = memory.listed.get(source, {})
    listed = {step.identity.known.work for step in steps if step.identity.known}
    listed |= {own[each][0].work for each in own.keys() & (listing.failed_ids | {*listing.items})}
    for known, link in own.values():
        last, record = known.memos[link], known.record
        if known.work in listed or not record or record.fields.hidden or last.missing:
            continue
        if any(memo.since > last.since and memo.pictures for memo in known.memos.values()):
            continue  # it has moved to another source
        listed.add(known.work)
        memo = replace(last, values=last.values | {"hidden": True}, missing=True)
        item, identity = Item(last.id, "no longer listed"), Identity(known.id, known, link)
        yield Step(item, identity, flatten(record.fields), last, memo, {"hidden": True})
