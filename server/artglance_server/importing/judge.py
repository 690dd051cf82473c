"""Judge: take out of a plan whatever looks wrong, for a curator to accept or dismiss.

Each rule is a function that yields its doubts about one step. `RULES` lists them.
"""

import datetime
import hashlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from artglance.painting import is_on_view
from artglance_server.importing.identify import names_of
from artglance_server.importing.images.compare import shows_same_work
from artglance_server.importing.listing import FLAGS, Listing, Values, blank, brief, flatten
from artglance_server.importing.mapping.names import artists_differ, titles_differ
from artglance_server.importing.memory import Known, Memory
from artglance_server.importing.plan import WITHDRAWALS, Step
from artglance_server.store.imports import ACCEPTED, Hold

LARGE_SHARE = 0.2  # of a source's paintings; a rehang changes fewer, a broken export more
LARGE_COUNT = 3

ROW, PICTURES = "the row", "the pictures"
CONFLICTS = ("conflict", "removed")
"""The kinds of doubt that --overwrite settles."""


@dataclass(frozen=True)
class Doubt:
    kind: str
    part: str
    """What is held back: ROW, PICTURES or a field."""
    asked: object
    """What the source asks for. When that changes, it is a new doubt."""
    reason: str


@dataclass
class Judge:
    source: str
    key: str
    """The extra field that holds the source's own number for an object."""
    memory: Memory
    earlier: Mapping[str, Hold]
    """This source's holds from earlier imports."""
    overwrite: bool = False
    accepted: Collection[str] = ()
    """Holds that are to go ahead after all, by their own ids or their rows'."""
    held: list[tuple[str, Step, Doubt]] = field(default_factory=list)

    def hold_id(self, name: str, doubt: Doubt) -> str:
        about = repr((self.source, name, doubt.kind, doubt.asked))
        return hashlib.sha256(about.encode()).hexdigest()[:20]

    def passes(self, step: Step, rules: Sequence["Rule"]) -> bool:
        """Hold back what the rules doubt. Returns whether any of the step is left."""
        for rule in rules if step else ():
            for doubt in list(rule(step, self)):
                hold_id = self.hold_id(step.item.id, doubt)
                overruled = self.overwrite and doubt.kind in CONFLICTS
                if overruled or hold_id in self.accepted or step.item.id in self.accepted:
                    continue
                self.held.append((hold_id, step, doubt))
                if doubt.part == ROW:
                    return False
                if doubt.part == PICTURES:
                    step.keep_pictures()
                else:
                    step.keep_field(doubt.part)
        return True


def removed_by_a_curator(step: Step, judge: Judge) -> Iterator[Doubt]:
    if not step.record and (step.identity.known or step.item.stale):
        work = step.identity.known.work if step.identity.known else None
        yield Doubt("removed", ROW, work, "it was removed, and stays so.")


def id_of_another_painting(step: Step, judge: Judge) -> Iterator[Doubt]:
    if rival := step.identity.rival:
        title, ours = step.item.values.get("title", ""), names_of(rival)[0]
        reason = "it is not plainly the painting that has that id."
        if title and ours:
            reason = f"it is {brief(title)}, but the painting with that id is {brief(ours)}."
        yield Doubt("other_work", ROW, (rival.work, title), reason)


def id_passed_to_another_object(step: Step, judge: Judge) -> Iterator[Doubt]:
    if step.last and (old := step.last.values.get(judge.key)):
        new = step.item.values.get(judge.key)
        if new and new != old and (other := _describes_another(step)):
            yield Doubt("replaced", ROW, new, f"{other}, with another number in the source.")


def twin_of_the_same_object(step: Step, judge: Judge) -> Iterator[Doubt]:
    """Its number was corrected, but the old one is in use again, so it is no plain rename."""
    key = step.item.values.get(judge.key)
    for twin in step.identity.twins if key else ():
        own = (memo for memo in twin.memos.values() if memo.source == judge.source)
        if any(memo.values.get(judge.key) == key for memo in own):
            reason = f"it is the object that has the id {twin.id!r} here. Rename that painting."
            yield Doubt("twin", ROW, twin.work, reason)


def id_of_another_row(step: Step, judge: Judge) -> Iterator[Doubt]:
    if step.item.shares_id_with and not step.record:
        title = step.item.values.get("title", "")
        reason = f"{brief(title)} has the id of {step.item.shares_id_with}, which is another work."
        yield Doubt("shared_id", ROW, title, reason)


def twin_of_a_withdrawn_painting(step: Step, judge: Judge) -> Iterator[Doubt]:
    def would_expose(twin: Known) -> bool:
        ours: Values = flatten(twin.record.fields) if twin.record else {"hidden": True}
        forbidden = ours.get("picture_forbidden") and not step.values.get("picture_forbidden")
        return is_shown(step.values) and bool(forbidden or not is_shown(ours))

    twins = step.identity.twins
    if twins and all(map(would_expose, twins)):
        reason = f"it has the picture of {twins[0].id!r}, which is kept from visitors."
        yield Doubt("twin", ROW, twins[0].work, reason)


def someone_elses_value(step: Step, judge: Judge) -> Iterator[Doubt]:
    for name, new in step.values.items():
        if name in step.contested or _only_looks_imported(step, name, judge):
            held = step.before.get(name, blank(name))
            reason = f"{name} is {brief(held)}; the source says {brief(new)}."
            yield Doubt("conflict", name, (name, new), reason)


def guessed_value(step: Step, judge: Judge) -> Iterator[Doubt]:
    for name in step.values.keys() & step.item.guessed:
        value = step.values[name]
        reason = f"it is unclear whom a role, prefix or suffix goes with; it may be {value!r}."
        yield Doubt("guess", name if step.record else ROW, (name, value), reason)


def picture_of_another_work(step: Step, judge: Judge) -> Iterator[Doubt]:
    """A further view may look like anything. A replacement must show the same painting."""
    store, record = judge.memory.store, step.record
    if not (store and record and (doubt := _picture_doubt(step))):
        return
    pictures = (step.added[location] for location in _replacements(step))
    judged_before = judge.hold_id(step.item.id, doubt) in judge.earlier
    if judged_before or not all(shows_same_work(store, record, each) for each in pictures):
        yield doubt


Rule = Callable[[Step, Judge], Iterator[Doubt]]
RULES: tuple[Rule, ...] = (
    removed_by_a_curator,
    id_of_another_painting,
    id_of_another_row,
    id_passed_to_another_object,
    twin_of_the_same_object,
    twin_of_a_withdrawn_painting,
    someone_elses_value,
    guessed_value,
)
SLOW_RULES: tuple[Rule, ...] = (picture_of_another_work,)
"""They run only once the source as a whole has passed."""


def _only_looks_imported(step: Step, name: str, judge: Judge) -> bool:
    """A curator may set the value that a source once gave, as by hiding a work a second time."""
    held, own = step.before.get(name), step.last.values.get(name) if step.last else None
    if not (step.record and held) or step.item.stale is not None:
        return False
    in_doubt = name in WITHDRAWALS or held != own
    return in_doubt and judge.memory.set_by_curator(step.record.work, name)


def _describes_another(step: Step) -> str:
    """How the row's title or artist contradicts what this source said before, if it does."""
    for name, differ in (("title", titles_differ), ("artist", artists_differ)):
        old = str(step.last.values.get(name, "")) if step.last else ""
        if differ(new := str(step.item.values.get(name, "")), old):
            return f"its {name} was {brief(old)} and is now {brief(new)}"
    return ""


def _replacements(step: Step) -> list[str]:
    """The new images that take an old one's place, or that come from a source new to the work."""
    listed = [picture.location for picture in step.item.pictures]
    if step.last is None:
        has_picture = step.record and step.record.references and step.item.stale is None
        return [at for at in listed[:1] if has_picture and at in step.added]
    old, new = step.last.pictures, step.memo.pictures
    staying = {new[at].fingerprint for at in listed if at in new}
    gone = {each.fingerprint for at, each in old.items() if at not in listed} - staying
    moved = [at for at in step.added if at not in old]
    return [at for at in step.added if at in old] + moved[: len(gone)]


def _picture_doubt(step: Step) -> Doubt | None:
    if not (step.added and (locations := _replacements(step))):
        return None
    asked = [step.added[at].image.fingerprint for at in locations]
    if other := _describes_another(step):
        return Doubt("replaced", ROW, asked, f"{other}, with a picture of something else.")
    return Doubt("picture", PICTURES, asked, "its new picture does not seem to show the same work.")


def is_shown(values: Values) -> bool:
    first, last = (str(values.get(name, "")) for name in ("show_from", "show_until"))
    return not values.get("hidden") and is_on_view(first, last, datetime.date.today().isoformat())


def broken_source(steps: list[Step], listing: Listing, judge: Judge) -> Doubt | None:
    """The doubt that stops a whole import, unless a curator has accepted just this change."""
    harms = [(step, harm) for step in steps if step and (harm := _harm(step, judge))]
    if not harms:
        return None
    memory, missing = judge.memory, [step for step in steps if step.is_hiding]
    own = [known for known, _ in memory.listed.get(judge.source, {}).values() if known.record]
    # A source with no paintings yet is measured against those whose paintings it changes.
    owners = {memo.source for step, _ in harms for memo in step.other_memos()}
    total = len(own) or max([len(steps), *(len(memory.listed[name]) for name in owners)])
    shown = sum(not known.record.fields.hidden for known in own if known.record)
    hiding = f"--hide-missing would hide {len(missing):,} of {shown:,} paintings"
    if missing and not listing.complete:
        reason = f"{hiding}, and part of the source could not be read."
    elif len(missing) > LARGE_SHARE * shown and (len(missing) > 1 or shown < LARGE_COUNT):
        reason = f"{hiding}. So many suggests a truncated export or an unmounted share."
    elif len(harms) >= LARGE_COUNT and len(harms) > LARGE_SHARE * total:
        kinds = " or ".join(sorted({harm for _, harm in harms}))
        reason = (
            f"{len(harms):,} of {total:,} paintings would {kinds}, which suggests a broken source."
        )
    else:
        return None
    asked = sorted(
        (step.item.id, repr(step.values), [each.image.fingerprint for each in step.added.values()])
        for step, _ in harms
    )
    doubt = Doubt("stopped", ROW, asked, f"{reason} The first is {harms[0][0].item.id!r}.")
    earlier = judge.earlier.get(judge.hold_id("", doubt))
    return None if earlier and earlier.state == ACCEPTED else doubt


def _harm(step: Step, judge: Judge) -> str:
    """What a step would do that a broken source does to many paintings at once."""
    if not step.record:
        return ""
    doubt = _picture_doubt(step)
    waits_already = doubt is not None and judge.hold_id(step.item.id, doubt) in judge.earlier
    if doubt and waits_already and doubt.part == ROW:
        return ""
    after = step.before | step.values
    if any(name in step.values for name in FLAGS) or is_shown(after) != is_shown(step.before):
        return "be hidden or shown"
    if "" in step.values.values():
        return "lose a field"
    return "change picture" if (doubt or step.removed) and not waits_already else ""
