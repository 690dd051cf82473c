"""`artglance serve`."""

from typing import Annotated, Any

import typer

from artglance_server.cli.opening import open_store
from artglance_server.cli.options import DEFAULT_DATA, Data, MethodName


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
    _greet(settings.host, settings.port, new_key)
    supervisor.run(settings)


def _greet(host: str, port: int, new_key: str | None) -> None:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    lines = [f"Artglance is starting at {url} (admin page: /admin, API: /docs)"]
    if new_key:
        lines += [
            "",
            f"Your admin key, shown only this once: {new_key}",
            f"Sign in:  {url}/admin#key={new_key}",
            "Or try:",
            f"  curl -H 'Authorization: Bearer {new_key}' {url}/paintings",
            "",
        ]
    print("\n".join(lines), flush=True)
