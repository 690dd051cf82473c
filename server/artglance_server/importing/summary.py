"""What an import tells its operator."""

from collections.abc import Iterator

from artglance_server.importing.listing import EXTRA, Listing, Remark
from artglance_server.importing.merge import Change, brief
from artglance_server.importing.run import Run

SHORT_LIST = 20


def mapping_lines(listing: Listing) -> Iterator[str]:
    fields = {name: text for name, text in listing.mapping.items() if not name.startswith(EXTRA)}
    if fields:
        yield "Fields, and where each comes from (--column FIELD=HEADING changes one):"
        width = max(map(len, fields))
        yield from (f"  {name:{width}} <- {heading}" for name, heading in fields.items())
    if extra := [name.removeprefix(EXTRA) for name in listing.mapping if name not in fields]:
        yield f"Private extra fields: {', '.join(extra)}"


def summary_lines(run: Run, *, everything: bool) -> Iterator[str]:
    """Failures and conflicts are always given in full, and other lists only with `everything`."""
    dry, remarks = run.store is None, run.listing.remarks
    added = [change for change in run.changes if change.before is None]
    changed = [change for change in run.changes if change.before is not None]
    sections = {
        "To add" if dry else "Added": [_describe(each) for each in added] if everything else [],
        "To change" if dry else "Changed": [_describe(each) for each in changed],
        "To hide" if dry else "Hidden, as the source no longer lists them": run.hidden,
    } | {kind.value: remarks[kind] for kind in Remark}
    for title, lines in sections.items():
        whole = everything or title in (Remark.FAILURE.value, Remark.CONFLICT.value)
        if lines:
            yield f"{title}:"
            yield from (f"  {line}" for line in (lines if whole else lines[:SHORT_LIST]))
        if len(lines) > SHORT_LIST and not whole:
            yield f"  and {len(lines) - SHORT_LIST:,} more (--verbose lists them)"
    counts = [f"{len(added):,} added", f"{len(changed):,} changed", f"{run.unchanged:,} unchanged"]
    for count, what in (
        (len(run.hidden), "hidden"),
        (len(remarks[Remark.NO_IMAGE]), "with no image"),
        (len(remarks[Remark.UNUSED_FILE]), "files unmatched"),
        (len(remarks[Remark.CONFLICT]), "in conflict"),
        (len(remarks[Remark.FAILURE]), "failed"),
    ):
        counts += [f"{count:,} {what}"] if count else []
    yield ("Dry run, nothing was written. Would be: " if dry else "") + ", ".join(counts) + "."


def _describe(change: Change) -> str:
    if change.before is None:
        parts = [brief(change.values.get("title", ""))]
    else:
        parts = [
            f"{name} {brief(change.before.get(name, ''))} -> {brief(value)}"
            for name, value in change.values.items()
        ]
    for count, what in ((len(change.added), "new"), (len(change.removed), "dropped")):
        parts += [f"{count} {what} image{'s' * (count > 1)}"] if count else []
    return f"{change.id}: {', '.join(parts)}"
