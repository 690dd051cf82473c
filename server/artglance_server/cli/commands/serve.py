"""`artglance serve`."""

import shlex
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from artglance_server.cli.opening import open_store
from artglance_server.cli.options import DEFAULT_DATA, Data, MethodName

if TYPE_CHECKING:
    from artglance_server.settings import Settings
    from artglance_server.store.keys import FirstAdmin

KEY_FILE = "first-admin.key"


def serve(
    data: Data = DEFAULT_DATA,
    host: Annotated[
        str | None, typer.Option(help="Default: 127.0.0.1. Use 0.0.0.0 to let other machines in.")
    ] = None,
    port: Annotated[int | None, typer.Option(help="Default: 8000.")] = None,
    workers: Annotated[int | None, typer.Option(help="Default: 1. At most one a core.")] = None,
    public: Annotated[
        bool, typer.Option("--public", help="Let visitors' phones recognize without a key.")
    ] = False,
    public_browse: Annotated[
        bool,
        typer.Option("--public-browse", help="Also let them browse, search and use the keypad."),
    ] = False,
    public_field: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Show this extra field to visitors. Repeatable."),
    ] = None,
    method: MethodName = None,
) -> None:
    """Run the server: the API, the kiosk page and the admin page."""
    options = {"data": data, "host": host, "port": port, "workers": workers}
    options["public_browse"] = public_browse or None
    launch(options | {"public": public or None, "public_fields": public_field or None}, method)


def launch(options: dict[str, Any], method: str | None = None) -> None:
    from artglance_server.errors import UnavailableError
    from artglance_server.runtime import standby, supervisor

    settings = supervisor.configure(options)
    new_key = None
    try:
        with open_store(settings.data, method, create=True) as store:
            with store.write() as writer:  # stored, so that bundles follow it
                writer.set_public_fields(settings.public_fields)
            new_key = None if settings.admin_key else store.keys.create_first_admin()
    except UnavailableError as error:
        standby.load(settings, error)  # or else the workers could not start either
    _greet(settings, new_key)
    supervisor.run(settings)


def _greet(settings: "Settings", new_key: "FirstAdmin | None") -> None:
    from artglance_server.store.keys import LINK_MINUTES

    host, port = (
        {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host),
        settings.port,
    )
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    lines = [f"Artglance is starting at {url} (admin page: /admin, API: /docs)"]
    if new_key:
        if sys.stdout.isatty():
            told, key = f"Your admin key, shown only this once: {new_key.secret}", new_key.secret
        else:  # a service manager keeps this output
            (file := settings.data.resolve() / KEY_FILE).unlink(missing_ok=True)
            file.touch(0o600, exist_ok=False)
            file.write_text(f"{new_key.secret}\n")
            told = f"Your admin key is in {file}. Keep it safe, then delete that file."
            key = f"$(cat {shlex.quote(str(file))})"
        lines += [
            "",
            told,
            f"Sign in, once, within {LINK_MINUTES} minutes:  {url}/admin#once={new_key.link_token}",
            "Or try:",
            f'  curl -H "Authorization: Bearer {key}" {url}/paintings',
            "",
        ]
    print("\n".join(lines), flush=True)
