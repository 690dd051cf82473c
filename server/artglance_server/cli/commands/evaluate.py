"""`artglance evaluate`."""

import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from artglance.text import printable
from artglance_server.cli.opening import open_store
from artglance_server.cli.options import DEFAULT_DATA, Data
from artglance_server.cli.output import fail, progress

Photos = Annotated[
    Path,
    typer.Argument(help="A sheet with image and id columns, or a folder of photos named by id."),
]
Report = Annotated[Path, typer.Option(metavar="FILE", help="Where to write the HTML report.")]


def evaluate(
    photos: Photos,
    data: Data = DEFAULT_DATA,
    report: Report = Path("evaluation.html"),
    find: Annotated[Literal["main", "all"], typer.Option(help="As for recognize.")] = "main",
    encoding: Annotated[str, typer.Option(metavar="NAME", help="Of a CSV file.")] = "utf-8",
) -> None:
    """Score your own labelled photos, and write a report that shows each miss."""
    from artglance_server.importing.labelled_photos import read_labels
    from artglance_server.quality import evaluation
    from artglance_server.runtime.live_collection import load_collection

    if report.suffix.lower() not in (".html", ".htm") or not report.parent.is_dir():
        fail("--report takes a file name that ends in .html, in a folder that exists.")
    today = datetime.date.today().isoformat()
    with open_store(data) as store:
        collection = load_collection(store).prepare()
        on_view = {each.id for each in collection.paintings.values() if each.on_view(today)}
        labelled = read_labels(photos, on_view, encoding)
        with progress() as bar:
            tracked = bar.track(labelled, description="Recognizing")
            score = evaluation.evaluate(store, collection, tracked, find)
    report.write_text(score.report(find), encoding="utf-8", errors="replace")
    for line in (*score.summary(find), f"The report, with each miss, is {report}."):
        print(printable(line))
    raise typer.Exit(int(bool(score.unreadable)))
