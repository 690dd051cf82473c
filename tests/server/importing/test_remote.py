"""Images by URL, and IIIF."""

import json
from contextlib import closing

import pytest

from artglance.imaging.encode import encode_jpeg
from artglance.simulation.paintings import paint
from artglance_server.errors import InvalidError
from artglance_server.importing.images import download
from artglance_server.importing.sources.iiif_images import sizes_to_ask
from tests.server.importing.conftest import rescanned
from tests.server.samples import picture, prepared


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
    site.files |= {"/a.jpg": rescanned(0), "/b.jpg": picture(2)}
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
    assert sizes_to_ask({"width": 12000, "height": 9000} | info)[0] == size


@pytest.mark.parametrize(("body", "message"), [(b"<html>", "not JSON"), (b"[1]", "not an IIIF")])
def test_what_is_not_iiif_is_refused(museum, site, body, message):
    site.files["/x"] = body
    assert message in museum.run("import", f"{site.url}/x", status=1)
    assert not museum.data.exists()


def publish(site, **documents):
    site.files |= {f"/{path}": json.dumps(each).encode() for path, each in documents.items()}


def manifest(url, *canvases, title="Mill"):
    return {"id": url, "type": "Manifest", "label": title, "items": list(canvases)}


def test_pages_that_repeat_first_are_followed_and_counted(museum, site):
    site.files |= {f"/{n}.jpg": picture(n) for n in range(3)}
    top = {"@type": "sc:Collection", "first": "p0", "total": 3}
    for n in range(3):
        work = manifest(f"{site.url}/w{n}", canvas(site.url, n, ""))
        publish(site, all=top, **{f"p{n}": top | {"manifests": [work], "next": f"p{(n + 1) % 3}"}})
    assert "3 added" in museum.run("import", f"{site.url}/all")
    publish(site, p1=top | {"manifests": []})
    assert "1 of its total of 3" in museum.run("import", f"{site.url}/all", status=1)


@pytest.mark.parametrize(
    "fault", [404, 500, b"<html>Sorry</html>", picture(5)[:3000]], ids=["404", "500", "page", "cut"]
)
def test_when_the_service_fails_the_manifests_own_image_is_used(museum, site, fault):
    publish(site, m=manifest(f"{site.url}/m", canvas(site.url, "a", "")))
    site.answer = lambda path: picture(0) if path == "/a.jpg" else site.files.get(path, fault)
    museum.run("import", f"{site.url}/m")
    assert museum.fingerprints() == {"m": [prepared(0).fingerprint]}


def test_at_level_0_the_whole_picture_is_better_than_a_thumbnail():
    info = {"width": 3000, "height": 2000, "profile": "level0", "type": "ImageService3"}
    assert sizes_to_ask(info | {"sizes": [{"width": 150, "height": 100}]}) == ["max", "150,100"]


@pytest.mark.parametrize(
    "selector",
    [
        {"type": "ImageApiSelector", "region": "0,0,200,100"},
        {"type": "FragmentSelector", "value": "xywh=pixel:0,0,200,100"},
    ],
)
@pytest.mark.parametrize("service", [True, False])
def test_a_region_is_honoured(museum, site, selector, service):
    side = canvas(site.url, "a", "")
    annotation = side["items"][0]["items"][0]
    image = annotation["body"]["items"][0]
    annotation["body"] = {"type": "SpecificResource", "source": image, "selector": selector}
    publish(site, m=manifest(f"{site.url}/m", side))
    site.files["/a.jpg"] = picture(0)
    if service:
        publish(site, **{"a/info.json": {"width": 9000, "height": 9000}})
        site.files["/a/0,0,200,100/full/0/default.jpg"] = encode_jpeg(paint(0, 480)[:100, :200])
    museum.run("import", f"{site.url}/m")
    (reference,) = museum.records()["m"].references
    assert (reference.width, reference.height, "/a.jpg" in site.asked) == (200, 100, not service)
    assert "1 unchanged" in museum.run("import", f"{site.url}/m")


def test_two_hosts_with_one_path_are_two_works(museum, site):
    site.files |= {f"/{n}.jpg": picture(n) for n in range(4)}
    works = [
        manifest(f"https://{n}.invalid/iiif/1/manifest", canvas(site.url, n, ""), title=f"Work {n}")
        for n in range(4)
    ]
    publish(site, a=works[0], b=works[1], both={"type": "Collection", "items": works[2:]})
    for path in ["a", "b", "both"] * 2:
        museum.run("import", f"{site.url}/{path}")
    others = {f"{n}.invalid/iiif/1": f"Work {n}" for n in (1, 2, 3)}
    assert museum.field("title") == {"iiif/1": "Work 0"} | others


@pytest.mark.parametrize("labels", [("Vorderseite", "Rückseite"), ("Face", "Revers, détail 2")])
def test_sides_are_views_of_one_work_in_any_language(museum, site, labels):
    site.files |= {f"/{n}.jpg": picture(n) for n in range(2)}
    sides = [canvas(site.url, n, label) for n, label in enumerate(labels)]
    title = {"de-x-leicht": ["Eine Mühle"], "de": ["Windmühle"]}
    publish(site, m=manifest(f"{site.url}/m", *sides, title=title))
    museum.run("import", f"{site.url}/m")
    record = museum.records()["m"]
    assert (record.fields.title, len(record.references)) == ("Windmühle", 2)
    assert record.fields.translations["de-x-leicht"] == {"title": "Eine Mühle"}


def test_retry_after_may_be_a_date(site, monkeypatch):
    pauses, site.wait, site.answer = [], 90, lambda path: 429
    monkeypatch.setattr(download.Fetcher, "_pause", lambda _, host, seconds: pauses.append(seconds))
    with closing(download.Fetcher()) as fetcher, pytest.raises(InvalidError):
        fetcher.json(site.url)
    assert max(pauses) == pytest.approx(90, abs=1)
