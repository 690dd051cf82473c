"""Starting the service: the store is made ready, then the workers and the keeper start."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from typing import Any

import uvicorn

from artglance_server import logs
from artglance_server.cli.opening import open_store
from artglance_server.errors import InvalidError
from artglance_server.settings import ENV_PREFIX, Settings, load_settings

KEEPER_DELAY_SECONDS = 1.5  # the workers start first
KEEPER_RESTART_SECONDS = 10
KEEPER_NICENESS = 15
DRAIN_SECONDS = 25  # for requests in flight at SIGTERM


def launch(options: dict[str, Any], method: str | None) -> None:
    settings = load_settings(**options)
    for name, value in options.items():  # the other processes read their settings from here
        if value is not None:
            text = ",".join(value) if isinstance(value, list) else str(value)
            os.environ[f"{ENV_PREFIX}{name.upper()}"] = text
    _check_address(settings)
    with open_store(settings.data, method, create=True) as store:
        with store.write() as writer:  # stored, so that bundles follow it
            writer.set_public_fields(settings.public_fields)
        _greet(settings, None if settings.admin_key else store.keys.create_first_admin())

    logs.configure(settings.log_level)
    # Uvicorn raises the signal again once it has drained. Leave by the front door.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with ExitStack() as stack:
        if settings.workers > 1:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="artglance-metrics-"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        threading.Thread(target=_run_keeper, daemon=True).start()
        uvicorn.run(
            "artglance_server.api.app:create_app",
            factory=True,
            host=settings.host,
            port=settings.port,
            workers=settings.workers,
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=settings.public,  # only the rate limit looks at addresses
            forwarded_allow_ips=settings.trusted_proxies,
            timeout_keep_alive=130,  # longer than a proxy's, so that the proxy closes first
            timeout_graceful_shutdown=DRAIN_SECONDS,
            timeout_worker_healthcheck=60,
        )


def _check_address(settings: Settings) -> None:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        socket.create_server((settings.host, settings.port), family=family).close()
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise InvalidError(
            f"Cannot listen on {settings.host}, port {settings.port}: {cause}. "
            "Stop what is using it, or choose another --host or --port."
        ) from None


def _greet(settings: Settings, new_key: str | None) -> None:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    url = f"http://[{host}]:{settings.port}" if ":" in host else f"http://{host}:{settings.port}"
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


def _run_keeper() -> None:
    time.sleep(KEEPER_DELAY_SECONDS)
    while True:
        # It ends when its input closes, which is when this process does. Ctrl-C is for us.
        command = [sys.executable, "-P", "-m", "artglance_server.runtime.maintenance"]
        keeper = subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0)
        if hasattr(os, "setpriority"):
            os.setpriority(os.PRIO_PROCESS, keeper.pid, max(KEEPER_NICENESS, os.nice(0)))
        keeper.wait()
        time.sleep(KEEPER_RESTART_SECONDS)
