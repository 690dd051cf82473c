"""Whatever visitors do under --public, kiosks are served."""

import asyncio
import socket
from contextlib import ExitStack, suppress

import psutil
import pytest

from artglance_server import limits
from artglance_server.api.middleware import Watchdog
from artglance_server.errors import UploadStalledError
from tests.server.samples import photo, picture
from tests.serving import Server, eventually

FILES = 200


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    prefix = ["prlimit", f"--nofile={FILES}"]
    with Server(tmp_path_factory.mktemp("crowded"), "--public", prefix=prefix) as server:
        server.add("a", picture(1))
        server.silent = socket.create_connection(("127.0.0.1", server.port))
        with server.silent:
            yield server


@pytest.fixture
def upload(public):
    """Starts a keyless upload, and leaves it open."""
    with ExitStack() as stack:

        def start(body, length, query=b""):
            link = stack.enter_context(socket.create_connection(("127.0.0.1", public.port)))
            head = b"POST /recognize%b HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n"
            with suppress(ConnectionError):
                link.sendall(head % (query, length) + body)
            return link

        yield start


def test_stalled_uploads_take_no_memory_from_frames(public, upload):
    for _ in range(4):
        upload(bytes(limits.PHOTO_BYTES - 100), limits.PHOTO_BYTES)
    assert public.named(photo(1)) == public.named(photo(1) + bytes(2 * limits.MB)) == ["a"]
    assert public.anonymous.post("/recognize", content=photo(1)).status_code == 200


def test_a_kiosk_goes_ahead_of_waiting_visitors(public, upload):
    since = len(public.log)
    for _ in range(20):
        upload(photo(2), len(photo(2)), b"?find=all")
    public.anonymous.get("/health")
    assert public.named(photo(1)) == ["a"]
    eventually(lambda: public.log[since:].count('/recognize", "status": 200') >= 21)
    assert '"status": 200' in public.log[since:].rpartition("ARTGLANCE_ADMIN_KEY")[2]


def test_visitors_large_photos_have_a_process_that_is_current_and_may_die(public):
    def send(data=None):
        data = data or photo(3) + bytes(limits.FRAME_BYTES)
        return public.anonymous.post("/recognize", content=data)

    assert send().json()["matches"] == []
    public.add("new", picture(3))
    assert send().json()["matches"][0]["painting"]["id"] == "new"
    assert send(b"no picture").json()["error"]["code"] == "bad_image"
    children = psutil.Process(public.process.pid).children()
    [side] = [each for each in children if "spawn_main" in str(each.cmdline())]
    side.kill()
    assert [send().status_code for _ in range(2)] == [503, 200]


def test_a_silent_connection_is_closed(public):
    public.silent.settimeout(60)
    assert public.silent.recv(1) == b""


def test_connections_without_a_key_make_way(public):
    with ExitStack() as stack:
        for _ in range(FILES + 50):
            stack.enter_context(socket.create_connection(("127.0.0.1", public.port)))
        kiosk = public.client_for(public.admin_key)
        assert kiosk.post("/recognize", content=photo(1), timeout=8).status_code == 200


@pytest.mark.parametrize(("each_second", "survives"), [(1, False), (20_000, True)])
def test_an_upload_that_only_trickles_is_ended(each_second, survives):
    async def a_second_later():
        watchdog.sweep()
        await asyncio.sleep(0)
        return {"body": bytes(each_second)}

    async def receive_for_minutes():
        patience = limits.UPLOAD_STALL_SECONDS
        with suppress(UploadStalledError):
            for _ in range(120):
                _, patience = await watchdog.receive(a_second_later, patience)
            return True
        return False

    watchdog = Watchdog()
    assert asyncio.run(receive_for_minutes()) == survives
