"""`artglance keys`."""

import time
from typing import Annotated, Literal

import typer

from artglance_server.cli.opening import open_store
from artglance_server.cli.options import DEFAULT_DATA, Data
from artglance_server.cli.output import console, fail, print_table


def create(
    name: Annotated[str, typer.Argument(help="Who or what will hold it.")],
    role: Annotated[
        Literal["admin", "edge", "kiosk"],
        typer.Option(help="kiosk recognizes and browses; edge also syncs; admin does all."),
    ] = "kiosk",
    data: Data = DEFAULT_DATA,
) -> None:
    """Make a key and print it, alone, on standard output."""
    with open_store(data) as store:
        key, secret = store.keys.create(name, role)
    console.print(f"Made the {key.role} key {key.name!r}, id {key.id}. It is shown only this once.")
    print(secret)


def list_(data: Data = DEFAULT_DATA) -> None:
    """List the keys. Their secrets are not stored."""
    with open_store(data) as store:
        keys = store.keys.all()
    rows = [[key.id, key.name, key.role, _day(key.created_at), _day(key.last_used)] for key in keys]
    print_table(["ID", "NAME", "ROLE", "MADE", "LAST USED"], rows)


def _day(moment: float | None) -> str:
    return time.strftime("%F", time.localtime(moment)) if moment else ""


def revoke(
    key: Annotated[str, typer.Argument(help="Its id or name.")], data: Data = DEFAULT_DATA
) -> None:
    """Revoke a key. Running servers refuse it from the next request."""
    with open_store(data) as store:
        found = [each for each in store.keys.all() if key in (each.id, each.name)]
        if len(found) != 1:
            fail(f"{len(found)} keys have that id or name. Take an id from `artglance keys list`.")
        store.keys.revoke(found[0].id, keep_an_admin=not store.settings.admin_key)
    print(f"Revoked {found[0].name}")
