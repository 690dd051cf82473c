"""The `artglance` command: its subcommands, and how it reports errors."""

import io
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from artglance.errors import ArtglanceError
from artglance_server.cli.commands import (
    bundle,
    check,
    counts,
    demo,
    evaluate,
    export,
    history,
    import_,
    keys,
    lab,
    paintings,
    recognize,
    search,
    serve,
    upkeep,
)
from artglance_server.cli.output import complain
from artglance_server.private_files import restrict_new_files

Commands = dict[str, Callable[..., None]]

COMMANDS: Commands = {
    "demo": demo.demo,
    "import": import_.import_,
    "serve": serve.serve,
    "recognize": recognize.recognize,
    "add": paintings.add,
    "remove": paintings.remove,
    "rename": paintings.rename,
    "merge": paintings.merge,
    "list": paintings.list_,
    "history": history.history,
    "undo": history.undo,
    "purge": history.purge,
    "search": search.search,
    "check": check.check,
    "counts": counts.counts,
    "evaluate": evaluate.evaluate,
    "bundle": bundle.bundle,
    "export": export.export,
    "backup": upkeep.backup,
    "restore": upkeep.restore,
    "reindex": upkeep.reindex,
}
KEY_COMMANDS: Commands = {"create": keys.create, "list": keys.list_, "revoke": keys.revoke}
LAB_COMMANDS: Commands = {
    "compare": lab.compare,
    "evolve": lab.evolve,
    "categorize": lab.categorize,
}
LAB_HELP = "Compare methods, evolve one, suggest categories."


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"artglance {version('artglance')}")
        raise typer.Exit


def _options(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Point a camera at a painting and learn at once which one it is."""
    if context.invoked_subcommand != "bundle":  # that is made to be handed out
        restrict_new_files()


def _group(commands: Commands, **options: Any) -> typer.Typer:
    group = typer.Typer(no_args_is_help=True, **options)
    for name, command in commands.items():
        group.command(name)(command)
    return group


def build() -> typer.Typer:
    app = _group(
        COMMANDS,
        callback=_options,
        epilog=f"\b\nResearch, which a museum never needs:\n  lab        {LAB_HELP}",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.add_typer(_group(KEY_COMMANDS, help="Make, list and revoke access keys."), name="keys")
    app.add_typer(_group(LAB_COMMANDS, help=LAB_HELP), name="lab", hidden=True)  # see the epilog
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
