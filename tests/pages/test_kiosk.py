import numpy as np
import pytest
from playwright.sync_api import expect

from artglance.imaging.encode import encode_jpeg
from tests.pages.scenes import SIZE, hang, until, upload, view, wall
from tests.server.walls import label


@pytest.fixture
def kiosk(server, device):
    """Opens the kiosk on a paired tablet."""

    def open_(settings="", before=None, **options):
        page = device(**{"service_workers": "block", **options})
        if before:
            before(page)
        page.goto(f"{server.url}/#key={server.make_key('kiosk')}&{settings}")
        expect(page.locator("#browse")).to_be_visible()
        return page

    return open_


def title(page):
    return page.locator("#card h2")


def test_a_walk_past_paintings(server, kiosk, camera, audit):
    page = kiosk(viewport={"width": 1024, "height": 768})
    audit(page)
    first = view(0)
    camera.show(first.photo)
    expect(title(page)).to_have_text("Study 0")
    expect(page.locator("#announcement")).to_have_text("Study 0, Artglance workshop")

    # The outline lies on the painting as the cropped video shows it.
    stage = page.locator("#stage").bounding_box()
    room = np.array([stage["width"], stage["height"]])
    corners = (first.outline - np.divide(SIZE, 2)) * (room / SIZE).max() + room / 2
    outline = page.locator(".outline")
    box = outline.evaluate("(path) => path.getBoundingClientRect().toJSON()")
    drawn = [box[edge] for edge in ("left", "top", "right", "bottom")]
    assert drawn == pytest.approx([*corners.min(0), *corners.max(0)], abs=12)

    with page.expect_request("**/recognize?*"):
        camera.show(view(0, shift=(0.05, 0)).photo)
    camera.show(wall())
    expect(page.locator("#card .eyebrow")).to_have_text("Last seen")
    expect(outline).to_have_count(0)
    counted = server.client.get("/counts").json()["paintings"]
    assert [(each["id"], each["matches"]) for each in counted] == [("p0", 1)]  # not one a frame

    camera.show(view(2, view(1, fill=0.6, shift=(-0.05, 0)).photo, fill=0.3, shift=(0.27, 0)).photo)
    expect(title(page)).to_have_text("Study 1")
    expect(outline).to_have_count(2)
    audit(page)
    page.locator("#choices").get_by_role("button", name="Study 2").press("Enter")
    expect(title(page)).to_have_text("Study 2")
    expect(title(page)).to_be_focused()
    page.locator(".outline:not(.chosen)").click()
    expect(title(page)).to_have_text("Study 1")


def test_the_neighbour_of_an_unknown_painting_is_never_in_view(kiosk, camera):
    camera.show(view(1).photo)
    page = kiosk()
    expect(page.locator("#card .eyebrow")).to_have_text("In view")
    camera.show(view(1, view(99, fill=0.5).photo, fill=0.45, shift=(0.35, 0)).photo)
    expect(page.locator("#card .eyebrow")).to_have_text("Last seen")
    page.get_by_role("button", name="Close").click()
    page.reload()
    expect(page.locator("#choices-title")).to_have_text("To the side:")
    expect(page.locator("#card")).to_be_hidden()
    page.get_by_role("button", name="Study 1").click()
    expect(title(page)).to_have_text("Study 1")
    expect(page.locator("#card .eyebrow")).to_have_text("In the collection")


def test_a_similar_work_is_never_offered_as_the_work_itself(server, kiosk):
    reply = server.recognize(encode_jpeg(view(2).photo))
    reply["suggestions"] = [reply["matches"].pop() | {"reason": "similar"}]
    page = kiosk(before=lambda page: page.route("**/recognize?*", lambda r: r.fulfill(json=reply)))
    expect(page.locator("#choices-title")).to_contain_text("It resembles")
    page.get_by_role("button", name="Study 2").click()
    expect(page.locator("#card .eyebrow")).to_have_text("A similar work, not the one you saw")


def test_an_unsure_match_in_a_single_frame_opens_no_card(server, kiosk):
    fluke = server.recognize(encode_jpeg(view(2).photo))
    fluke["matches"][0]["confidence"] = 0.8

    def once(page):
        page.route("**/recognize?*", lambda route: route.fulfill(json=fluke), times=1)
        page.on("requestfinished", lambda r: r.method == "POST" and sent.append(r.url))

    sent = []
    page = kiosk(before=once)
    until(page, lambda: len(sent) >= 2)
    expect(page.locator("#card")).to_be_hidden()


def test_frames_are_small_one_at_a_time_and_only_when_the_view_changes(kiosk, camera):
    held = []
    page = kiosk(before=lambda page: page.route("**/recognize?*", lambda route: held.append(route)))
    until(page, lambda: held)
    camera.show(view(0).photo)
    page.wait_for_timeout(600)
    assert len(held) == 1
    with page.expect_response("**/recognize?*") as first:
        page.unroute("**/recognize?*")
    assert first.value.json()["width"] == 800
    expect(page.locator(".outline")).to_have_count(1)

    sent = []
    with page.expect_request("**/health"):
        pass
    page.on("request", lambda request: sent.append(request.method))
    camera.show(view(0, noise=5).photo)
    page.wait_for_timeout(1000)
    assert set(sent) == {"GET"}


def test_browsing_in_another_language_and_the_reset_when_idle(server, kiosk, audit):
    italian = {"translations": {"it": {"title": "Veduta del porto"}}}
    server.client.patch("/paintings/p1", json=italian).raise_for_status()
    page = kiosk("room=1&lang=fr", before=lambda page: page.clock.install())
    page.get_by_role("button", name="Parcourir").click()
    expect(page.locator("#gallery .title")).to_have_text(["Study 0", "Study 1", "Study 2"])
    audit(page)
    page.locator("#search").fill("stuby p1")
    expect(page.locator("#gallery .title")).to_have_text(["Study 1"])
    page.get_by_role("button", name="Study 1").click()

    page.locator("#language").select_option("it")
    expect(title(page)).to_have_text("Veduta del porto")
    expect(title(page)).to_have_attribute("lang", "it")
    expect(page.locator("#place")).to_have_text("Sala 1")

    page.clock.fast_forward("02:00")
    expect(page.locator("#card")).to_be_hidden()
    expect(page.locator("#place")).to_have_text("Salle 1")


def test_an_emptied_room_falls_back_to_the_whole_collection(kiosk, camera):
    camera.show(view(3).photo)
    expect(title(kiosk("room=gone"))).to_have_text("Study 3")


def test_a_visitors_phone_without_https_can_choose_a_photo(server, device, audit):
    page = device(viewport={"width": 360, "height": 700}, locale="de-CH")
    page.goto(server.url.replace("127.0.0.1", "museum.test"))
    expect(page.locator("#no-camera")).to_contain_text("sichere Adresse")
    expect(page.locator("#browse")).to_be_hidden()
    audit(page)
    page.set_input_files("#file", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": b"text"})
    expect(page.locator("#status")).to_contain_text("nicht lesbar")
    page.set_input_files("#file", upload("dark.jpg", wall() // 30))
    expect(page.locator("#status")).to_contain_text("zu dunkel")
    page.set_input_files("#file", upload("photo.jpg", view(3).photo))
    expect(title(page)).to_have_text("Study 3")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_refused_camera_is_explained(kiosk):
    expect(kiosk(permissions=[]).locator("#no-camera")).to_contain_text("Allow the camera")


def test_a_card_without_picture_rights_shows_no_picture(server, kiosk, camera):
    hang(server, 7, room="3", picture_forbidden=True, link="https://museum.test/7", rights="©")
    camera.show(view(7).photo)
    page = kiosk()
    expect(page.get_by_role("link")).to_have_attribute("href", "https://museum.test/7")
    expect(page.locator("#card img")).to_have_count(0)


def test_an_unknown_painting_leads_to_its_label(server, kiosk, camera):
    if not server.anonymous.get("/health").json()["reads_labels"]:
        pytest.skip("needs the extra `text`")
    hang(server, 8, title="Evening over the Marshes", room="3")
    photo = view(97, shift=(-0.15, 0)).photo
    card = label("Artglance workshop", "Evening over the Marshes", size=22)
    photo[200 : 200 + len(card), 600 : 600 + card.shape[1]] = card
    camera.show(photo)
    page = kiosk()
    expect(page.locator("#status")).to_contain_text("label beside the painting")
    expect(page.locator("#choices-title")).to_contain_text("From the label")
    expect(page.locator("#choices .title").first).to_have_text("Evening over the Marshes")
    expect(page.locator("#card")).to_be_hidden()


def test_a_reading_counts_only_when_the_same_label_repeats_it(server, device):
    def reading(x, words, *ids):
        return {
            "text": [{"text": words, "outline": [[x, 0], [x + 90, 0], [x + 90, 20], [x, 20]]}],
            "matches": [],
            "suggestions": [{"painting": {"id": id_}, "reason": "label"} for id_ in ids],
        }

    walk = [
        (reading(0, "Quay at dusk", "quay"), []),
        (reading(10, "Quarry at dusk", "quarry"), []),  # misread once
        (reading(20, "Quay at dusk", "quay"), ["quay"]),
        (reading(500, "Quay at dusk", "quay"), ["quay"]),  # the hand jerks
        (reading(900, "The old quarry", "quarry"), []),  # another label starts afresh
        (reading(905, "The old quarry", "quarry"), ["quarry"]),
    ]
    page = device()
    page.goto(f"{server.url}/admin")
    agreed = page.evaluate(
        """async (replies) => {
            const track = new (await import("/static/kiosk/labels.js")).LabelTrack();
            return replies.map((reply) => track.add(reply).map(({ id }) => id));
        }""",
        [reply for reply, _ in walk],
    )
    assert agreed == [ids for _, ids in walk]
