import datetime
import json
import os
import re
import subprocess
import sys

import PIL.Image
import pytest

from artglance.formats.bundle import Bundle
from artglance_server.__main__ import main
from artglance_server.settings import Settings
from artglance_server.store import Store
from tests.server.samples import photo, picture
from tests.serving import COMMAND, Server, artglance, eventually, free_port


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Runs the command here, to save starting Python. Returns (status, output, messages)."""
    monkeypatch.chdir(tmp_path)
    for seed in (1, 2):
        (tmp_path / f"{seed}.jpg").write_bytes(picture(seed))
        (tmp_path / f"photo{seed}.jpg").write_bytes(photo(seed))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["artglance", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            main()
        return (exit_.value.code or 0, *capsys.readouterr())

    return run


def test_help_imports_nothing_slow():
    code = "import sys; from artglance_server.cli.main import build; build(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "cv2", "sqlalchemy", "fastapi", "pydantic", "httpx"} & set(loaded)


def test_help_sets_the_lab_apart(run):
    everyday, research = run("--help")[1].split("Research")
    assert ("  serve " in everyday, "  lab " in everyday, "  lab " in research) == (
        True,
        False,
        True,
    )


def test_a_running_server_sees_what_commands_do(run, server):
    data = ("--data", server.data)
    title = "[bold]Night\x1b[2J"
    assert run("add", "1.jpg", "--id", "RF 1/1", "--title", title, *data)[:2] == (
        0,
        "Added RF 1/1\n",
    )
    assert server.named(photo(1)) == ["RF 1/1"]
    assert "[bold]Night [2J" in run("list", *data)[1]
    assert json.loads(run("list", "night", "--json", *data)[1])["title"] == title
    assert run("remove", "RF 1/1", "other", *data)[0] == 1
    assert server.named(photo(1)) == ["RF 1/1"]
    assert run("remove", "RF 1/1", *data)[0] == 0
    assert server.named(photo(1)) == []

    client = server.client_for(run("keys", "create", "Glass 1", "--role", "edge", *data)[1].strip())
    assert client.get("/whoami").json() == {"name": "Glass 1", "role": "edge"}
    assert "Glass 1" in run("keys", "list", *data)[1]
    run("keys", "revoke", "Glass 1", *data)
    assert client.get("/whoami").status_code == 401


def test_recognize(run):
    run("add", "1.jpg", "--room", "A", "--field", "Value=9", "--field", "medium=Oil")
    run("add", "2.jpg", "--room", "B")
    status, output, messages = run(
        "recognize", "photo1.jpg", "missing.jpg", "photo2.jpg", "--json", "--room", "A"
    )
    first, missing, second = map(json.loads, output.splitlines())
    painting = first["matches"][0]["painting"]
    assert (painting["id"], painting["medium"], painting["extra"]) == ("1", "Oil", {})
    assert (status, missing["error"]["code"], second["matches"]) == (1, "bad_image", [])
    assert "missing.jpg" in messages
    assert run("recognize", "photo2.jpg", "--explain", "why.png")[1].startswith("photo2.jpg: 2 ")
    with PIL.Image.open("why.png") as drawn:
        assert drawn.width > drawn.height


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("list --data typo", "no catalogue in typo"),
        ("add 1.jpg --data 2.jpg", "2.jpg"),
        ("add 1.jpg --field show_from=soon", "show_from"),
        ("add 1.jpg --field oops", "NAME=TEXT"),
        ("serve --port 70000", "ARTGLANCE_PORT"),
        ("serve --method sift", "no method 'sift'"),
        ("restore 1.jpg", "not made by"),
    ],
)
def test_a_mistake_is_one_clear_line(run, monkeypatch, arguments, cause):
    monkeypatch.setattr("os.environ", {})
    status, _, messages = run(*arguments.split(), *["--port", free_port()] * ("sift" in arguments))
    assert (status, messages.count("\n")) == (1, 1)
    assert cause in messages


def test_matching_options_reach_the_command_and_the_server(run, monkeypatch, tmp_path):
    run("add", "1.jpg")
    run("add", "1.jpg", "--id", "twin")
    assert "unknown" in run("recognize", "photo1.jpg")[1]
    never_tied = '{"look_alike_ratio": 2}'
    monkeypatch.setenv("ARTGLANCE_MATCHING", never_tied)
    assert "unknown" not in run("recognize", "photo1.jpg")[1]
    with Server(tmp_path / "artglance-data", env={"ARTGLANCE_MATCHING": never_tied}) as server:
        assert server.named(photo(1)) in (["1"], ["twin"])


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ('{"min_scor": 1}', "no 'min_scor'. Use "),
        ('{"min_score": "high"}', "min_score: "),
        ('{"min_score": NaN}', "finite"),
        ("min_score=1", "line 1"),
    ],
)
def test_a_mistake_in_the_matching_options_is_named(run, monkeypatch, value, cause):
    monkeypatch.setenv("ARTGLANCE_MATCHING", value)
    status, _, messages = run("add", "1.jpg")
    assert (status, messages.count("\n")) == (1, 1)
    assert "ARTGLANCE_MATCHING" in messages
    assert cause in messages


def test_a_port_in_use_is_named(run, server, monkeypatch):
    monkeypatch.setattr("os.environ", {})
    assert f"port {server.port}" in run("serve", "--port", server.port)[2]


def test_a_backup_replaces_a_damaged_catalogue(run, tmp_path):
    run("add", "1.jpg")
    for name in ("Kept", "Stolen"):
        run("keys", "create", name, "--role", "admin")
    assert run("backup", "saved.zip")[0] == 0
    run("keys", "revoke", "Stolen")
    (tmp_path / "artglance-data/catalogue.db").write_bytes(b"nonsense" * 1000)
    assert "Restore a backup" in run("list")[2]
    assert "--force" in run("restore", "saved.zip")[2]
    assert run("restore", "saved.zip", "--force")[0] == 0
    assert re.findall("Kept|Stolen", run("keys", "list")[1]) == ["Kept"]
    assert run("recognize", "photo1.jpg")[1].startswith("photo1.jpg: 1 ")


def test_what_can_be_read_of_a_damaged_catalogue_is_not_turned_back(run, tmp_path):
    run("add", "1.jpg")
    run("backup", "saved.zip")
    run("keys", "create", "Newer")
    with Store.open(Settings()) as store:
        store.counts.add({(datetime.date.today(), "1", 9): 7}, {})
        with store.write() as writer:
            writer.update("1", {"hidden": True})
            place = "SELECT rootpage FROM sqlite_master WHERE name = 'pictures'"
            page = writer.connection.exec_driver_sql(place).scalar()
    with (tmp_path / "artglance-data/catalogue.db").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"nonsense" * 100)
    assert "Moved the damaged" in run("restore", "saved.zip", "--force")[2]
    assert "Newer" in run("keys", "list")[1]
    assert "hidden" in run("list")[1]
    assert re.search(r"1 +7\n", run("counts")[1])
    assert "which a restore set aside, is not purged" in artglance("purge").stderr


def test_counts_and_the_last_admin_key(run):
    run("add", "1.jpg", "--title", "One", "--room", "A")
    with Store.open(Settings()) as store:
        store.counts.add({(datetime.date(2020, 1, 2), "1", 1, "Old room"): 7}, {})
    period = ("--from", "2020-01-01", "--to", "2020-01-02")
    assert re.search(r"One +7\n.*Old room +7 +0", run("counts", *period)[1], re.DOTALL)
    assert "2020-01-02,Old room,1,One,7,0" in run("counts", *period, "--csv")[1]
    run("keys", "create", "Only", "--role", "admin")
    assert "only admin key" in run("keys", "revoke", "Only")[2]


def test_only_reindex_changes_the_method(run, monkeypatch):
    monkeypatch.setattr("os.environ", {})
    run("add", "1.jpg")
    assert run("recognize", "photo1.jpg", "--method", "orb")[1].startswith("photo1.jpg: 1 ")
    run("bundle", "orb.bundle", "--method", "orb")
    assert Bundle.open("orb.bundle").collection.method.name == "orb"
    assert "reindex --method orb" in run("serve", "--method", "orb", "--port", free_port())[2]
    assert "method default" in run("reindex")[2]
    assert "method orb" in run("reindex", "--method", "orb")[2]


def test_a_bundle_can_serve_a_device_that_stays_offline(run):
    run("add", "1.jpg", "--field", "show_from=2999-01-01")
    assert "0 paintings" in run("bundle", "b")[1]
    assert "1 paintings" in run("bundle", "b", "--through", "2999-01-01")[1]
    assert "in the past" in run("bundle", "b", "--through", "2001-01-01")[2]


def test_other_users_can_read_nothing_but_a_bundle(run, tmp_path):
    def open_to_others():
        files = [file for file in (tmp_path / "made").rglob("*") if file.is_file()]
        return [file.name for file in files if file.stat().st_mode & 0o077]

    (data := tmp_path / "made/data").mkdir(parents=True)
    for command in ("add 1.jpg", "reindex", "backup made/b.zip", "export made/out"):
        os.umask(0o022)
        assert run(*command.split(), "--data", data)[0] == 0
    assert open_to_others() == []
    (data / "catalogue.db").chmod(0o644)  # as release 0.1.0 left it
    (data / "cache").chmod(0o755)
    os.umask(0o022)
    run("bundle", "made/museum.bundle", "--data", data)
    assert open_to_others() == ["museum.bundle"]
    assert not (data / "cache").stat().st_mode & 0o077


def test_a_read_only_folder_can_be_backed_up(run, tmp_path):
    run("add", "1.jpg")
    (data := tmp_path / "artglance-data").chmod(0o500)
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    subprocess.run([*unprivileged, *COMMAND, "backup", "saved.zip"], check=True)
    data.chmod(0o700)
    assert "Restored 1 paintings" in run("restore", "saved.zip", "--data", "other")[2]


def test_a_database_that_is_not_utf8_is_refused(run, postgres, monkeypatch):
    import psycopg

    url = postgres.new_database().partition("?")[0]
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE DATABASE postgres2 ENCODING 'SQL_ASCII' TEMPLATE template0")
    monkeypatch.setenv("ARTGLANCE_DATABASE_URL", f"{url}2")
    assert "must be in UTF-8" in run("list")[2]


def test_the_first_start_keeps_its_key_out_of_the_log_and_maintenance_trains(tmp_path):
    with Server(tmp_path, env={"ARTGLANCE_ADMIN_KEY": ""}) as server:
        key = (tmp_path / "first-admin.key").read_text().strip()
        assert key not in server.log
        curl = re.search(r"curl -H .*", server.log)[0]
        assert '"total":0' in subprocess.check_output(
            f"{curl} --noproxy '*'", shell=True, text=True
        )
        link = {"token": re.search(r"#once=(\S+)", server.log)[1]}
        assert server.anonymous.post("/sign-in", json=link).json() == {"key": key}
        assert server.anonymous.post("/sign-in", json=link).status_code == 401
        server.client = server.client_for(key)
        [own] = server.client.get("/keys").json()["items"]
        assert own["in_use"]
        assert server.client.delete(f"/keys/{own['id']}").status_code == 409
        for seed in range(12):
            server.add(f"p{seed}", picture(seed))
        # One more revision than there were writes is the vocabulary.
        eventually(lambda: server.client.get("/health").json()["revision"] > 12)
        assert server.named(photo(5)) == ["p5"]
        server.stop()
        server.start()
        assert server.log.count("admin key") == 1
        assert server.named(photo(5)) == ["p5"]
