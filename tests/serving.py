"""A real `artglance serve` process, for tests and benchmarks."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx

ADMIN_KEY = "admin-key-for-tests-0123456789"
COMMAND = [sys.executable, "-m", "artglance_server"]


def environment(env=None):
    """Ours, without the developer's own Artglance settings."""
    ours = {name: value for name, value in os.environ.items() if not name.startswith("ARTGLANCE_")}
    return ours | (env or {})


def artglance(*args, env=None, check=True):
    """Run the command and return the finished process."""
    command = [*COMMAND, *map(str, args)]
    done = subprocess.run(command, env=environment(env), capture_output=True, text=True)
    assert not check or done.returncode == 0, done.stderr
    return done


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(condition, seconds=60):
    """Wait until `condition()` is true, and return what it gave."""
    for _ in range(int(seconds / 0.02)):
        if value := condition():
            return value
        time.sleep(0.02)
    raise AssertionError(f"Still not so after {seconds} seconds.")


class Server:
    """Serves `data` on a free port, with background jobs off unless `env` turns them on.

    `prefix` is a command to run it under, such as `taskset -c 0`.
    """

    def __init__(self, data, *options, env=None, prefix=()):
        self.data, self.options, self.prefix = Path(data), options, prefix
        self.env = {"ARTGLANCE_ADMIN_KEY": ADMIN_KEY, "ARTGLANCE_CHORES": "false", **(env or {})}
        self.admin_key = self.env["ARTGLANCE_ADMIN_KEY"]
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        self._clients = []
        self._output = tempfile.NamedTemporaryFile("ab", prefix="artglance-log-")  # noqa: SIM115
        self.client = self.client_for(self.admin_key)
        self.anonymous = self.client_for(None)

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        for client in self._clients:
            client.close()
        self.kill()
        self._output.close()

    @property
    def log(self):
        """All that it has printed."""
        return Path(self._output.name).read_text()

    def client_for(self, key):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        # There is no TLS here, and loading the certificates is slow.
        client = httpx.Client(
            base_url=self.url, headers=headers, timeout=300, trust_env=False, verify=False
        )
        self._clients.append(client)
        return client

    def start(self):
        arguments = ["serve", "--data", self.data, "--port", self.port, *self.options]
        self.process = subprocess.Popen(
            [*self.prefix, *COMMAND, *map(str, arguments)],
            env=environment(self.env),
            stdout=self._output,
            stderr=subprocess.STDOUT,
        )
        eventually(self._ready, 300)
        return self

    def _ready(self):
        assert self.process.poll() is None, f"The server exited:\n{self.log}"
        try:
            return self.anonymous.get("/health").is_success
        except httpx.TransportError:
            return False

    def stop(self):
        """SIGTERM. Returns the exit status."""
        self.process.terminate()
        return self.process.wait()

    def kill(self):
        """SIGKILL. Its workers and its maintenance process notice and leave."""
        if self.process:
            self.process.kill()
            self.process.wait()

    def make_key(self, role, name=None):
        reply = self.client.post("/keys", json={"name": name or role, "role": role})
        return reply.raise_for_status().json()["key"]

    def add(self, painting_id, *images, **fields):
        files = [("image", ("image.jpg", image)) for image in images]
        reply = self.client.post("/paintings", data={"id": painting_id, **fields}, files=files)
        assert reply.status_code == 201, reply.text
        return reply.json()

    def recognize(self, photo, **params):
        reply = self.client.post("/recognize", params=params, files={"image": ("p.jpg", photo)})
        assert reply.status_code == 200, reply.text
        return reply.json()

    def named(self, photo, **params):
        """The ids that a photo matches."""
        return [match["painting"]["id"] for match in self.recognize(photo, **params)["matches"]]
