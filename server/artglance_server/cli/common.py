"""The subcommands of `artglance`. Each module has `register(app)`.

All of them are imported to show --help, so each imports what is slow inside its function.
"""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer
from rich.console import Console

if TYPE_CHECKING:
    from rich.progress import Progress

    from artglance_server.store import Store

DEFAULT_DATA = Path("artglance-data")
Data = Annotated[
    Path,
    typer.Option("--data", envvar="ARTGLANCE_DATA", metavar="DIR", help="The catalogue's folder."),
]
MethodName = Annotated[
    str | None,
    typer.Option(
        "--method",
        metavar="NAME",
        help="Match by `default` or `orb`. The catalogue remembers it; changing it re-indexes.",
    ),
]
Rooms = Annotated[
    list[str] | None, typer.Option("--room", metavar="ROOM", help="Only this room. Repeatable.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]

console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
"""For messages. Results go to standard output."""


def printable(text: str) -> str:
    """Text that cannot steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)


def complain(message: str) -> None:
    console.print("Error:", "\n".join(map(printable, message.split("\n"))), style="red")


def fail(message: str) -> NoReturn:
    complain(message)
    raise typer.Exit(1)


def print_json(value: Any) -> None:
    import json

    print(json.dumps(value, default=str), flush=True)


def print_table(header: list[str], rows: list[list[str]]) -> None:
    """Plain aligned columns, which pipe well and stay quick at 100,000 rows."""
    from rich.cells import cell_len

    lines = [[printable(cell) for cell in row] for row in [header, *rows]] if rows else []
    widths = [min(48, max(map(cell_len, column))) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (
            cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)
        )
        print("  ".join(cells).rstrip())


def progress() -> "Progress":
    from rich import progress as bars

    return bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )


def open_store(data: Path, method: str | None = None, *, create: bool = False) -> "Store":
    """The catalogue in `data`, indexed by `method` or else by the one it already uses."""
    from artglance.methods import DEFAULT_METHOD
    from artglance_server.catalogue.ingest import single_threaded
    from artglance_server.errors import NotFoundError
    from artglance_server.settings import load_settings
    from artglance_server.store import Store
    from artglance_server.store.database import SQLITE_FILE

    single_threaded()
    settings = load_settings(data=data)
    if not (create or settings.database_url or (data / SQLITE_FILE).exists()):
        raise NotFoundError(
            f"There is no catalogue in {data}. Give its folder with --data, "
            "or start one with `artglance import`."
        )
    store = Store.open(settings, method or DEFAULT_METHOD)
    try:
        _index(store, method)
    except BaseException:
        store.close()
        raise
    return store


def _index(store: "Store", method_name: str | None) -> None:
    from artglance.methods import get_method
    from artglance_server.store import reindex

    method = get_method(method_name or store.head().method)
    if count := len(reindex.unindexed(store, method)):
        console.print(f"Indexing {count} stored images for the method {method.name}.")
        with progress() as bar:
            task = bar.add_task("Indexing", total=count)
            reindex.reindex(store, method, lambda done, total: bar.update(task, completed=done))
    elif method.name != store.head().method:
        reindex.reindex(store, method)
