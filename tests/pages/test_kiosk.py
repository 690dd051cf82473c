"""The visitor's page, with a camera or a photo."""

from functools import partial

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from artglance.imaging.encode import encode_jpeg
from tests.pages.scenes import SIZE, hang, until, upload, view, wall
from tests.pages.visitors import (
    check,
    edit,
    open_kiosk,
    open_phone,
    pick,
    pinch,
    presence,
    scan,
    tap,
    title,
)
from tests.server.walls import label

WIDE = {"width": 1400, "height": 504}  # the viewfinder then shows all that the camera sees


@pytest.fixture
def kiosk(server, device):
    return partial(open_kiosk, device, server)


def without_label_reading(server):
    def answer(route):
        route.fulfill(json=server.anonymous.get("/health").json() | {"reads_labels": False})

    return lambda page: page.route("**/health", answer)


def test_a_walk_past_paintings(server, kiosk, camera, audit):
    count_canvases = """window.canvases = new Set();
        const { toBlob } = HTMLCanvasElement.prototype;
        HTMLCanvasElement.prototype.toBlob = function (...rest) {
            canvases.add(this);
            toBlob.apply(this, rest);
        }"""
    page = kiosk(before=lambda page: page.add_init_script(count_canvases))
    check(page, audit)
    first = view(0, fill=0.5)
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

    # Nothing is sent that the viewfinder does not show.
    with page.expect_response("**/recognize?*") as frame:
        camera.show(view(0, shift=(0.05, 0)).photo)
    sent = frame.value.json()
    assert sent["width"] / sent["height"] == pytest.approx(room[0] / room[1], abs=0.01)
    camera.show(wall())
    expect(presence(page)).to_have_text("Last seen")
    expect(outline).to_have_count(0)
    counted = server.client.get("/counts").json()["paintings"]
    assert [(each["id"], each["matches"]) for each in counted] == [("p0", 1)]  # not one a frame

    camera.show(
        view(2, view(1, fill=0.4, shift=(-0.05, 0)).photo, fill=0.25, shift=(0.15, 0)).photo
    )
    expect(title(page)).to_have_text("Study 1")
    expect(outline).to_have_count(2)
    check(page, audit)
    page.locator("#choices").get_by_role("button", name="Study 2").press("Enter")
    expect(title(page)).to_have_text("Study 2")
    expect(title(page)).to_be_focused()
    expect(title(page)).to_have_css("outline-style", "solid")
    page.locator(".outline:not(.chosen)").tap()
    expect(title(page)).to_have_text("Study 1")
    assert page.evaluate("canvases.size") == 1

    page.keyboard.press("Escape")
    expect(page.locator("#card")).to_be_hidden()
    page.locator("#choices").get_by_role("button", name="Study 2").focus()
    camera.show(wall())
    expect(page.locator("#reading")).to_be_focused()


def test_the_neighbour_of_an_unknown_painting_is_never_in_view(kiosk, camera):
    camera.show(view(1).photo)
    page = kiosk(viewport=WIDE)
    expect(presence(page)).to_have_text("In view")
    camera.show(view(1, view(99, fill=0.5).photo, fill=0.45, shift=(0.35, 0)).photo)
    expect(presence(page)).to_have_text("Last seen")
    tap(page, "Close")
    expect(page.locator("#choices-title")).to_have_text("To the side:")
    expect(page.locator("#card")).to_be_hidden()
    page.get_by_role("button", name="Study 1").click()
    expect(title(page)).to_have_text("Study 1")
    expect(presence(page)).to_have_text("In the collection")


def test_a_similar_work_is_never_offered_as_the_work_itself(server, kiosk):
    reply = server.recognize(encode_jpeg(view(2).photo))
    reply["suggestions"] = [reply["matches"].pop() | {"reason": "similar"}]
    page = kiosk(before=lambda page: page.route("**/recognize?*", lambda r: r.fulfill(json=reply)))
    expect(page.locator("#choices-title")).to_contain_text("It resembles")
    page.get_by_role("button", name="Study 2").click()
    expect(presence(page)).to_have_text("A similar work, not the one you saw")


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
    page = kiosk(
        before=lambda page: page.route("**/recognize?*", lambda route: held.append(route)),
        viewport=WIDE,
    )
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


def test_a_pick_stays_while_the_camera_faces_another_work(kiosk, camera):
    page = kiosk()
    page.locator("#browse").tap()
    camera.show(view(0).photo)
    tap(page, "Study 2")
    expect(page.locator("#choices .title")).to_have_text(["Study 0"])
    expect(title(page)).to_have_text("Study 2")

    page.clock.fast_forward(2000)
    camera.show(view(1).photo)
    expect(title(page)).to_have_text("Study 1")


def test_a_paused_video_plays_again(kiosk, camera):
    page = kiosk()
    until(page, lambda: page.evaluate("video.readyState") >= 2)
    page.evaluate("video.pause()")
    camera.show(view(0).photo)
    expect(title(page)).to_have_text("Study 0")


def test_an_unknown_work_gets_a_message_and_a_way_on(server, kiosk, camera, audit):
    camera.show(view(99).photo)
    page = kiosk(before=without_label_reading(server))
    until(page, lambda: page.clock.fast_forward(1000) or page.locator("#ways").is_visible())
    expect(page.locator("#status")).to_have_text("No work that we know is in view")
    check(page, audit)
    tap(page, "Find by name")
    expect(page.locator("#gallery")).to_be_visible()


def test_a_phone_walks_out_of_its_room_and_is_never_reset(server, device, camera, audit):
    camera.show(view(3).photo)
    page = open_phone(device, f"{server.url}/#room=1")
    expect(title(page)).to_have_text("Study 3")
    expect(page.locator("#place")).to_have_text("Room 2")
    check(page, audit)
    camera.show(wall())
    expect(presence(page)).to_have_text("Last seen")
    page.clock.fast_forward("02:00")
    page.clock.run_for(1500)
    assert title(page).is_visible()


def test_a_card_and_a_tile_follow_the_catalogue(server, kiosk):
    hang(server, 6, room="3")
    page = kiosk()
    pick(page, "Study 6")
    expect(page.locator("#card img")).to_have_count(1)
    edit(server, "p6", title="Renamed", picture_forbidden=True)
    expect(title(page)).to_have_text("Renamed")
    expect(page.locator("#card img")).to_have_count(0)

    page.locator("#browse").tap()
    tile = page.get_by_role("button", name="Renamed")
    tile.focus()
    edit(server, "p6", artist="A pupil")
    expect(tile).to_contain_text("A pupil")
    expect(tile).to_be_focused()
    edit(server, "p6", hidden=True)
    expect(tile).to_have_count(0)
    expect(page.locator("#card")).to_be_hidden()


def test_an_emptied_room_falls_back_to_the_whole_collection(kiosk, camera):
    camera.show(view(3).photo)
    expect(title(kiosk("room=gone"))).to_have_text("Study 3")


def test_a_visitors_phone_without_https_can_choose_a_photo(server, device, audit):
    address = server.url.replace("127.0.0.1", "museum.test")
    page = open_phone(device, address, without_label_reading(server), locale="de-CH")
    expect(page.locator("#no-camera")).to_contain_text("sichere Adresse")
    expect(page.locator("#browse")).to_be_hidden()
    check(page, audit)
    page.set_input_files("#file", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": b"text"})
    expect(page.locator("#status")).to_contain_text("nicht lesbar")
    page.set_input_files("#file", upload("dark.jpg", wall() // 30))
    expect(page.locator("#status")).to_contain_text("zu dunkel")
    expect(page.locator("#ways")).to_contain_text("QR-Code", use_inner_text=True)
    expect(page.locator("#ways").get_by_role("button")).to_have_count(0)
    page.set_input_files("#file", upload("photo.jpg", view(3).photo))
    expect(title(page)).to_have_text("Study 3")


def test_a_photo_follows_the_catalogue_and_a_revoked_key(server, kiosk):
    hang(server, 5, room="3")
    page = kiosk()
    page.set_input_files("#file", upload("photo.jpg", view(5).photo))
    expect(page.locator(".outline")).to_have_count(1)
    server.client.delete("/paintings/p5").raise_for_status()
    expect(page.locator("#card")).to_be_hidden()
    expect(page.locator(".outline")).to_have_count(0)

    page.locator("#live").press("Enter")
    expect(page.locator("#reading")).to_be_focused()

    page.set_input_files("#file", upload("photo.jpg", view(0).photo))
    expect(title(page)).to_have_text("Study 0")
    for key in server.client.get("/keys").json()["items"]:
        if key["role"] == "kiosk":
            server.client.delete(f"/keys/{key['id']}")
    page.set_input_files("#file", upload("photo.jpg", view(1).photo))
    expect(page.locator("#pairing")).to_be_visible()


def test_a_shared_link_opens_one_work_and_no_camera(server, kiosk, device, audit):
    page = kiosk("room=2", permissions=[])
    expect(page.locator("#no-camera")).to_contain_text("Allow the camera")
    pick(page, "Study 3")
    tap(page, "Share")
    link = scan(page.locator("#share-code"))
    check(page, audit)

    phone = open_phone(device, link, permissions=["camera", "clipboard-read", "clipboard-write"])
    expect(title(phone)).to_have_text("Study 3")
    phone.reload()
    expect(title(phone)).to_have_text("Study 3")
    expect(phone.locator("#browse")).to_be_hidden()
    assert phone.evaluate("video.srcObject") is None
    check(phone, audit)
    tap(phone, "Share")
    tap(phone, "Copy the link")
    expect(phone.locator("#share-status")).to_have_text("Copied.")
    assert phone.evaluate("navigator.clipboard.readText()") == link

    phone.goto(f"{server.url}/#work=p3")  # an id is no code
    expect(phone.locator("#status")).to_have_text("That work is not on view just now")
    tap(phone, "Camera")
    until(phone, lambda: phone.evaluate("video.srcObject !== null"))


def test_details_are_marked_in_the_view_and_open_zoomed(server, kiosk, camera, audit):
    hang(server, 7, room="3", link="https://museum.test/7")
    square = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    centres = np.array([[0.25, 0.3], [0.7, 0.6]])
    details = [
        {"title": name, "text": f"About {name}", "outline": (centre + 0.1 * square).tolist()}
        for name, centre in zip(("Moon", "Sail"), centres, strict=True)
    ]
    edit(server, "p7", details=details)
    scene = view(7)
    camera.show(scene.photo)
    page = kiosk(viewport=WIDE)
    markers = page.locator("#markers button")
    expect(markers).to_have_count(2)

    corners = np.float32(square > 0), np.float32(scene.outline)
    spots = cv2.perspectiveTransform(centres[None], cv2.getPerspectiveTransform(*corners))[0]
    scale = page.locator("#stage").bounding_box()["width"] / SIZE[0]

    def are_at(spots):
        boxes = [marker.bounding_box() for marker in markers.all()]
        drawn = [[box["x"] + box["width"] / 2, box["y"] + box["height"] / 2] for box in boxes]
        return abs(np.divide(drawn, scale) - spots).max() < 0.02 * np.ptp(scene.outline[:, 0])

    assert are_at(spots)
    check(page, audit)
    # They move with the camera, even before the server has answered.
    page.route("**/recognize?*", lambda route: None)
    camera.show(np.roll(scene.photo, (-22, 53), (0, 1)))
    until(page, lambda: are_at(np.add(spots, (53, -22))))
    page.unroute("**/recognize?*")

    tap(page, "2. Sail")
    viewer = page.get_by_role("dialog")
    expect(viewer).to_contain_text("About Sail")
    box, ring = viewer.locator(".zoomable").bounding_box(), viewer.locator("polygon")
    until(page, lambda: ring.bounding_box()["height"] > box["height"] / 2)
    near = ring.bounding_box()
    assert near["x"] + near["width"] / 2 == pytest.approx(box["width"] / 2, abs=5)
    tap(page, "Zoom out")
    far = ring.bounding_box()["width"]
    assert far < 0.7 * near["width"]
    pinch(page, 50, 75)
    assert ring.bounding_box()["width"] == pytest.approx(1.5 * far, rel=0.05)
    viewer.get_by_role("button", name="Next detail").press("Enter")
    expect(viewer).to_contain_text("About Moon")
    check(page, audit)

    edit(server, "p7", picture_forbidden=True)
    expect(page.locator("#card img")).to_have_count(0)
    page.locator(".details").get_by_role("button", name="Sail").press("Enter")
    expect(viewer).to_contain_text("About Sail")
    expect(page.locator("#card img")).to_have_count(0)
    page.go_back()
    expect(viewer).to_have_count(0)
    expect(page.get_by_role("link")).to_have_attribute("href", "https://museum.test/7")


def test_an_unknown_painting_leads_to_its_label(server, kiosk, camera):
    if not server.anonymous.get("/health").json()["reads_labels"]:
        pytest.skip("needs the extra `text`")
    hang(server, 8, title="Evening over the Marshes", room="3")
    photo = view(97, shift=(-0.15, 0)).photo
    card = label("Artglance workshop", "Evening over the Marshes", size=22)
    photo[200 : 200 + len(card), 600 : 600 + card.shape[1]] = card
    camera.show(photo)
    page = kiosk(viewport=WIDE)
    status = page.locator("#status")
    until(page, lambda: page.clock.fast_forward(1000) or "label beside" in status.inner_text())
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
