"""What an import tells its operator."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from artglance_server.importing.judge import CONFLICTS
from artglance_server.importing.listing import EXTRA, Listing, Remark, brief
from artglance_server.importing.plan import Step
from artglance_server.importing.run import Run
from artglance_server.store.imports import OPEN

HELD = "Held back"
SHORT_LIST = 20
FEW_FOLDERS = 3
SAMPLES = 3


@dataclass(frozen=True)
class Column:
    field: str
    heading: str
    samples: list[str]


def columns_of(listing: Listing) -> list[Column]:
    """Each field that was read, with a few of its values as visitors would see them."""
    columns = []
    for name, heading in listing.mapping.items():
        found: dict[str, None] = {}
        for item in listing.items.values():
            if name == "id":
                found[item.id] = None
            elif name == "image":
                found |= {os.path.basename(each.location): None for each in item.pictures[:1]}  # noqa: PTH119
            elif name == "on_view":
                found[brief(not item.values.get("hidden"))] = None
            elif (value := item.values.get(name, "")) != "":
                found[brief(value) if isinstance(value, bool) else value] = None
            if len(found) >= SAMPLES:
                break
        columns.append(Column(name, heading, list(found)))
    return columns


def mapping_lines(listing: Listing) -> Iterator[str]:
    public = Listing(
        listing.items, {n: h for n, h in listing.mapping.items() if not n.startswith(EXTRA)}
    )
    if columns := columns_of(public):
        yield "What visitors will see, and where it comes from (--column FIELD=HEADING changes it):"
        width = max(len(each.field) for each in columns)
        for each in columns:
            samples = ", ".join(map(brief, each.samples))
            yield f"  {each.field:{width}} <- {each.heading}{': ' if samples else ''}{samples}"
    if extra := [name.removeprefix(EXTRA) for name in listing.mapping if name.startswith(EXTRA)]:
        yield f"Private extra fields: {', '.join(extra)}"


def sections_of(run: Run, *, everything: bool = False) -> dict[str, list[str]]:
    """The lists of a summary, by their titles. Some may be empty."""
    planned, remarks = run.choices.dry_run or run.stopped, run.listing.remarks
    added, changed, hidden = _split(run)
    news = [each for each in run.judge.held if everything or each[0] not in run.judge.earlier]
    return {
        "To add" if planned else "Added": [*map(_describe, added)] if planned or everything else [],
        "To change" if planned else "Changed": [*map(_describe, changed)],
        "To hide" if planned else "Hidden, as the source no longer lists them": [
            step.identity.id for step in hidden
        ],
        Remark.NOTE.value: [*_unnamed(run.listing, added), *remarks[Remark.NOTE]],
        Remark.UNUSED_FILE.value: remarks[Remark.UNUSED_FILE],
        Remark.NO_IMAGE.value: remarks[Remark.NO_IMAGE],
        HELD: [f"{step.item.label}: {doubt.reason}" for _, step, doubt in news],
        Remark.FAILURE.value: remarks[Remark.FAILURE] if everything else _failures(run.listing),
    }


def summary_lines(run: Run, *, everything: bool) -> Iterator[str]:
    """A dry run lists all its changes. Other lists are cut short, unless `everything` is asked."""
    for title, lines in sections_of(run, everything=everything).items():
        whole = everything or (run.choices.dry_run and title.startswith("To "))
        if lines:
            yield f"{title}:"
            yield from (f"  {line}" for line in (lines if whole else lines[:SHORT_LIST]))
        if len(lines) > SHORT_LIST and not whole:
            yield f"  and {len(lines) - SHORT_LIST:,} more (--verbose lists them)"
        if lines and title == HELD:
            yield "  Accept or dismiss each on the admin page, or accept a row with --accept ID."
    if run.change.id:
        yield f"`artglance undo {run.change.id}` takes this import back."
    if not run.stopped:
        yield ("Dry run, nothing was written. Would be: " if run.choices.dry_run else "") + tally(
            run
        )


def tally(run: Run) -> str:
    remarks, earlier = run.listing.remarks, run.judge.earlier
    added, changed, hidden = _split(run)
    unchanged = len(run.steps) - len(added) - len(changed) - len(hidden)
    kinds = [doubt.kind for hold_id, _, doubt in run.judge.held if hold_id not in earlier]
    conflicts = sum(kind in CONFLICTS for kind in kinds)
    waiting = sum(each[0] in earlier and earlier[each[0]].state == OPEN for each in run.judge.held)
    counts = [f"{len(added):,} added", f"{len(changed):,} changed", f"{unchanged:,} unchanged"]
    for count, what in (
        (len(hidden), "hidden"),
        (len(remarks[Remark.NO_IMAGE]), "with no image"),
        (len(remarks[Remark.UNUSED_FILE]), "files unmatched"),
        (conflicts, "in conflict"),
        (len(kinds) - conflicts, "held back"),
        (waiting, "still waiting for a curator"),
        (len(remarks[Remark.FAILURE]), "failed"),
    ):
        counts += [f"{count:,} {what}"] if count else []
    return f"{', '.join(counts)}."


def _split(run: Run) -> tuple[list[Step], list[Step], list[Step]]:
    """The steps that add a painting, change one, and hide one that is no longer listed."""
    steps = list(filter(None, run.steps))
    old = [step for step in steps if step.record]
    hidden = [step for step in old if step.is_hiding]
    return [s for s in steps if not s.record], [s for s in old if not s.is_hiding], hidden


def _unnamed(listing: Listing, added: list[Step]) -> Iterator[str]:
    for name in ("title", "artist") if added and listing.mapping else ():
        if not any(step.item.values.get(name) or step.values.get(name) for step in added):
            yield f"No {name} was found for any new painting. Map a column to it (--column)."


def _failures(listing: Listing) -> list[str]:
    """When many files are missing the fault is their folder's, and is given once."""
    failures, missing = listing.remarks[Remark.FAILURE], listing.missing_files
    if len(missing) <= SHORT_LIST // 2:
        return failures
    folders = Counter(os.path.dirname(path) for path in missing.values())  # noqa: PTH120
    if len(folders) > FEW_FOLDERS:
        folders = Counter({os.path.commonpath(list(folders)): len(missing)})
    lines = []
    for folder, count in folders.most_common():
        first = next(path for path in missing.values() if path.startswith(folder))
        lines.append(
            f"{count:,} images are not in {folder}, such as {os.path.relpath(first, folder)}. "
            "Mount the share, or name their folder with --images."
        )
    return lines + [line for line in failures if line not in missing]


def _describe(step: Step) -> str:
    if not step.record:
        parts = [brief(step.values.get("title", ""))]
    else:
        parts = [f"renamed from {step.record.id!r}"] if step.renames else []
        parts += [f"merged with {each.id!r}" for each in step.identity.views]
        parts += [
            f"{name} {brief(step.before.get(name, ''))} -> {brief(value)}"
            for name, value in step.values.items()
        ]
    fresh = len(step.added) or (0 if step.record else len(step.item.pictures))
    for count, what in ((fresh, "new"), (len(step.removed), "dropped")):
        parts += [f"{count} {what} image{'s' * (count > 1)}"] if count else []
    parts += ["hidden"] if not step.record and step.values.get("hidden") else []
    return f"{step.identity.id}: {', '.join(parts)}"
