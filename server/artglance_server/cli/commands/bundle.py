"""`artglance bundle`."""

from pathlib import Path
from typing import Annotated

import typer

from artglance.text import printable
from artglance_server.cli.opening import open_store
from artglance_server.cli.options import DEFAULT_DATA, Data, MethodName, Rooms
from artglance_server.cli.output import fail


def bundle(
    file: Annotated[Path, typer.Argument(help="Where to write it.", dir_okay=False)],
    data: Data = DEFAULT_DATA,
    room: Rooms = None,
    method: MethodName = None,
) -> None:
    """Write the file from which a device recognizes offline."""
    from artglance.formats.bundle import may_replace
    from artglance.rooms import check_rooms, normal_rooms
    from artglance_server.catalogue.bundles import make_bundle
    from artglance_server.runtime.live_collection import LiveCollection

    rooms = normal_rooms(room or ())
    with open_store(data, method) as store:
        live = LiveCollection(store)
        live.maintain()
        check_rooms(rooms, live.snapshot.collection.rooms)
        made = make_bundle(store, live.snapshot, rooms)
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
