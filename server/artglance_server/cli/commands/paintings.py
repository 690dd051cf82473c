"""`artglance add`, `remove` and `list`."""

from pathlib import Path
from typing import Annotated

import typer

from artglance_server.cli.opening import open_store
from artglance_server.cli.options import DEFAULT_DATA, AsJson, Data, Rooms
from artglance_server.cli.output import console, fail, print_json, print_table


def add(
    images: Annotated[
        list[Path], typer.Argument(exists=True, dir_okay=False, help="Pictures of one painting.")
    ],
    data: Data = DEFAULT_DATA,
    id: Annotated[str | None, typer.Option(help="Default: the first file's name.")] = None,
    title: str = "",
    artist: str = "",
    date: str = "",
    room: str = "",
    field: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=TEXT", help="Any other field. Unknown names are private."),
    ] = None,
    hidden: Annotated[bool, typer.Option("--hidden", help="Keep it from visitors.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add a painting. A running server recognizes it at once."""
    from artglance_server.api.serializers import describe_record
    from artglance_server.catalogue import edits
    from artglance_server.fields import fields_of_form
    from artglance_server.runtime.live_collection import LiveCollection

    form = {"title": title, "artist": artist, "date": date, "room": room, "hidden": str(hidden)}
    for pair in field or ():
        name, equals, form[name] = pair.partition("=")
        if not equals:
            fail(f"--field takes NAME=TEXT, as in --field medium=Oil, not {pair!r}.")
    with open_store(data, create=True) as store:
        record = edits.add_painting(
            store,
            LiveCollection(store).snapshot.collection,
            images[0].stem if id is None else id,
            fields_of_form(form),
            [(image.name, image) for image in images],
        )
    added = describe_record(record)
    if as_json:
        print_json(added)
    else:
        print(f"Added {record.id}")
    if added["lookalikes"]:
        console.print(f"Warning: it looks like {', '.join(added['lookalikes'])}.", style="yellow")


def remove(ids: list[str], data: Data = DEFAULT_DATA) -> None:
    """Remove paintings and their references for good: all that are named, or none."""
    with open_store(data) as store, store.write() as writer:
        records = writer.require_all(ids)
        for record in records:
            writer.remove(record.id)
    for record in records:
        print(f"Removed {record.id}")


def list_(
    words: Annotated[list[str] | None, typer.Argument(help="Of the id, title or artist.")] = None,
    data: Data = DEFAULT_DATA,
    room: Rooms = None,
    as_json: AsJson = False,
) -> None:
    """List the paintings, hidden ones included."""
    from artglance_server.api.serializers import describe_record
    from artglance_server.store import Filter

    with open_store(data) as store:
        records, total = store.page(Filter(" ".join(words or ()), rooms=room or ()))
    if as_json:
        for record in records:
            print_json(describe_record(record))
        return
    rows = [
        [
            r.id,
            r.fields.title,
            r.fields.artist,
            r.fields.room,
            str(len(r.references)),
            "hidden" * r.fields.hidden,
        ]
        for r in records
    ]
    print_table(["ID", "TITLE", "ARTIST", "ROOM", "IMAGES", ""], rows)
    console.print(f"{total} painting{'s' * (total != 1)}")
