"""Whatever users can set, run or call is in the manual."""

from pathlib import Path

import typer

from artglance_server import errors
from artglance_server.api.app import all_routes
from artglance_server.cli.main import build
from artglance_server.settings import Settings

DOCS = Path(__file__).parents[2] / "docs"


def missing_from(page, phrases):
    text = (DOCS / page).read_text()
    return [phrase for phrase in phrases if phrase not in text]


def test_every_setting():
    names = [f"`ARTGLANCE_{name.upper()}`" for name in Settings.model_fields]
    assert missing_from("operations.md", names) == []


def test_every_command():
    commands = typer.main.get_command(build()).commands
    assert missing_from("commands.md", [f"`artglance {name}" for name in commands]) == []


def test_every_call_and_error_code():
    described = [route for route in all_routes() if route.include_in_schema]
    calls = [f"`{method} {route.path_format}`" for route in described for method in route.methods]
    codes = [f"`{kind.code}`" for kind in errors.ServerError.__subclasses__()]
    assert missing_from("api.md", calls + codes) == []
