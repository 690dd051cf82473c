"""The `artglance` command: every module in commands/ adds its own."""

import io
import sys
from typing import Annotated

import typer

from artglance.errors import ArtglanceError
from artglance_server.cli.output import complain
from artglance_server.discovery import modules_in


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"artglance {version('artglance')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Point a camera at a painting and learn at once which one it is."""


def build() -> typer.Typer:
    app = typer.Typer(
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for module in modules_in("artglance_server.cli.commands"):
        module.register(app)
    return app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # under cron it may take only ASCII
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build()(prog_name="artglance")
    except ArtglanceError as error:
        complain(str(error))
        sys.exit(1)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}." if error.filename else str(error))
        sys.exit(1)
