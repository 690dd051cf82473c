"""A marker is planted in every private place, and looked for in all that outsiders can get.

It walks the list of routes and their parameters, so a new one is covered without a word here.
"""

import datetime
import itertools
import re
from urllib.parse import quote

from artglance_server.api.app import all_routes
from artglance_server.api.auth import Access, rule_of
from artglance_server.fields import PaintingFields
from artglance_server.settings import Settings
from artglance_server.store import Store
from artglance_server.store.guide import code_of
from tests.server.samples import photo, picture, prepared
from tests.serving import Server, artglance

MARK = "zqprivate"
TODAY = datetime.date.today()
OFF_VIEW = {
    "hidden": {"hidden": True},
    "ended": {"show_until": str(TODAY - datetime.timedelta(1))},
    "upcoming": {"show_from": str(TODAY + datetime.timedelta(5))},
    "deleted": {},
    "never-shown": {"show_from": "2999-01-01"},
}
TEXTS = [
    name
    for name, field in PaintingFields.model_fields.items()
    if field.annotation is str and name not in ("link", "audio", "shape")
]


def plant(server):
    """Returns the private works as an admin sees them."""
    server.add("shown", picture(1), title=f"{MARK} old title", room="Hall", Lender=MARK, Price=MARK)
    server.client.patch("/paintings/shown", json={"title": "Harbour"}).raise_for_status()
    private = []
    for seed, (kind, fields) in enumerate(OFF_VIEW.items(), 2):
        name, words = f"{MARK}-{kind}", f"Harbour {MARK} {kind}"
        server.add(name, picture(seed), hidden="true")
        detail = {"title": words, "text": words, "outline": [[0, 0], [1, 0], [1, 1]]}
        changes = dict.fromkeys(TEXTS, words) | {"translations": {"it": {"title": words}}}
        changes |= {"details": [detail], "label_number": seed, "hidden": False, **fields}
        private.append(
            server.client.patch(f"/paintings/{name}", json=changes).raise_for_status().json()
        )
    for kind in ("deleted", "never-shown"):
        server.client.delete(f"/paintings/{MARK}-{kind}").raise_for_status()
    return private


def guesses(private, cursors):
    """What a caller might put in each parameter. Any other gets each value under None."""
    keys = [reference["key"] for each in private for reference in each["references"]]
    return {
        None: ["true", "x"],
        "id": ["shown", *(each["id"] for each in private)],
        "key": keys,
        "q": ["Harbour", MARK[:-1]],
        "room": ["Hall", "x", *(each["room"] for each in private)],
        "code": [code_of(each["work"]) for each in private],
        "number": [each["label_number"] for each in private],
        "lang": ["it"],
        "find": ["all"],
        "status": ["hidden", "upcoming", "ended"],
        "since": cursors,
        "read_label": [],  # slow, and needs an extra; its lookup is /search's
    }


def requests_to(route, described, values):
    """Each value of each parameter in turn, beside the first values of those that are required."""
    parameters = described.get("parameters", [])
    options = {each["name"]: values.get(each["name"], values[None]) for each in parameters}
    options |= {name: values.get(name, ["x"]) for name in route.param_convertors}
    needed = {each["name"] for each in parameters if each.get("required")} | {
        *route.param_convertors
    }
    base = {name: options[name][0] for name in needed}
    variants = [base, *(base | {name: v} for name, all_ in options.items() for v in all_)]
    photos = [photo(seed) for seed in range(1, 7)] if route.path == "/recognize" else []
    for query, body in [
        *itertools.product(variants, photos[:1] or [b""]),
        *(({}, p) for p in photos),
    ]:
        path = route.path_format.format_map({k: quote(str(v), "") for k, v in query.items()})
        yield path, {k: v for k, v in query.items() if k not in route.param_convertors}, body


def leaks(server, clients, private, cursors):
    def cursor():
        header = clients[Access.EDGE].get("/bundle").content
        return re.search(rb'"cursor":"(.*?)"', header)[1].decode()

    values = guesses(private, [*cursors, cursor()])
    pictures = [prepared(seed).thumbnail[-200:] for seed in range(2, 7)]
    described, found, answered = server.client.get("/openapi.json").json()["paths"], [], set()
    for route, (role, client) in itertools.product(all_routes(), clients.items()):
        method = min(route.methods)
        call = described.get(route.path_format, {}).get(method.lower(), {})
        allowed = rule_of(route.endpoint).access <= role
        for path, query, body in itertools.islice(
            requests_to(route, call, values), None if allowed else 1
        ):
            reply = client.request(method, path, params=query, content=body)
            seen = reply.content + str(reply.headers).encode()
            if not reply.is_success:  # an error may quote what the caller itself sent
                for value in (*query.values(), *(v for v in values["id"] if v in path)):
                    seen = seen.replace(repr(value).encode(), b"", 1)
            if MARK.encode() in seen.lower() or any(each in seen for each in pictures):
                found.append((role.name, method, str(reply.url)))
            answered |= {route.path} if reply.status_code == 200 else set()
    assert {"/recognize", "/search", "/browse", "/cards", "/bundle", "/sync"} <= answered

    for each in private:  # an admin's picture URL, without the part that makes it an admin's
        url = re.sub(r"&(by|until)=\w+", "", each["thumbnail_url"])
        found += [url] * server.anonymous.get(url).is_success
    artglance("bundle", file := server.data / "made.bundle", "--data", server.data)
    return found + ["bundle"] * (MARK.encode() in file.read_bytes())


def test_nothing_private_reaches_an_outsider_before_or_after_a_restore(tmp_path):
    env = {"ARTGLANCE_LOG_LEVEL": "debug"}
    with Server(tmp_path, "--public-browse", env=env) as server:
        clients = {
            role: server.client_for(server.make_key(role.name.lower()))
            for role in (Access.KIOSK, Access.EDGE)
        }
        clients[Access.BROWSER] = server.anonymous
        first = re.search(rb'"cursor":"(.*?)"', server.client.get("/bundle").content)[1].decode()
        private = plant(server)
        assert leaks(server, clients, private, [first]) == []

        # The backup is from a time when more was public.
        with Store.open(Settings(data=tmp_path)) as store:
            for public in (True, False):
                with store.write() as writer:
                    writer.set_public_fields(["Lender"] * public)
                    writer.update(f"{MARK}-hidden", {"hidden": not public})
                if public:
                    artglance("backup", tmp_path / "saved.zip", "--data", tmp_path)
        artglance("restore", tmp_path / "saved.zip", "--force", "--data", tmp_path)
        assert leaks(server, clients, private, [first]) == []
        server.stop()
        assert MARK not in server.log.lower()
