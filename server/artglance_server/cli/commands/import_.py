"""`artglance import`."""

import atexit
import gc
from collections.abc import Iterable
from contextlib import ExitStack, closing, suppress
from functools import partial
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
    typer.Argument(help="A folder; a CSV, xlsx, JSON or LIDO file; or IIIF."),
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
Where = Annotated[
    list[str] | None,
    Option(metavar="HEADING=VALUE", help="Take only such rows. Also !=. Repeatable."),
]
ImageTable = Annotated[
    Path | None, Option(metavar="FILE", help="A second sheet that lists the images by id.")
]
Accept = Annotated[
    list[str] | None,
    Option(metavar="ID", help="Go ahead with what was held back for this row. Repeatable."),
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
    where: Where = None,
    images: Images = None,
    image_table: ImageTable = None,
    exclude: Exclude = None,
    encoding: Annotated[str, Option(metavar="NAME", help="Of a CSV file.")] = "utf-8",
    sheet: Annotated[str | None, Option(metavar="NAME", help="Of a workbook.")] = None,
    dates: Dates = None,
    canvases: Canvases = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the changes; make none.")] = False,
    hide_missing: Annotated[
        bool, Option("--hide-missing", help="Hide what the source no longer lists.")
    ] = False,
    without_pictures: Annotated[
        bool, Option("--without-pictures", help="Add works that have no image too.")
    ] = False,
    force: Annotated[
        bool, Option("--force", help="Go ahead even if the source looks broken.")
    ] = False,
    accept: Accept = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Let the source undo curators' changes.")
    ] = False,
    verbose: Annotated[bool, Option("--verbose", help="List everything in full.")] = False,
    method: MethodName = None,
) -> None:
    """Load a collection, or bring it up to date. Running it again changes only what changed."""
    # Looking for cycles among a whole catalogue's records would take a quarter of a nightly run.
    gc.set_threshold(2_000_000)
    atexit.register(gc.freeze)

    from filelock import FileLock

    from artglance_server.errors import NotFoundError
    from artglance_server.importing import summary
    from artglance_server.importing.images.download import Fetcher, shown
    from artglance_server.importing.listing import ImportOptions, Remark
    from artglance_server.importing.mapping.columns import parse_choices
    from artglance_server.importing.run import Choices, Run
    from artglance_server.runtime.live_collection import ready_cache
    from artglance_server.runtime.process_pool import cores
    from artglance_server.store import Store

    if images and images.is_file() and not image_table:
        images, image_table = None, images
    options = ImportOptions(
        columns=parse_choices(column or []),
        images=images,
        exclude=exclude or (),
        encoding=encoding,
        sheet=sheet,
        dates=dates,
        canvases=canvases,
        where=where or (),
        image_table=image_table,
    )
    choices = Choices(hide_missing, without_pictures, overwrite, force, accept or (), dry_run)
    lock = FileLock(data / "import.lock")
    with ExitStack() as stack:
        fetcher = stack.enter_context(closing(Fetcher()))

        def opened(method: str | None = None, *, create: bool = False) -> Store:
            store = stack.enter_context(open_store(data, method, create=create))
            if not dry_run:  # a plan made beside another import would be out of date
                stack.enter_context(lock)
            return store

        def planned(store: Store | None) -> Run:
            with progress() as bar:
                advance = partial(bar.advance, bar.add_task("Reading", total=None))
                run = Run.read(source, options, choices, store, fetcher, advance)
                stack.enter_context(closing(run)).plan(advance)
            return run

        # Nothing is created or re-indexed until the source has been read and accepted.
        store = None
        with suppress(NotFoundError):
            store = opened()
        run = planned(store)
        listing = run.listing
        _print(summary.mapping_lines(listing))
        if not (listing.items or listing.failed_ids or listing.filtered_ids or run.steps):
            fail(f"{shown(source)} lists no paintings. Check it, or mount the share.")
        if not dry_run:
            store = opened(None if run.stopped else method, create=True)
            if not run.memory.store and store.head().revision:  # another has just started it
                run = planned(store)
                listing = run.listing
            try:
                with progress() as bar:
                    task = bar.add_task("Importing", total=len(run.pending()))
                    run.apply(store, cores(), partial(bar.advance, task))
                    bar.add_task("Indexing", total=None)
                    ready_cache(store)
            except KeyboardInterrupt:
                complain("Interrupted. What was imported is kept; run the same command to go on.")
                raise typer.Exit(130) from None
    _print(summary.summary_lines(run, everything=verbose))
    if run.stopped:
        fail(f"{run.stopped.reason} Nothing was changed. Check the source, or add --force.")
    if listing.filtered_ids and not (listing.items or run.steps):
        fail("No row meets --where. Check its spelling against the source.")
    if listing.items and len(listing.remarks[Remark.NO_IMAGE]) == len(listing.items):
        fail("No row has an image. Give their folder with --images, or use --column image=HEADING.")
    raise typer.Exit(int(bool(listing.remarks[Remark.FAILURE])))


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line), flush=True)
