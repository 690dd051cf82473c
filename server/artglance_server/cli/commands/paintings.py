"""`artglance add`, `remove`, `rename`, `merge` and `list`."""

from pathlib import Path
from typing import Annotated, get_args

import typer

from artglance_server.cli.opening import open_store
from artglance_server.cli.options import DEFAULT_DATA, AsJson, Data, Rooms
from artglance_server.cli.output import console, fail, print_json, print_table


def add(
    images: Annotated[
        list[Path],
        typer.Argument(
            exists=True,
            dir_okay=False,
            help="Pictures of one work, or a video of a walk around it.",
        ),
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
    from artglance_server.api.forms import fields_of_form
    from artglance_server.api.serializers import describe_record
    from artglance_server.catalogue import edits
    from artglance_server.runtime.live_collection import LiveCollection

    form = [("title", title), ("artist", artist), ("date", date), ("room", room)]
    for pair in field or ():
        name, equals, text = pair.partition("=")
        if not equals:
            fail(f"--field takes NAME=TEXT, as in --field medium=Oil, not {pair!r}.")
        form.append((name, text))
    values = fields_of_form(form)
    if hidden:
        values["hidden"] = True
    painting_id = values.pop("id", images[0].stem)
    with open_store(data, create=True) as store:
        made = edits.add_painting(
            store,
            LiveCollection(store).snapshot.collection,
            painting_id if id is None else id,
            values,
            [(image.name, image) for image in images],
        )
    added = describe_record(made.record) | {"walk": made.walk}
    if as_json:
        print_json(added)
    else:
        views = f", with {made.walk['views']} views from the video" if made.walk else ""
        print(f"Added {made.record.id}{views}")
    if made.walk and made.walk["gap"]:
        console.print(f"Warning: the walk left a gap. {made.walk['gap']}", style="yellow")
    if added["lookalikes"]:
        console.print(f"Warning: it looks like {', '.join(added['lookalikes'])}.", style="yellow")


def remove(ids: list[str], data: Data = DEFAULT_DATA) -> None:
    """Delete paintings: all that are named, or none. They are kept until they are purged."""
    with open_store(data) as store, store.write() as writer:
        records = writer.require_all(ids)
        for record in records:
            writer.remove_record(record)
    for record in records:
        print(f"Removed {record.id}")


def rename(id: str, new_id: str, data: Data = DEFAULT_DATA) -> None:
    """Give a painting another id. Its pictures, counts and import links follow."""
    with open_store(data) as store, store.write() as writer:
        record = writer.rename(id, new_id)
    print(f"Renamed to {record.id}")


def merge(
    source: Annotated[str, typer.Argument(help="The painting that is deleted.")],
    target: Annotated[str, typer.Argument(help="The one that gets all it had.")],
    data: Data = DEFAULT_DATA,
) -> None:
    """Make two paintings one. The target's text wins, and the stricter of their flags."""
    with open_store(data) as store, store.write() as writer:
        record = writer.merge(source, target)
    print(f"Merged into {record.id}")


def _list_deleted(data: Path, as_json: bool) -> None:
    with open_store(data) as store:
        found, _ = store.history.deleted()
    if as_json:
        for each in found:
            print_json(vars(each))
        return
    rows = [[each.id, each.title, each.author, str(each.change or "")] for each in found]
    print_table(["ID", "TITLE", "DELETED BY", "CHANGE"], rows)


def list_(
    words: Annotated[list[str] | None, typer.Argument(help="Of the id, title or artist.")] = None,
    data: Data = DEFAULT_DATA,
    room: Rooms = None,
    status: Annotated[
        str | None, typer.Option(metavar="on_view|hidden|upcoming|ended", help="Only these.")
    ] = None,
    deleted: Annotated[bool, typer.Option("--deleted", help="The deleted ones instead.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the paintings, hidden ones included."""
    from artglance_server.api.serializers import describe_record
    from artglance_server.store import Filter
    from artglance_server.store.visibility import Status, status_of

    statuses = {name: name for name in get_args(Status)}
    if status and status not in statuses:
        fail(f"--status takes one of {', '.join(statuses)}, not {status!r}.")
    if deleted:
        if words or room or status:
            fail("--deleted lists them all. Leave out the other filters.")
        _list_deleted(data, as_json)
        return
    with open_store(data) as store:
        records, total = store.page(
            Filter(" ".join(words or ()), rooms=room or (), status=statuses.get(status))
        )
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
            status_of(r.fields).replace("on_view", ""),
        ]
        for r in records
    ]
    print_table(["ID", "TITLE", "ARTIST", "ROOM", "IMAGES", ""], rows)
    console.print(f"{total} painting{'s' * (total != 1)}")
