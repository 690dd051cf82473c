"""Starting and watching the workers and the maintenance process."""

import logging
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from typing import Any

import uvicorn

from artglance_server import logs
from artglance_server.errors import InvalidError
from artglance_server.runtime.connections import Connection, raise_file_limit
from artglance_server.settings import ENV_PREFIX, Settings, load_settings

log = logging.getLogger(__name__)

HUNG_SECONDS = 60  # without a sign of life, after which a worker is replaced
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
    raise_file_limit()
    if settings.workers == 1:
        threading.Thread(target=_run_maintenance, daemon=True).start()
        _serve(settings, None)
        return
    with tempfile.TemporaryDirectory(prefix="artglance-metrics-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        threading.Thread(target=_run_maintenance, daemon=True).start()
        with _listen(settings) as listener:
            _supervise(settings, listener)


def _serve(settings: Settings, listener: socket.socket | None) -> None:
    config = uvicorn.Config(
        "artglance_server.api.app:create_app",
        factory=True,
        host=settings.host,
        port=settings.port,
        http=Connection,
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=settings.public,  # only the rate limit looks at addresses
        forwarded_allow_ips=settings.trusted_proxies,
        timeout_keep_alive=130,  # longer than a proxy's, so that the proxy closes first
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    server = uvicorn.Server(config)
    with suppress(KeyboardInterrupt):
        server.run([listener] if listener else None)
    if not server.started:
        sys.exit(1)


def _work(settings: Settings, listener: socket.socket, beats: Any) -> None:
    def beat() -> None:
        while True:
            beats.value += 1
            time.sleep(1)

    threading.Thread(target=beat, daemon=True).start()
    _serve(settings, listener)


class _WorkerProcess:
    """Uvicorn's own supervisor cannot tell a dead worker from a slow one until its timeout."""

    def __init__(self, settings: Settings, listener: socket.socket) -> None:
        context = multiprocessing.get_context("spawn")
        self._beats = context.RawValue("Q")
        self._last_beat = 0, time.monotonic()
        self.process = context.Process(target=_work, args=(settings, listener, self._beats))
        self.process.start()

    def has_ended(self) -> bool:
        if (beats := self._beats.value) != self._last_beat[0]:
            self._last_beat = beats, time.monotonic()
        elif time.monotonic() - self._last_beat[1] > HUNG_SECONDS:
            self.process.kill()
        return not self.process.is_alive()


def _supervise(settings: Settings, listener: socket.socket) -> None:
    workers = [_WorkerProcess(settings, listener) for _ in range(settings.workers)]
    try:
        with suppress(KeyboardInterrupt):
            while True:
                time.sleep(0.5)
                for at, worker in enumerate(workers):
                    if worker.has_ended():
                        _log_death("A worker", worker.process.pid, worker.process.exitcode)
                        workers[at] = _WorkerProcess(settings, listener)
    finally:
        listener.close()
        for worker in workers:
            worker.process.terminate()
        for worker in workers:
            worker.process.join()


def _log_death(who: str, pid: int | None, status: int | None) -> None:
    cause = signal.strsignal(-status) if status and status < 0 else f"exit status {status}"
    log.error("%s (process %s) died: %s. Another will start.", who, pid, cause)


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    address, both = (
        (settings.host, settings.port),
        settings.host == "::" and socket.has_dualstack_ipv6(),
    )
    return socket.create_server(address, family=family, backlog=2048, dualstack_ipv6=both)


def _check_address(settings: Settings) -> None:
    try:
        _listen(settings).close()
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
        if status := process.wait():
            _log_death("The maintenance process", process.pid, status)
        time.sleep(MAINTENANCE_RESTART_SECONDS)
