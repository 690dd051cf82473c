"""A sheet sent over HTTP."""

import json

from tests.server.samples import picture


def send(server, name, text, *pictures, **options):
    files = [("sheet", (name, text)), *(("image", each) for each in pictures)]
    return server.client.post("/imports", files=files, data={"options": json.dumps(options)})


def test_an_uploaded_sheet_opens_no_path_and_no_address(server, museum, site):
    private = museum.image("private.jpg", 1)
    site.answer = lambda path: picture(2)
    cells = [
        private,
        f"file://{private}",
        f"{'../' * 9}{private}",
        f"{site.url}/a.jpg",
        "S:\\x\\ok.JPG",
    ]
    text = "id,image\n" + "".join(f"u{n},{cell}\n" for n, cell in enumerate(cells))
    upload = ("../../sheet.csv", text, ("../ok.jpg", picture(93)))
    plan = send(server, *upload).json()
    assert (plan["applied"], server.client.get("/paintings/u4").status_code) == (False, 404)
    reply = send(server, *upload, plan=plan["plan"])
    assert reply.json()["summary"] == "1 added, 0 changed, 0 unchanged, 4 with no image."
    change = server.client.get(f"/history/{reply.headers['Artglance-Change']}").json()
    assert [each["id"] for each in change["paintings"]] == ["u4"]

    collection = json.dumps({"type": "Collection", "items": [{"id": f"{site.url}/m"}]})
    assert "downloads nothing" in send(server, "all.json", collection).text
    assert site.asked == []
    for refused in (
        send(server, "..", text),
        send(server, "a.csv", text, dates="sideways"),
        send(server, "a.xlsx", b"PK"),
        send(server, "a.csv", text, encoding="rot13"),
        server.client.post("/imports", data={"sheet": "id"}),
    ):
        assert refused.status_code == 422, refused.text
    assert server.client.post("/imports/held/none/accept").status_code == 404
