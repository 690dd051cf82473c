"""A real server, and a device that follows it over a bad network."""

import random
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from artglance.formats.bundle import Bundle
from artglance.imaging.encode import encode_jpeg
from artglance_edge import Glasses, sync, tally
from artglance_edge.download import RetryPolicy
from artglance_edge.errors import SyncError
from tests.edge.faults import Relay, killed_sync
from tests.edge.fuzzing import signed
from tests.edge.samples import bundle_of, edge, ids, jpeg, lines, photo
from tests.serving import Server, artglance, eventually

QUICK = RetryPolicy(timeout=60, retries=2, first_wait=0.001)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Holds p0 to p7, the even ones in room A. Tests leave these as they are."""
    with Server(tmp_path_factory.mktemp("served"), "--public-field", "Period") as server:
        for seed in range(8):
            server.add(f"p{seed}", jpeg(seed), title=f"Title {seed}", room="AB"[seed % 2])
        server.key = server.make_key("edge", "Spare glasses")
        artglance("bundle", server.data / "made.bundle", "--data", server.data)
        yield server


@pytest.fixture
def path(tmp_path):
    return tmp_path / "museum [1].bundle"


@pytest.fixture
def follow(server, path):
    return lambda url=server.url, **options: sync(
        url, path, **{"key": server.key, "retry": QUICK, **options}
    )


@pytest.fixture
def add(server):
    added = []
    yield lambda seed, **fields: added.append(server.add(f"p{seed}", jpeg(seed), **fields))
    for painting in added:
        server.client.delete(f"/paintings/{painting['id']}")


def held(path):
    return set(Bundle.open(path).collection.paintings)


def leftovers(path):
    return {file.suffix for file in path.parent.iterdir()} - {".bundle", ".lock"}


def reply(status, body=b"", extra=""):
    return "say", f"HTTP/1.1 {status} X\r\n{extra}Connection: close\r\n\r\n".encode() + body


def test_the_commands_give_the_servers_answers(server, path, tmp_path):
    env = {"ARTGLANCE_KEY": server.key}
    (report,) = lines(edge("sync", server.url, "--bundle", path, "--json", env=env))
    assert (report["outcome"], report["paintings"]) == ("replaced", 8)
    photos = [tmp_path / "3.jpg", tmp_path / "60.jpg"]
    for file in photos:
        file.write_bytes(encode_jpeg(photo(int(file.stem))))
    ours = lines(edge("recognize", *photos, "--bundle", path, "--json"))
    theirs = [server.recognize(file.read_bytes()) for file in photos]
    assert list(map(ids, ours)) == list(map(ids, theirs)) == [["p3"], []]
    assert ours[0]["matches"][0]["painting"].items() <= theirs[0]["matches"][0]["painting"].items()


def test_only_what_changed_travels(server, path, follow, add):
    shutil.copy(server.data / "made.bundle", path)
    assert follow().outcome != "replaced"
    with Relay(server.port) as relay:
        assert follow(relay.url).outcome == "unchanged"
        assert relay.moved <= 1000
        add(20)
        assert follow(relay.url).outcome == "updated"
        assert relay.moved <= 64_000
    server.client.patch("/paintings/p20", json={"title": "Renamed"}).raise_for_status()
    assert follow().received < 2000
    assert path.read_bytes() == server.client.get("/bundle").content
    assert not leftovers(path)


def test_what_is_private_hidden_or_forbidden_is_not_in_the_bytes(server, path, follow, add):
    add(21, title="Secret loan", Period="Baroque", Valuation="9,999,123")
    follow()
    bundle = Bundle.open(path)
    painting = bundle.collection.paintings["p21"]
    thumbnail = bundle.thumbnail(painting)
    codes = bundle.collection.reference(painting.picture).codes.tobytes()
    assert painting.extra == {"Period": "Baroque"}
    assert b"9,999,123" not in path.read_bytes()
    for change, present in [
        ({"picture_forbidden": True}, [False, True, True]),
        ({"picture_forbidden": False}, [True, True, True]),
        ({"hidden": True}, [False, False, False]),
    ]:
        server.client.patch("/paintings/p21", json=change).raise_for_status()
        assert follow().outcome == "updated"
        assert [part in path.read_bytes() for part in (thumbnail, codes, b"Secret")] == present


def test_a_device_follows_its_rooms(server, path, follow, add):
    add(22, room="Sala è")
    assert follow(rooms=["Sala e\u0300 "]).paintings == 1
    server.client.patch("/paintings/p22", json={"room": "A"}).raise_for_status()
    assert follow(rooms=["Sala è"]).paintings == 0
    follow(rooms=["A"])
    assert held(path) == {"p0", "p2", "p4", "p6", "p22"}
    with pytest.raises(SyncError, match="Rooms: A, B"):
        follow(rooms=["Z"])
    assert (follow().outcome, follow().rooms) == ("unchanged", ("A",))
    path.write_bytes(b"damaged")
    assert follow().rooms == ("A",)
    assert follow(all_rooms=True).paintings == 9


def test_a_device_is_listed_once_it_is_up_to_date(server, path, follow, add):
    def devices():
        return {each["name"]: each for each in server.client.get("/devices").json()["items"]}

    report = follow(name="Occhiali 7", rooms=["A"])
    assert devices()["Occhiali 7"]["rooms"] == ["A"]
    add(23, room="A")
    with Relay(server.port, ("cut", 2000), ("cut", 0)) as relay:
        with pytest.raises(SyncError):
            follow(relay.url, name="Occhiali 7", rooms=["A"], retry=RetryPolicy(60, 0, 0))
        assert devices()["Occhiali 7"]["revision"] == report.revision
    assert not devices()["Occhiali 7"]["current"]
    assert follow(name="Occhiali 7").revision == devices()["Occhiali 7"]["revision"]

    # Neither a private field nor another room is anything to wait for.
    server.client.patch("/paintings/p23", json={"extra": {"Value": "9"}}).raise_for_status()
    add(24, room="B")
    assert devices()["Occhiali 7"]["current"]
    sync(server.url, path.with_name("twin.bundle"), key=server.key, name="Occhiali 7")
    assert [devices()[name]["rooms"] for name in ("Occhiali 7", "Occhiali 7 (2)")] == [["A"], []]


def test_counts_are_sent_once_although_a_reply_is_lost(server, path, follow):
    def counted():
        rooms = server.client.get("/counts").json()["room_totals"]
        return next(((r["matches"], r["no_matches"]) for r in rooms if r["room"] == "B"), (0, 0))

    follow(rooms=["B"])
    before = counted()
    with Glasses(path) as glasses:
        for at in range(4):  # one announcement, however long the visitor looks
            glasses.see(photo(5), at)
        glasses.tap()
        for at in range(4, 7):
            glasses.see(photo(60), at)
    tally.send(path, lambda batch: not server.client.post("/counts", json=batch).is_success)
    assert leftovers(path)
    follow()
    assert counted() == (before[0] + 1, before[1] + 1)
    assert not leftovers(path)


def test_a_broken_download_resumes(server, path, follow):
    whole = server.client.get("/bundle").content
    faults = [("cut", 30_000)] * 5 + [("stall", 30_000), ("cut", 10), reply(503)]
    with Relay(server.port, *faults) as relay:
        report = follow(relay.url, retry=RetryPolicy(0.5, 9, 0.001))
    assert path.read_bytes() == whole
    assert report.received <= len(whole) + len(faults)


def test_a_later_run_resumes_unless_the_catalogue_has_changed(server, path, follow, add):
    for change in (False, True):
        path.unlink(missing_ok=True)
        with Relay(server.port, ("cut", 99_000), *[reply(502)] * 3) as relay:
            with pytest.raises(SyncError, match="502"):
                follow(relay.url)
            assert not path.exists()
        if change:
            add(24)
        assert (follow().received < path.stat().st_size - 90_000) != change
        assert path.read_bytes() == server.client.get("/bundle").content


def test_damage_on_the_way_is_fetched_again(server, path, follow):
    with Relay(server.port, ("flip", 5000)) as relay:
        assert follow(relay.url).paintings == 8


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (("stall", 0), "does not answer"),
        (("cut", 0), "connection"),
        (reply(200, b"<html>Welcome to the Wi-Fi</html>"), "sign-in page"),
        (reply(200, b"ARTGLANC and no more"), "cut short"),
        (reply(404), "No Artglance server"),
        (reply(308, extra="Location: https://127.0.0.1/\r\n"), "redirects"),
    ],
)
def test_a_failed_sync_says_why_and_loses_nothing(server, gallery, path, follow, fault, message):
    shutil.copy(gallery, path)
    with Relay(server.port, *[fault] * 2) as relay, pytest.raises(SyncError, match=message):
        follow(relay.url, retry=RetryPolicy(0.2 if fault[0] == "stall" else 60, 1, 0))
    assert path.read_bytes() == gallery.read_bytes()


def test_a_bundle_from_a_newer_release_does_not_replace_the_old(server, gallery, path, follow):
    shutil.copy(gallery, path)
    newer = signed(gallery.read_bytes()[:-32].replace(b'"version":1', b'"version":9', 1))
    with Relay(server.port, reply(410), reply(200, newer)) as relay:
        with pytest.raises(SyncError, match="Upgrade"):
            follow(relay.url)
        assert path.read_bytes() == gallery.read_bytes()


def test_another_catalogue_or_a_damaged_bundle_starts_afresh(path, follow):
    bundle_of([40]).save(path)
    assert follow().outcome == "replaced"
    assert "p40" not in held(path)
    path.write_bytes(b"junk" + path.read_bytes()[4:])
    assert follow().paintings == 8


def test_what_cannot_work_is_refused(server, path, follow):
    for options, message in [
        ({"key": ""}, "ARTGLANCE_KEY"),
        ({"key": "clé"}, "Copy it again"),
        ({"key": server.make_key("kiosk")}, "edge"),
        ({"url": "museum:8000"}, "not a server's address"),
    ]:
        with pytest.raises(SyncError, match=message):
            follow(**options)
    (other := path.with_name("holiday.jpg")).write_bytes(jpeg(1))
    with pytest.raises(SyncError, match="not a bundle"):
        sync(server.url, other, key=server.key)
    assert artglance("bundle", other, "--data", server.data, check=False).returncode == 1
    assert other.read_bytes() == jpeg(1)


def test_syncs_at_once_take_turns(follow):
    with ThreadPoolExecutor(3) as pool:
        outcomes = sorted(pool.map(lambda _: follow().outcome, range(3)))
    assert outcomes == ["replaced", "unchanged", "unchanged"]


def test_a_killed_sync_leaves_the_old_bundle_or_the_new(server, path, follow, add):
    follow()
    old, rng = path.read_bytes(), random.Random(0)
    add(25)
    seconds = killed_sync(server.url, server.key, path, None)
    new = path.read_bytes()
    for _ in range(3):
        path.write_bytes(old)
        killed_sync(server.url, server.key, path, rng.uniform(0, seconds))
        assert path.read_bytes() in (old, new)
    follow()
    assert path.read_bytes() == new != old
    assert not leftovers(path)


def test_glasses_sync_in_the_background(server, path, add):
    with Glasses(path, server=server.url, key=server.key, sync_seconds=0.1) as glasses:
        assert glasses.wait_for_bundle(60)
        assert glasses.see(photo(26)) is None
        add(26, title="New")
        assert eventually(lambda: glasses.see(photo(26))).painting.title == "New"
        server.client.patch("/paintings/p26", json={"title": "Newer"})
        assert eventually(lambda: glasses.see(photo(26))).painting.title == "Newer"
        server.client.patch("/paintings/p26", json={"hidden": True})
        assert eventually(lambda: glasses.see(photo(26))).painting is None


def test_recognition_does_not_wait_for_the_network(server, gallery, path):
    shutil.copy(gallery, path)
    with Relay(server.port, ("stall", 0)) as relay, Glasses(path, server=relay.url) as glasses:
        eventually(lambda: not relay.faults)
        assert glasses.see(photo(15)).painting.id == "p15"


def test_closing_ends_a_sync_that_is_waiting_to_retry(server, path, caplog):
    with Relay(server.port, *[reply(503, extra="Retry-After: 30\r\n")] * 5) as relay:
        with Glasses(path, server=relay.url):
            eventually(lambda: "Trying again" in caplog.text)
            (syncing,) = (t for t in threading.enumerate() if t.ident == caplog.records[-1].thread)
        syncing.join(20)
        assert not syncing.is_alive()
        assert len(relay.faults) == 4
