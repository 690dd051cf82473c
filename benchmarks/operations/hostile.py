"""Bad input, in bulk, against a server of our own."""

import http.client
import shutil
import subprocess
import sys
import time
import zlib
from contextlib import closing, suppress
from pathlib import Path

from benchmarks.operations.fixtures import frame
from tests.server.samples import picture
from tests.serving import Server

GIGABYTE = 2**30


def _black_png(side):
    def chunk(data):
        return (len(data) - 4).to_bytes(4) + data + zlib.crc32(data).to_bytes(4)

    header = b"IHDR" + 2 * side.to_bytes(4) + bytes([1, 0, 0, 0, 0])
    rows = b"IDAT" + zlib.compress(bytes(side * (1 + side // 8)), 1)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(rows) + chunk(b"IEND")


def _gigabyte(server, path, *, stated):
    """Send a form with a gigabyte in it, until the server stops listening."""
    start = b'--b\r\nContent-Disposition: form-data; name="image"; filename="a.tif"\r\n\r\n'
    headers = {
        "Authorization": f"Bearer {server.admin_key}",
        "Content-Type": "multipart/form-data; boundary=b",
        **({"Content-Length": str(len(start) + GIGABYTE)} if stated else {}),
    }
    with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        with suppress(ConnectionError):
            connection.request("POST", path, iter([start, *[bytes(2**20)] * 1024]), headers)
        return connection.getresponse().status


def bombs(bench):
    """A 1 GB upload, and small files that decode to gigapixels, under a 1 GB memory cap."""
    jpeg, size_at = picture(1), picture(1).index(b"\xff\xc0") + 5
    files = {
        "a 2.5-gigapixel PNG": _black_png(50_000),
        "a 4-gigapixel JPEG": jpeg[:size_at] + 2 * (65_000).to_bytes(2) + jpeg[size_at + 4 :],
    }

    def refused(what, send, *args, **options):
        start = time.perf_counter()
        status = send(*args, **options)
        took = time.perf_counter() - start
        bench.report(what, f"{status} in {took:.3f} s", "413 in 1 s", status == 413 and took < 1)

    def post(path, file):
        return server.client.post(path, files={"image": file}).status_code

    with Server(bench.scratch, prefix=["prlimit", f"--data={GIGABYTE}"]) as server:
        server.add("p1", picture(1))
        for path in ("/recognize", "/paintings"):
            refused(f"1 GB to {path}", _gigabyte, server, path, stated=True)
            refused(f"1 GB of unstated length to {path}", _gigabyte, server, path, stated=False)
            for name, file in files.items():
                refused(f"{name} to {path}", post, path, file)
        assert server.named(frame(1)) == ["p1"]
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        bench.report("peak memory", f"{int(status.split('VmHWM:')[1].split()[0]) // 1024} MB")


def bundles(bench):
    """Mutated bundles and deltas, most with a valid checksum, are opened and searched."""
    from tests.edge.fuzzing import fuzz

    rounds = 200 if bench.quick else 5000
    bench.report("files", f"{rounds}, of which {fuzz(rounds, seed=1)} refused; no crash")


def schema(bench):
    """schemathesis (pip install schemathesis) on every call in the OpenAPI description."""
    shutil.copytree(bench.catalogue(100), bench.scratch / "data")
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    with Server(bench.scratch / "data") as server:
        command = [
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{server.url}/openapi.json",
        ]
        command += ["--header", f"Authorization: Bearer {server.admin_key}", "--checks", checks]
        command += ["--max-examples", "5" if bench.quick else "60"]
        command += ["--seed", "1", "--continue-on-failure", "--no-color"]
        run = subprocess.run(command, cwd=bench.scratch, capture_output=True, text=True)
        server.stop()
        crashes = [line for line in server.log.splitlines() if '"level": "error"' in line]
        requests = server.log.count('"message": "request"')
    if run.returncode or crashes:
        print(run.stdout, run.stderr, *crashes[:5], sep="\n")
    bench.report("requests", requests)
    bench.report("server errors", len(crashes), "0", not crashes)
    bench.report("replies fit the description", not run.returncode, "True", not run.returncode)
