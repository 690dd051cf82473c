"""Taking a change back. What a later change has touched stays as it is, and is reported."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python
from sqlalchemy import Row, func, select, update

from artglance_server import limits
from artglance_server.errors import ConflictError, InvalidError
from artglance_server.fields import check_fields
from artglance_server.form_words import form_words
from artglance_server.store.journal import CARD, ID, Edits, Path, extend, leaves, put, read_edits
from artglance_server.store.links import read_memos, with_value
from artglance_server.store.records import Record, read_works
from artglance_server.store.schema import deleted, history, steps
from artglance_server.store.writer import Writer


@dataclass(frozen=True)
class Kept:
    """Something that an undo left as it was."""

    painting: str
    field: str
    message: str


class _Later(NamedTuple):
    """A later change that touched a value, and that has not been undone there."""

    root: int
    change: int
    author: str


@dataclass
class _Plan:
    """What is to be taken back of one work."""

    work: str
    name: str
    record: Record | None
    edits: Edits
    partners: set[str] = field(default_factory=set)
    """The merges that it took part in, each by the work that was deleted."""
    kept: list[Kept] = field(default_factory=list)
    obstacle: bool = False
    """Something stands in the way that the curator can remove."""

    @property
    def pending(self) -> bool:
        """Not so for a work that came and went within the change, or for the importer's notes."""
        visible = self.edits.keys() - self.under("links").keys()
        return bool(visible and (self.record or ID in self.edits))

    @property
    def leaving(self) -> bool:
        return ID in self.edits and self.edits[ID].before is None

    @property
    def wanted_id(self) -> str | None:
        return self.edits[ID].before if ID in self.edits else None

    def under(self, *kinds: str) -> Edits:
        return {path: edit for path, edit in self.edits.items() if path[0] in kinds}

    def keep(self, paths: Edits, what: str, why: str) -> None:
        self.edits = {path: edit for path, edit in self.edits.items() if path not in paths}
        self.kept.append(Kept(self.name, what, f"{self.name}: {why}."))


def undo(writer: Writer, change: Row[Any]) -> list[Kept]:
    connection = writer.connection
    all_edits = read_edits(connection, steps.c.change == change.id)
    records, later = read_works(connection, list(all_edits)), _standing(writer, change)
    its_works = deleted.c.work.in_(select(steps.c.work).where(steps.c.change == change.id))
    last_ids: dict[str, str] = dict(
        connection.execute(select(*deleted.c["work", "id"]).where(its_works)).all()
    )
    plans = []
    for work, edits in all_edits.items():
        record, touched = records.get(work), later[work]
        # An earlier, partial undo may have dealt with some of it.
        done = {path for path, by in touched.items() if by.root == change.root}
        left = {path: edit for path, edit in edits.items() if path not in done}
        plan = _Plan(work, record.id if record else last_ids[work], record, left)
        plan.partners = {path[1] for path in plan.under("merged")}
        if left:
            _judge(plan, {path: by for path, by in touched.items() if path not in done})
        plans.append(plan)
    while _hold_back_taken_ids(writer, plans) | _hold_back_half_merges(plans):
        pass

    kept = [each for plan in plans for each in plan.kept]
    plans_left = [plan for plan in plans if plan.pending]
    if plans_left:
        _apply(writer, plans_left)
        _mark_undone(writer, change)
    elif obstacles := [plan.kept[-1].message for plan in plans if plan.obstacle]:
        raise ConflictError(f"Nothing was undone. {' '.join(obstacles[:3])}")
    elif not kept:
        raise ConflictError(f"Change {change.id} has been undone already, or left nothing to undo.")
    return kept


def _standing(writer: Writer, change: Row[Any]) -> defaultdict[str, dict[Path, _Later]]:
    """For each of the change's works, who last touched each value since."""
    own = (
        select(steps.c.work, func.min(steps.c.revision).label("revision"))
        .where(steps.c.change == change.id)
        .group_by(steps.c.work)
        .subquery()
    )
    since = (
        select(steps.c.work, steps.c.edits, history.c.root, history.c.id, history.c.author)
        .join(own, (own.c.work == steps.c.work) & (steps.c.revision > own.c.revision))
        .join(history, history.c.id == steps.c.change)
        .where(steps.c.change != change.id)
        .order_by(steps.c.revision)
    )
    net: defaultdict[tuple[str, _Later], Edits] = defaultdict(dict)
    for work, edits, *about in writer.connection.execute(since):
        for path, before, after in edits:
            extend(net[work, _Later(*about)], tuple(path), before, after)
    stacks: defaultdict[tuple[str, Path], list[_Later]] = defaultdict(list)
    for (work, by), edits in net.items():
        for path in edits:
            stack = stacks[work, path]
            if stack and stack[-1].root == by.root:  # a change and its undo cancel out
                stack.pop()
            else:
                stack.append(by)
    standing: defaultdict[str, dict[Path, _Later]] = defaultdict(dict)
    # The importer's notes count only while what they were made for does.
    in_force = {
        (key[0], by) for key, stack in stacks.items() for by in stack if key[1][0] != "links"
    }
    for (work, path), stack in stacks.items():
        for by in stack:
            if (work, by) in in_force:
                standing[work][path] = by
    return standing


def _again(by: _Later | None) -> str:
    return f"changed later by {by.author} (change {by.change})" if by else "changed later"


def _judge(plan: _Plan, later: dict[Path, _Later]) -> None:
    """Leave out of the plan whatever would overwrite later work."""
    record, returning = plan.record, ID in plan.edits and plan.edits[ID].after is None
    if returning:
        if record or ID in later:
            plan.keep(plan.edits, "id", f"it stays as it is, since it was {_again(later.get(ID))}")
        return
    if record is None:
        if ID in later or ID in plan.edits:
            plan.obstacle = not plan.leaving
            plan.keep(plan.edits, "id", "it was deleted since, and stays so until it is restored")
        return
    if plan.leaving and (visible := [by for path, by in later.items() if path[0] != "links"]):
        plan.keep(plan.edits, "id", f"it stays, since it was {_again(visible[-1])}")
        return
    if ID in plan.edits and ID in later:
        plan.keep(plan.under("id"), "id", f"its id stays, since it was {_again(later[ID])}")
    _judge_fields(plan, record, later)
    _judge_references(plan, record, later)
    for path in plan.under("links"):
        if any(path[: len(other)] == other[: len(path)] for other in later):
            del plan.edits[path]


def _judge_fields(plan: _Plan, record: Record, later: dict[Path, _Later]) -> None:
    if not plan.under("fields"):
        return
    now = dict(leaves(to_jsonable_python(record.stored), ("fields",)))
    for path, edit in plan.under("fields").items():
        if path in later or now.get(path) != edit.after:
            why = f"{form_words(path[1:])} stays, since it was {_again(later.get(path))}"
            plan.keep({path: edit}, ".".join(path[1:]), why)
    try:
        check_fields(_earlier_fields(record, plan.under("fields")))
    except InvalidError as error:  # such as a first day that is now after the last
        for path, edit in plan.under("fields").items():
            with suppress(InvalidError):
                check_fields(_earlier_fields(record, {path: edit}))
                continue
            fault = error.details["fields"][0]
            why = f"{form_words(path[1:])} stays, or else {form_words(fault['field'].split('.'))}"
            plan.keep({path: edit}, ".".join(path[1:]), f"{why} would be wrong")


def _earlier_fields(record: Record, edits: Edits) -> dict[str, Any]:
    values: dict[str, Any] = to_jsonable_python(record.stored)
    for path, edit in edits.items():
        if len(path) == 2:
            values[path[1]] = edit.before
        else:
            put(values, path[1:], edit.before)
    return values


def _judge_references(plan: _Plan, record: Record, later: dict[Path, _Later]) -> None:
    """They go back together or not at all, since one often took another's place."""
    moves, now = plan.under("references"), {each.key: each.position for each in record.references}
    keys = _earlier_keys(record, moves)
    covers = keys or [""]
    least = int(CARD not in plan.edits or plan.edits[CARD].before != "")  # 0 if it had no picture
    cover_fits = plan.leaving or (CARD in plan.edits and plan.edits[CARD].before in covers)
    by = next((later[path] for path in moves if path in later), None)
    if record.cover_reference not in covers:
        by = by or later.get(CARD)
    if by or any(now.get(key) != edit.after for (_, key), edit in moves.items()):
        why = f"its pictures stay, since they were {_again(by)}"
        plan.keep(plan.under("references", "card"), "references", why)
    elif moves and not plan.leaving and not least <= len(keys) <= limits.REFERENCES:
        why = f"its pictures stay, since it must have 1 to {limits.REFERENCES}"
        plan.keep(plan.under("references", "card"), "references", why)
    elif CARD in plan.edits and (CARD in later or not cover_fits):
        why = f"the card's picture stays, since it was {_again(later.get(CARD))}"
        plan.keep(plan.under("card"), "card", why)


def _earlier_keys(record: Record, moves: Edits) -> list[str]:
    staying = [each.key for each in record.references if ("references", each.key) not in moves]
    return staying + [key for (_, key), edit in moves.items() if edit.before is not None]


def _hold_back_taken_ids(writer: Writer, plans: list[_Plan]) -> bool:
    moving = {plan.work for plan in plans if ID in plan.edits}
    held = False
    for plan in plans:
        if plan.wanted_id and (holder := writer.work_of(plan.wanted_id)) and holder not in moving:
            why = f"another painting has the id {plan.wanted_id!r} now. Rename that one first"
            plan.keep(plan.under("id") if plan.record else plan.edits, "id", why)
            held = plan.obstacle = True
    return held


def _hold_back_half_merges(plans: list[_Plan]) -> bool:
    """Or a picture would be on both paintings, on neither, or on one without its flags."""
    stuck = {
        merge
        for plan in plans
        if any(each.field in ("id", "references") for each in plan.kept)
        for merge in plan.partners
    }
    held = [plan for plan in plans if plan.edits and plan.partners & stuck]
    for plan in held:
        plan.keep(plan.edits, "id", "a merge is undone whole. Undo the later changes first")
        plan.obstacle = True
    return bool(held)


def _apply(writer: Writer, plans: list[_Plan]) -> None:
    wanted = {plan.wanted_id for plan in plans}
    # Redoing a merge: the target is the work that gets the source's counts back.
    targets = {
        path[1]: plan.work
        for plan in plans
        for path, edit in plan.under("merged").items()
        if edit.before is not None and path[1] != plan.work
    }
    for plan in plans:  # first free the ids that others need
        if plan.record and plan.leaving:
            writer.remove_record(_revert(writer, plan, plan.record), targets.get(plan.work))
        elif plan.record and plan.wanted_id and plan.record.id in wanted:
            writer.remove_record(plan.record)
            plan.record = None
    staying = [(plan, _with_earlier_id(writer, plan)) for plan in plans if not plan.leaving]
    for plan, record in staying:
        _revert(writer, plan, record, reread=False)


def _with_earlier_id(writer: Writer, plan: _Plan) -> Record:
    if plan.record is None:
        return writer.restore(plan.work, plan.edits[ID].before)
    return writer.rename(plan.name, plan.wanted_id) if plan.wanted_id else plan.record


def _revert(writer: Writer, plan: _Plan, record: Record, *, reread: bool = True) -> Record:
    """All but the id."""
    if edits := plan.under("fields"):
        writer.store_fields(record, check_fields(_earlier_fields(record, edits)))
    moves = plan.under("references")
    for (_, key), edit in moves.items():
        writer.move_reference(record, key, edit.after, edit.before)
    keys = _earlier_keys(record, moves)
    cover = plan.edits[CARD].before if CARD in plan.edits else record.cover_reference
    writer.set_cover(record, cover if cover in keys or not keys else keys[0])
    for (_, merged), edit in plan.under("merged").items():
        writer.move_counts(plan.work, merged, edit.after, edit.before)
    if edits := plan.under("links"):
        memos = read_memos(writer.connection, plan.work)
        for (_, name, *path), edit in reversed(edits.items()):
            memos[name] = with_value(memos.get(name), tuple(path), edit.before)
        for name in {path[1] for path in edits}:
            writer.set_memo(plan.work, name, memos[name])
    changed = plan.under("fields", "references", "card")
    return writer.require(record.id) if reread and changed else record


def _mark_undone(writer: Writer, change: Row[Any]) -> None:
    """Down a chain of undos, changes are in turn undone and in force again."""
    undone, change_id = True, change.id
    while change_id is not None:
        mark = update(history).where(history.c.id == change_id).returning(history.c.undoes)
        undone_by = writer.journal.change_id if undone else None
        change_id, undone = writer.connection.scalar(mark, {"undone_by": undone_by}), not undone
