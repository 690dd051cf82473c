"""A bad network between a device and a local server, and a battery that dies."""

import select
import socket
import socketserver
import subprocess
import threading
import time
from contextlib import suppress

from tests.edge.samples import COMMAND
from tests.serving import environment


class Relay(socketserver.ThreadingTCPServer):
    """Passes bytes to and from `port`, and counts them. Each connection takes the next fault.

    A fault is ("cut", n), ("stall", n) or ("flip", n), at byte n of what the server sends,
    or ("say", reply), which answers in the server's place.
    """

    daemon_threads = True

    def __init__(self, port, *faults):
        super().__init__(("127.0.0.1", 0), None)
        self.port, self.faults, self.moved = port, list(faults), 0
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self._closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self._closing.set()
        self.shutdown()
        self.server_close()

    def finish_request(self, device, _):
        kind, detail = self.faults.pop(0) if self.faults else ("", -1)
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)) as server:
            if kind == "say":
                device.recv(65536)
                device.sendall(detail)
            else:
                self._relay(device, server, kind, detail)

    def _relay(self, device, server, kind, at):
        while True:
            ready = select.select([device, server], [], [])[0][0]
            if not (data := bytearray(ready.recv(65536))):
                return
            hit = ready is server and 0 <= at < len(data)
            if hit and kind == "flip":
                data[at] ^= 1
            elif hit:
                self.moved += at
                device.sendall(data[:at])
                self._closing.wait(600 if kind == "stall" else 0)
                return
            self.moved += len(data)
            at -= len(data) * (ready is server)
            (device if ready is server else server).sendall(data)


def killed_sync(url, key, bundle, seconds):
    """Run a sync, and SIGKILL it `seconds` after it takes its lock. Returns how long it ran.

    With None it is left to finish. Counting from the lock skips the imports, when nothing is at
    stake.
    """
    lock = bundle.with_name(f".{bundle.name}.lock")
    lock.unlink(missing_ok=True)
    command = [*COMMAND, "sync", url, "--bundle", str(bundle)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment({"ARTGLANCE_KEY": key}), **quiet) as process:
        while process.poll() is None and not lock.exists():
            time.sleep(0.001)
        start = time.perf_counter()
        if seconds is not None:
            time.sleep(seconds)
            process.kill()
    return time.perf_counter() - start
