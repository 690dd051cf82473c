import json
import re
import subprocess
import sys

import PIL.Image
import pytest

from artglance_server.__main__ import main
from tests.server.samples import photo, picture
from tests.serving import Server, eventually, free_port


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
    assert run("backup", "saved.zip")[0] == 0
    (tmp_path / "artglance-data/catalogue.db").write_bytes(b"nonsense" * 1000)
    assert "Restore a backup" in run("list")[2]
    assert "--force" in run("restore", "saved.zip")[2]
    assert run("restore", "saved.zip", "--force")[0] == 0
    assert run("recognize", "photo1.jpg")[1].startswith("photo1.jpg: 1 ")


def test_the_first_start_prints_a_curl_line_and_maintenance_trains(tmp_path):
    with Server(tmp_path, env={"ARTGLANCE_ADMIN_KEY": ""}) as server:
        curl = re.search(r"curl -H 'Authorization: Bearer (\S+)' (\S+)\n", server.log)
        server.client = server.client_for(curl[1])
        assert server.client.get(curl[2]).json()["total"] == 0
        for seed in range(12):
            server.add(f"p{seed}", picture(seed))
        # One more revision than there were writes is the vocabulary.
        eventually(lambda: server.client.get("/health").json()["revision"] > 12)
        assert server.named(photo(5)) == ["p5"]
        server.stop()
        server.start()
        assert server.log.count("admin key") == 1
        assert server.named(photo(5)) == ["p5"]
