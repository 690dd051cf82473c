"""`artglance serve`."""

from typing import Annotated

import typer

from artglance_server.cli.options import DEFAULT_DATA, Data, MethodName


def register(app: typer.Typer) -> None:
    app.command()(serve)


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
    public_field: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Show this extra field to visitors. Repeatable."),
    ] = None,
    method: MethodName = None,
) -> None:
    """Run the service: the API, the kiosk page and the admin page."""
    from artglance_server.runtime.supervisor import launch

    options = {"data": data, "host": host, "port": port, "workers": workers}
    launch(options | {"public": public or None, "public_fields": public_field or None}, method)
