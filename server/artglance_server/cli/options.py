"""Options that several commands take."""

from pathlib import Path
from typing import Annotated, Any

import typer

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
        help="Match by `default` or `orb`. Only `reindex` changes a catalogue's method.",
    ),
]
Rooms = Annotated[
    list[str] | None, typer.Option("--room", metavar="ROOM", help="Only this room. Repeatable.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


def day_option(flag: str, help: str) -> Any:
    return typer.Option(flag, formats=["%Y-%m-%d"], metavar="DAY", help=f"As 2030-12-31. {help}")
