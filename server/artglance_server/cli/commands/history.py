"""`artglance history`, `undo` and `purge`."""

from typing import Annotated

import typer

from artglance.text import printable
from artglance_server.cli.opening import open_store
from artglance_server.cli.options import DEFAULT_DATA, AsJson, Data
from artglance_server.cli.output import console, fail, print_json, print_table


def history(
    id: Annotated[str, typer.Argument(help="Only this painting's.", show_default=False)] = "",
    data: Data = DEFAULT_DATA,
    painting: Annotated[str, typer.Option(metavar="ID", help="The same.")] = "",
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many to list.")] = 50,
    as_json: AsJson = False,
) -> None:
    """List the changes to the catalogue, newest first."""
    from pydantic_core import to_jsonable_python

    with open_store(data) as store:
        entries, total = store.history.page(0, limit, painting or id)
    if as_json:
        for entry in entries:
            print_json(to_jsonable_python(entry))
        return
    rows = [
        [
            str(entry.id),
            f"{entry.time.astimezone():%Y-%m-%d %H:%M}",
            entry.author,
            entry.summary + " (undone)" * bool(entry.undone_by),
        ]
        for entry in entries
    ]
    print_table(["CHANGE", "TIME", "BY", ""], rows)
    console.print(f"{len(entries)} of {total} change{'s' * (total != 1)}")


def undo(
    id: Annotated[
        int | None, typer.Argument(help="A change, from `history`. Default: the latest in force.")
    ] = None,
    data: Data = DEFAULT_DATA,
    as_json: AsJson = False,
) -> None:
    """Take a change back. What was changed again since stays, and is listed."""
    from dataclasses import asdict

    from artglance_server.store import Change

    with open_store(data) as store:
        undone = store.history.undo(id, Change())
        store.settle_all()
        summary = store.history.get(undone.undid).summary
    if as_json:
        print_json(asdict(undone))
        return
    if undone.change:
        print(printable(f"Undid change {undone.undid}: {summary}"))
        console.print(f"`artglance undo {undone.change}` brings it back.")
    else:
        print(f"Nothing of change {undone.undid} was undone.")
    for kept in undone.kept:
        print(printable(f"Kept {kept.message}"))


def purge(
    ids: Annotated[list[str] | None, typer.Argument(help="Of deleted paintings.")] = None,
    data: Data = DEFAULT_DATA,
    all: Annotated[bool, typer.Option("--all", help="Every deleted painting.")] = False,
) -> None:
    """Erase deleted paintings for good, with their pictures and history. No undo."""
    from artglance_server.catalogue.purging import deleted_with_ids, purge_works

    if all and ids:
        fail("Give ids or --all, not both.")
    with open_store(data) as store:
        chosen = store.history.deleted()[0] if all else deleted_with_ids(store, ids or ())
        purge_works(store, [each.work for each in chosen])
    for each in chosen:
        print(f"Purged {each.id}")
    if not chosen:
        console.print("No painting was purged. The database's files have been rewritten.")
