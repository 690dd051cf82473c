"""Shapes, details and recordings on their way through sheets, exports and backups."""

import json

import numpy as np

from artglance.imaging.encode import encode_jpeg
from artglance.simulation.objects import view_of
from artglance.simulation.paintings import paint
from artglance_server.demo_guide import recording
from artglance_server.store.guide import code_of
from tests.server.importing.conftest import Museum

OUTLINE = [[0.5, 0.5], [0.75, 0.5], [0.75, 0.75]]
DETAILS = [{"title": "Salt & <b>pepper</b>", "text": "", "outline": OUTLINE}]


def indexings(museum):
    return {i: r.references[0].indexing for i, r in museum.records().items()}


def test_a_museums_sheet_gives_shape_and_size_and_a_later_one_changes_them(museum):
    for number in (1, 2, 3):
        museum.image(f"{number}.jpg", number)
    header = "Inventarnummer,Bild,Objektart,Maße,Shape,Details"
    rows = [
        "1,1.jpg,Skulptur,40 cm,,dusty",
        "2,2.jpg,Gemälde,210 x 160 cm,round,",
        "3,3.jpg,,,oval,",
    ]
    museum.run("import", museum.sheet(header, *rows))
    assert indexings(museum) == {"1": "round", "2": "close-ups", "3": ""}
    assert museum.field("extra")["1"]["Details"] == "dusty"
    assert museum.field("extra")["2"]["Shape"] == "round"
    rows[1] = rows[1].replace("210 x 160", "21 x 16")
    museum.run("import", museum.sheet(header, *rows))
    assert indexings(museum)["2"] == ""


def test_a_guide_comes_back_whole_from_an_export_and_a_backup(museum, tmp_path_factory):
    museum.image("1.jpg", 1)
    for tag in ("en", "it"):
        (museum.home / f"{tag}.MP3").write_bytes(recording(tag))
    for degrees in (0, 180):
        (museum.home / f"{degrees}.jpg").write_bytes(encode_jpeg(view_of(1, degrees)))
    header = "id,image,alt_text,close_ups,label_number,audio,transcript,audio_it,details"
    row = ["1", "1.jpg", "A quay", "no", "7", "en.MP3", "Night", "it.MP3", json.dumps(DETAILS)]
    sheet = museum.sheet(header, row, "vase,0.jpg|180.jpg,,,,,,,")
    museum.run("import", sheet)
    assert museum.field("details")["1"] == DETAILS
    with museum.store() as store:
        revision = store.head().revision
    museum.run("import", sheet)
    with museum.store() as store, store.write() as writer:
        assert writer.head.revision == revision
        back = writer.require("vase").references[1].key
        writer.update("vase", {"details": [DETAILS[0] | {"picture": back}]})

    exported, restored = (Museum(tmp_path_factory.mktemp("other")) for _ in range(2))
    museum.run("export", museum.home / "out")
    exported.run("import", museum.home / "out/catalogue.csv")
    museum.run("backup", museum.home / "backup")
    restored.run("restore", museum.home / "backup")
    for copy in (exported, restored):
        painting, vase = copy.records().values()
        assert painting.fields == museum.records()["1"].fields
        assert vase.fields.details[0]["picture"] == vase.references[1].key
        with copy.store() as store:
            assert store.recordings.read(painting.fields.translations["it"]["audio"]) == recording(
                "it"
            )
    assert code_of(restored.records()["1"].work) == code_of(museum.records()["1"].work)


def test_a_bad_recording_is_reported_and_holds_up_nothing_else(museum):
    museum.stock(2)
    sheet = museum.sheet("id,title,audio", "1,New,missing.mp3", "2,Newer,2.jpg")
    report = " ".join(museum.run("import", sheet, "--force", status=1).split())
    assert "missing.mp3 is not a file" in report
    assert "not an MP3, M4A or Ogg" in report
    assert museum.field("audio") == {"1": "", "2": ""}


def test_details_stay_when_an_import_replaces_the_picture_unless_it_gives_new_ones(museum):
    def replace_picture(left, details):
        work = paint(1, 640)
        (museum.home / "1.jpg").write_bytes(encode_jpeg(work[:, round(left * work.shape[1]) :]))
        museum.run(
            "import", museum.sheet("id,image,details", ["1", "1.jpg", details]), "--overwrite"
        )
        return museum.field("details")["1"][0]["outline"]

    assert replace_picture(0, json.dumps(DETAILS)) == OUTLINE
    moved = replace_picture(0.2, json.dumps(DETAILS))
    assert np.allclose(moved, [[0.375, 0.5], [0.6875, 0.5], [0.6875, 0.75]], atol=0.005)
    redrawn = [[0.1, 0.1], [0.2, 0.1], [0.2, 0.2]]
    assert replace_picture(0.1, json.dumps([DETAILS[0] | {"outline": redrawn}])) == redrawn
