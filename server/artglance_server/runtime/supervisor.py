"""Starting and watching the workers and the maintenance process."""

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
from artglance_server.errors import InvalidError
from artglance_server.settings import ENV_PREFIX, Settings, load_settings

MAINTENANCE_DELAY_SECONDS = 1.5  # the workers start first
MAINTENANCE_RESTART_SECONDS = 10
MAINTENANCE_NICENESS = 15
DRAIN_SECONDS = 25  # for requests in flight at SIGTERM


def configure(options: dict[str, Any]) -> Settings:
    """Check the settings, and hand them to the processes that `run` will start."""
    settings = load_settings(**options)
    for name, value in options.items():
        if value is not None:
            text = ",".join(value) if isinstance(value, list) else str(value)
            os.environ[f"{ENV_PREFIX}{name.upper()}"] = text
    _check_address(settings)
    return settings


def run(settings: Settings) -> None:
    """Serve until SIGTERM or Ctrl-C."""
    logs.configure(settings.log_level)
    # Uvicorn raises the signal again once it has drained. Exit normally, so that we clean up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with ExitStack() as stack:
        if settings.workers > 1:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="artglance-metrics-"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        threading.Thread(target=_run_maintenance, daemon=True).start()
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


def _run_maintenance() -> None:
    time.sleep(MAINTENANCE_DELAY_SECONDS)
    while True:
        # It ends when its input closes, which is when this process does. Ctrl-C is for us.
        command = [sys.executable, "-P", "-m", "artglance_server.runtime.maintenance"]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0)
        if hasattr(os, "setpriority"):
            os.setpriority(os.PRIO_PROCESS, process.pid, max(MAINTENANCE_NICENESS, os.nice(0)))
        process.wait()
        time.sleep(MAINTENANCE_RESTART_SECONDS)
