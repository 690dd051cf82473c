"""`artglance import`."""

import atexit
import gc
from collections.abc import Iterable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from artglance.text import printable
from artglance_server.cli.opening import open_store
from artglance_server.cli.options import DEFAULT_DATA, Data, MethodName
from artglance_server.cli.output import complain, fail, progress

Source = Annotated[
    str,
    typer.Argument(help="A folder, a CSV or xlsx sheet, or an IIIF manifest or collection."),
]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="FIELD=HEADING", help="Read a field from this column. Repeatable."),
]
Images = Annotated[
    Path | None, Option(metavar="DIR", help="Find a sheet's images here, by name or by id.")
]
Exclude = Annotated[
    list[str] | None,
    Option(metavar="PATTERN", help="Leave out images so named: verso, '*_x.tif'. Repeatable."),
]
Dates = Annotated[
    Literal["day-first", "month-first"] | None, Option(help="How to read 01/02/2027.")
]
Canvases = Annotated[
    Literal["paintings", "views"] | None,
    Option(help="Whether a manifest's canvases are separate paintings or views of one."),
]


def import_(
    source: Source,
    data: Data = DEFAULT_DATA,
    column: Columns = None,
    images: Images = None,
    exclude: Exclude = None,
    encoding: Annotated[str, Option(metavar="NAME", help="Of a CSV file.")] = "utf-8",
    sheet: Annotated[str | None, Option(metavar="NAME", help="Of a workbook.")] = None,
    dates: Dates = None,
    canvases: Canvases = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the changes; make none.")] = False,
    hide_missing: Annotated[
        bool, Option("--hide-missing", help="Hide what the source no longer lists.")
    ] = False,
    force: Annotated[bool, Option("--force", help="Hide even a large share.")] = False,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Let the source undo curators' changes.")
    ] = False,
    verbose: Annotated[bool, Option("--verbose", help="List everything in full.")] = False,
    method: MethodName = None,
) -> None:
    """Load a collection, or bring it up to date. Running it again changes only what changed."""
    # Looking for cycles among a whole catalogue's records would take a quarter of a nightly run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)

    from artglance_server.errors import NotFoundError
    from artglance_server.importing import summary
    from artglance_server.importing.images.download import Fetcher, shown
    from artglance_server.importing.listing import ImportOptions, Remark
    from artglance_server.importing.mapping.columns import parse_choices
    from artglance_server.importing.run import Run
    from artglance_server.runtime.live_collection import ready_cache

    columns = parse_choices(column or [])
    options = ImportOptions(columns, images, exclude or (), encoding, sheet, dates, canvases)
    with ExitStack() as stack:
        # Nothing is created or re-indexed until the source has been read and accepted.
        store = None
        with suppress(NotFoundError):
            store = stack.enter_context(open_store(data))
        fetcher = stack.enter_context(closing(Fetcher()))
        with progress() as bar:
            task = bar.add_task("Reading", total=None)
            run = Run.read(source, options, store, fetcher, lambda: bar.advance(task))
        run.overwrite, listing = overwrite, run.listing
        _print(summary.mapping_lines(listing))
        if hide_missing:
            run.select_missing(force=force)
        if run.is_empty():
            fail(f"{shown(source)} lists no paintings. Check it, or mount the share.")
        if not dry_run:
            run.store = stack.enter_context(open_store(data, method, create=True))
        try:
            with progress() as bar:
                task = bar.add_task("Importing", total=len(listing.items))
                run.import_all(fetcher, lambda: bar.advance(task))
                if run.store:
                    bar.add_task("Indexing", total=None)
                    ready_cache(run.store)
        except KeyboardInterrupt:
            complain("Interrupted. What was imported is kept; run the same command to go on.")
            raise typer.Exit(130) from None
    _print(summary.summary_lines(run, everything=verbose or dry_run))
    if listing.items and len(listing.remarks[Remark.NO_IMAGE]) == len(listing.items):
        fail("No row has an image. Give their folder with --images, or use --column image=HEADING.")
    raise typer.Exit(int(bool(listing.remarks[Remark.FAILURE])))


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line), flush=True)
