"""The `artglance lab` commands, run in this process: importing their libraries takes seconds."""

import json

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from artglance.errors import ArtglanceError
from artglance_server.catalogue.ingest import prepare_pixels
from artglance_server.cli.main import build
from artglance_server.lab import evolution, hmax
from artglance_server.lab.categories import Field, usable_examples
from artglance_server.lab.operators import Operator
from artglance_server.settings import Settings
from artglance_server.store import Store
from tests.server.samples import photo, prepared, wall
from tests.serving import Server, artglance


def lab(*args, data):
    """Everything it printed, or the message of its error."""
    result = CliRunner().invoke(build(), ["lab", *map(str, args), "--data", str(data)])
    if isinstance(result.exception, ArtglanceError):
        return str(result.exception)
    assert isinstance(result.exception, SystemExit | None), result.exception
    return result.output


def fill(data, paintings):
    with Store.open(Settings(data=data)) as store, store.write() as writer:
        for painting_id, fields, reference in paintings:
            writer.add(painting_id, fields, [reference])
    return data


def table(output):
    return {line.split()[0]: line.split()[1:] for line in output.splitlines() if line.strip()}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return fill(tmp_path_factory.mktemp("lab"), [(f"p{n}", {}, prepared(n)) for n in range(4)])


def test_compare_scores_every_method_on_labelled_photos(data, tmp_path):
    for name, content in {"a": photo(1), "b": photo(2), "c": photo(50), "d": wall()}.items():
        (tmp_path / f"{name}.jpg").write_bytes(content)
    (tmp_path / "photos.csv").write_text("image,id\na.jpg,p1\nb.jpg,p2\nc.jpg,\nd.jpg,\n")
    output = lab("compare", "--photos", "photos.csv", data=data)
    rows = table(output)
    bags = [f"bag-{size}k-{filing}" for size in (10, 100) for filing in ("flat", "k1", "k2")]
    for name in ("sift", "orb-500", "orb-1000", *bags):  # these cannot say "unknown"
        assert rows[name][:3] == ["100.0%", "100.0%", "1"], name
    for name in ("rootsift-words", "orb", "default"):
        assert rows[name][:3] == ["100.0%", "100.0%", "0"], name
    for name in ("brisk", "surf", "surf-brisk"):
        assert name in rows or f"Skipping {name}: the installed OpenCV has no" in output
    assert cv2.imread("compare.png").shape[1] > 1000


def test_compare_refuses_bad_input_before_any_work(data, tmp_path):
    (tmp_path / "a.jpg").write_text("no picture")
    (tmp_path / "bad.csv").write_text("image,id\na.jpg,p1\n")
    (tmp_path / "alien.csv").write_text("image,id\na.jpg,q1\n")
    assert "a.jpg: This is not an image" in lab("compare", "--photos", "bad.csv", data=data)
    assert "No photo is labelled" in lab("compare", "--photos", "alien.csv", data=data)
    assert "Choose from sift" in lab("compare", "--only", "sfit", data=data)
    assert "folder that exists" in lab("compare", "--chart", "no/such.png", data=data)
    assert "shows no paintings" in lab("compare", data=fill(tmp_path / "empty", []))


def test_an_evolved_operator_is_saved_and_recognizes(data, tmp_path, monkeypatch):
    monkeypatch.setattr(evolution, "PAIRS", 2)
    output = lab("evolve", "--generations", 2, data=data)
    assert {"plain", "default", "Perez", "evolved"} <= table(output).keys()
    assert json.loads((tmp_path / "operator.json").read_text())["generations"] == 2
    assert str(Operator.load(tmp_path / "operator.json")) in output
    assert "already exists" in lab("evolve", data=data)

    Operator(("sub", "I", "I")).save(tmp_path / "blind.json", {})
    for file, recall in (("operator.json", "100.0%"), ("blind.json", "0.0%")):
        options = ("--only", "default", "--views", 2, "--chart", "c.svg", "--operator", file)
        rows = table(lab("compare", *options, data=data))
        assert (rows["default"][0], rows["evolved"][0]) == ("100.0%", recall)


def drawing(shape, rng):
    canvas = rng.integers(150, 180, (120, 120, 3), np.uint8)
    for x, y in rng.integers(20, 100, (5, 2)).tolist():
        if shape == "Rings":
            cv2.circle(canvas, (x, y), 18, (0, 0, 0), 2)
        else:
            cv2.line(canvas, (x, 0), (x, 120), (0, 0, 0), 2)
    return prepare_pixels(canvas, "default")


def test_categorize_writes_only_when_told_and_never_learns_from_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(hmax, "WIDTHS", (3,))
    monkeypatch.setattr(hmax, "FILTERS", 80)
    rng = np.random.default_rng(0)
    kinds = ["Rings", "Stripes"]
    rows = [(f"k{n}", {"extra": {"Genre": k}}, drawing(k, rng)) for n, k in enumerate(5 * kinds)]
    rows += [(kind.lower(), {"extra": {"Value": "9"}}, drawing(kind, rng)) for kind in kinds]
    data = fill(tmp_path / "data", rows)
    assert "Genre, Value" in lab("categorize", data=data)
    assert "Too few examples" in lab("categorize", "--field", "value", data=data)

    with Store.open(Settings(data=data)) as store:
        before = store.head().revision
        output = lab("categorize", "--field", "genre", data=data)
        assert "on 10 paintings: 100.0%. Chance is 50.0%" in output
        assert (table(output)["rings"][0], table(output)["stripes"][0]) == ("Rings", "Stripes")
        assert store.head().revision == before

        lab("categorize", "--field", "genre", "--apply", data=data)
        extra = {"Value": "9", "Genre": "Rings", "Genre (suggested)": "Rings"}
        assert (store.get("rings").fields.extra, store.head().revision) == (extra, before + 1)

        field = Field("genre", store.records())
        assert "rings" not in field.examples(store.records())
        assert field.apply(store, {"k0": "Stripes", "gone": "Rings"}) == 0


def test_spellings_of_a_category_are_one_and_rare_ones_are_left_out():
    labels = dict(enumerate(["Still life"] * 3 + ["still life", "STILL LIFE", "Portrait"]))
    assert usable_examples(labels) == (dict.fromkeys(range(5), "Still life"), ["Portrait"])


def test_the_orb_preset_reindexes_and_serves(tmp_path):
    data = fill(tmp_path / "data", [(f"p{n}", {}, prepared(n)) for n in range(3)])
    artglance("reindex", "--method", "orb", "--data", data)
    with Server(data) as server:
        assert server.client.get("/health").json()["method"] == "orb"
        assert [m["painting"]["id"] for m in server.recognize(photo(2))["matches"]] == ["p2"]
        assert server.recognize(photo(50))["matches"] == []
