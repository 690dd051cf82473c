"""Images by URL, and IIIF."""

import json

import pytest

from artglance_server.importing.images import download
from artglance_server.importing.sources.iiif_images import size_to_ask
from tests.server.samples import picture


def test_urls_are_retried_and_downloaded_again_only_when_changed(museum, site):
    answers = [503, 429]
    site.files["/a.jpg"] = picture(0)
    site.answer = lambda path: (
        answers.pop() if answers and path == "/a.jpg" else site.files.get(path, 404)
    )
    address = site.url.replace("//", "//user:secret@")
    sheet = museum.sheet("id,image", f"a,{address}/a.jpg", f"b,{address}/b.jpg")
    text = museum.run("import", sheet, status=1)
    assert f"line 3 (b): {site.url}/b.jpg answered 404" in text
    assert museum.origins("a") == [f"{site.url}/a.jpg"]
    assert site.asked.count("/b.jpg") == 1
    assert "1 unchanged" in museum.run("import", sheet, status=1)
    assert site.sent == len(picture(0))
    site.files |= {"/a.jpg": picture(1), "/b.jpg": picture(2)}
    assert "1 added, 1 changed" in museum.run("import", sheet)


def test_a_failing_host_is_left_in_peace(museum, site):
    site.answer = lambda path: 503
    sheet = museum.sheet("id,image", *(f"{n},{site.url}/{n}.jpg" for n in range(50)))
    assert "keeps failing" in museum.run("import", sheet, status=1)
    assert len(set(site.asked)) <= download.GIVE_UP_AFTER + download.CONNECTIONS
    site.answer = lambda path: picture(0) if path == "/49.jpg" else 500
    assert "1 added" in museum.run("import", sheet, status=1)


def test_a_manifest_can_take_its_images_from_a_folder(museum, site):
    number = {"label": "Object number", "value": "1926.224"}
    manifest = {"type": "Manifest", "metadata": [number], "items": [canvas(site.url, "a", "")]}
    (museum.home / "manifest.json").write_text(json.dumps(manifest))
    museum.image("scans/1926_224.jpg", 0)
    museum.run("import", museum.home / "manifest.json", "--images", museum.home / "scans")
    assert (museum.origins("1926.224"), site.asked) == (["1926_224.jpg"], [])


def canvas(url, name, label):
    image = {"id": f"{url}/{name}.jpg", "type": "Image"}
    image["service"] = [{"id": f"{url}/{name}", "type": "ImageService3", "profile": "level1"}]
    page = {"type": "AnnotationPage", "items": [{"body": {"type": "Choice", "items": [image]}}]}
    return {
        "id": f"{url}/canvas/{name}",
        "type": "Canvas",
        "label": {"en": [label]},
        "items": [page],
    }


def test_a_collection_of_both_versions(museum, site):
    url = site.url
    third = {
        "type": "Manifest",
        "label": {"it": ["Porto"], "en": ["Harbour"]},
        "summary": {"none": ["<p>Boats &amp; <b>sea</b><script>x</script></p>"]},
        "homepage": [{"id": f"{url}/page"}],
        "metadata": [
            {"label": {"en": ["Accession number"]}, "value": {"none": ["007"]}},
            {"label": {"en": ["Artist"]}, "value": {"none": ["A\nDutch, 1600-1650", "B"]}},
            {"label": {"en": ["Value"]}, "value": {"none": ["100"]}},
        ],
        "items": [canvas(url, "front", "Recto"), canvas(url, "back", "Verso")],
    }
    painted = [{"resource": {"@id": f"{url}/plain.jpg"}}, {"resource": {"@id": "file:///a.jpg"}}]
    second = {
        "@id": f"{url}/works/2/manifest.json",
        "@type": "sc:Manifest",
        "label": [{"@value": "Flowers", "@language": "en"}],
        "sequences": [{"canvases": [{"images": painted}]}],
    }
    album = {"type": "Manifest", "items": [canvas(url, "m", "Mill"), canvas(url, "n", "Night")]}
    documents = {
        "/all": {
            "type": "Collection",
            "items": [{"id": f"{url}/3"}, {"id": "part"}, {"id": "lost"}],
        },
        "/part": {"@type": "sc:Collection", "manifests": ["2", "album"], "collections": ["all"]},
        "/3": third,
        "/2": second,
        "/album": album,
        "/front/info.json": {"type": "ImageService3", "width": 6000, "height": 12000},
    }
    images = ["/front/full/1024,/0/default.jpg", "/plain.jpg", "/m.jpg", "/n.jpg"]
    site.files = {path: json.dumps(each).encode() for path, each in documents.items()}
    site.files |= {path: picture(seed) for seed, path in enumerate(images)}

    assert "/lost answered 404" in museum.run(
        "import", f"{url}/all", "--exclude", "verso", status=1
    )
    assert museum.field("title") == {
        "007": "Harbour",
        "works/2": "Flowers",
        "canvas/m": "Mill",
        "canvas/n": "Night",
    }
    fields = museum.records()["007"].fields
    assert (fields.artist, fields.description, fields.link) == (
        "A; B",
        "Boats & sea",
        f"{url}/page",
    )
    assert fields.translations == {"it": {"title": "Porto"}, "en": {"title": "Harbour"}}
    assert fields.extra == {"Value": "100"}
    assert [len(record.references) for record in museum.records().values()] == [1] * 4

    del third["summary"], site.files["/2"]
    site.files["/3"], site.asked = json.dumps(third).encode(), []
    text = museum.run("import", f"{url}/all", "--hide-missing", status=1)
    assert "part of the source could not be read" in text
    museum.run("import", f"{url}/all", "--exclude", "verso", status=1)
    assert museum.field("description")["007"] == ""
    assert "/front/info.json" not in site.asked


@pytest.mark.parametrize(
    ("info", "size"),
    [
        ({}, "2048,"),
        ({"width": 800, "height": 600}, "full"),
        ({"width": 800, "height": 600, "type": "ImageService3"}, "max"),
        ({"profile": ["level2", {"maxWidth": 843}]}, "843,"),
        ({"maxArea": 750_000}, "1000,"),
        ({"profile": "level0", "sizes": [{"width": w, "height": 9} for w in (3000, 500)]}, "3000,"),
    ],
)
def test_the_size_asked_of_an_image_service(info, size):
    assert size_to_ask({"width": 12000, "height": 9000} | info) == size


@pytest.mark.parametrize(("body", "message"), [(b"<html>", "not JSON"), (b"[1]", "not an IIIF")])
def test_what_is_not_iiif_is_refused(museum, site, body, message):
    site.files["/x"] = body
    assert message in museum.run("import", f"{site.url}/x", status=1)
    assert not museum.data.exists()
