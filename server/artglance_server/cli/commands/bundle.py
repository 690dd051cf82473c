"""`artglance bundle`."""

import datetime
from pathlib import Path
from typing import Annotated

import typer

from artglance.text import printable
from artglance_server.cli.opening import open_store
from artglance_server.cli.options import DEFAULT_DATA, Data, MethodName, Rooms, day_option
from artglance_server.cli.output import console, fail


def bundle(
    file: Annotated[Path, typer.Argument(help="Where to write it.", dir_okay=False)],
    data: Data = DEFAULT_DATA,
    room: Rooms = None,
    through: Annotated[
        datetime.datetime | None,
        day_option("--through", "Hold what comes on view up to then. Default: two days ahead."),
    ] = None,
    audio: Annotated[bool, typer.Option("--audio", help="Carry the recordings too.")] = False,
    method: MethodName = None,
) -> None:
    """Write the file from which a device recognizes offline."""
    from artglance.formats.bundle import may_replace
    from artglance.rooms import normal_rooms
    from artglance_server.catalogue.bundles import check_bundle_rooms, make_bundle
    from artglance_server.catalogue.recordings import with_recordings
    from artglance_server.runtime.live_collection import snapshot_by
    from artglance_server.store.deltas import Window

    rooms, window = normal_rooms(room or ()), Window.from_today(through and through.date())
    if window.last < window.first:
        fail(f"--through {window.last} is in the past. Give the device's last day offline.")
    with open_store(data) as store:
        snapshot = snapshot_by(store, method)
        check_bundle_rooms(snapshot.collection, rooms, window)
        made = with_recordings(store, make_bundle(store, snapshot, rooms, window), audio)
    try:
        if not may_replace(file):
            fail(f"{file} is not a bundle, so it is left alone. Name another file.")
        file.parent.mkdir(parents=True, exist_ok=True)
        made.save(file)
    except OSError as error:
        fail(f"{file} cannot be written: {error.strerror}. Choose another place.")
    count, revision = len(made.collection), made.collection.revision
    size = f"{file.stat().st_size / 1e6:.1f} MB"
    print(printable(f"Wrote {file}: {count:,} paintings at revision {revision}, {size}."))
    console.print(f"It holds what is on view from {window.first} to {window.last}.")
