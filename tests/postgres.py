"""A throwaway PostgreSQL cluster, from the binaries that Debian installs."""

import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.serving import free_port

BINARIES = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)


class Postgres:
    def __init__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="artglance-postgres-"))
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self._port = free_port()

    def __enter__(self):
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run(
            "initdb", "--no-sync", "-A", "trust", "-U", "artglance", "-E", "UTF8", "--locale=C"
        )
        self.start()
        return self

    def __exit__(self, *_):
        if (self._folder / "data/postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self._folder)

    def _run(self, program, *arguments):
        command = [BINARIES.with_name(program), "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, capture_output=True)

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -k {self._folder}"
        self._run("pg_ctl", "start", "--wait", "--log", "log", "-o", options)

    def crash(self):
        """Stop with no checkpoint, so that the next start has to recover."""
        self._run("pg_ctl", "stop", "--mode", "immediate")

    def new_database(self):
        """The URL of an empty schema, which is much quicker to make than a database."""
        import psycopg

        url = f"postgresql://artglance@127.0.0.1:{self._port}/postgres"
        name = f"t{secrets.token_hex(6)}"
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return f"{url}?options=-csearch_path%3D{name}"
