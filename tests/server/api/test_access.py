"""Keys, roles, public mode and limits."""

import http.client
import json
import re

import pytest

from artglance_server import limits
from artglance_server.api.app import all_routes
from artglance_server.api.auth import Access, rule_of
from artglance_server.api.dependencies import preferred_languages
from tests.server.samples import photo, picture
from tests.serving import Server, eventually

# Opening a route to more callers has to be a deliberate change here.
BELOW_ADMIN = {
    Access.OPEN: r"/|/admin|/offline.js|/static/.*|/health|/docs.*|/openapi.json|/sign-in"
    r"|/pictures/.*"
    r"|/recordings/.*",
    Access.VISITOR: r"/recognize|/cards",
    Access.BROWSER: r"/rooms|/browse|/search|/cards/.*",
    Access.KIOSK: r"/whoami|/tablet|/qr-code",
    Access.EDGE: r"/bundle|/sync",
}


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    env = {
        "ARTGLANCE_PUBLIC_RATE": "30",
        "ARTGLANCE_CORS_ORIGINS": "https://museum.example",
        "ARTGLANCE_LOG_LEVEL": "debug",
    }
    with Server(tmp_path_factory.mktemp("public"), "--public", env=env) as server:
        server.add("a", picture(1))
        yield server


def test_every_route_has_a_rule_and_enforces_it(server, public):
    callers = [(Access.OPEN, server.anonymous), (Access.VISITOR, public.anonymous)]
    callers += [
        (role, server.client_for(server.make_key(role.name.lower())))
        for role in Access
        if role >= Access.KIOSK
    ]
    for route in all_routes():
        levels = [level for level, paths in BELOW_ADMIN.items() if re.fullmatch(paths, route.path)]
        if (route.path, route.methods) == ("/counts", {"POST"}):
            levels = [Access.EDGE]
        needed = rule_of(route.endpoint).access
        assert [needed] == (levels or [Access.ADMIN]), route.path
        if needed is Access.OPEN:
            continue
        for role, client in callers:
            reply = client.request(min(route.methods), re.sub(r"\{.*?\}", "x", route.path))
            if role >= needed:
                assert reply.status_code not in (401, 403, 500), (route.path, role)
            else:
                assert reply.status_code == (403 if role >= Access.KIOSK else 401), route.path


def test_a_route_without_a_rule_is_refused():
    with pytest.raises(RuntimeError, match="@allow"):
        rule_of(lambda: None)


def test_a_key_is_stored_hashed_never_logged_and_revoked_at_once(public):
    made = public.client.post("/keys", json={"name": "Curator", "role": "admin"}).json()
    client = public.client_for(made["key"])
    assert client.get("/whoami").json() == {"name": "Curator", "role": "admin"}
    url = client.get("/paintings/a").json()["picture_url"]
    client.get(f"/paintings/{made['key']}?key={made['key']}")
    assert made["key"] not in public.client.get("/keys").text
    assert public.client.delete(f"/keys/{made['id']}").status_code == 204
    assert client.post("/recognize", content=photo(1)).status_code == 401
    assert public.anonymous.get(url).status_code == 403
    eventually(lambda: f"/keys/{made['id']}" in public.log)
    assert public.admin_key not in public.log
    assert made["key"] not in public.log
    assert all(json.loads(line)["level"] for line in public.log.splitlines()[1:])
    stored = b"".join(path.read_bytes() for path in public.data.rglob("*") if path.is_file())
    assert made["key"].encode() not in stored
    assert photo(1)[1000:1100] not in stored


def test_visitors_are_limited_by_address_and_keys_are_not(public):
    def send(address):
        headers = {"X-Forwarded-For": address}  # believed, as it comes from this machine
        return public.anonymous.post("/recognize", content=photo(1), headers=headers)

    replies = [send("192.0.2.1") for _ in range(12)]
    assert [reply.status_code for reply in replies[:5]] == [200] * 5
    assert next(r for r in replies if r.status_code == 429).headers["Retry-After"].isdigit()
    card = send("192.0.2.2").json()["matches"][0]["painting"]
    assert public.anonymous.get(card["picture_url"]).status_code == 200
    assert [public.named(photo(1)) for _ in range(8)] == [["a"]] * 8
    eventually(lambda: '"status": 429' in public.log)
    assert "192.0.2" not in public.log


def test_only_the_named_origins_may_call_from_a_browser(server, public):
    def allowed(target, origin):
        headers = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        reply = target.anonymous.options("/recognize", headers=headers)
        return "access-control-allow-origin" in reply.headers

    assert allowed(public, "https://museum.example")
    assert not allowed(public, "https://other.example")
    assert not allowed(server, "https://museum.example")


@pytest.mark.parametrize("path", ["/recognize", "/paintings", "/references", "/keys"])
def test_a_huge_upload_is_refused_before_it_is_sent(server, path):
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    headers = {"Authorization": f"Bearer {server.admin_key}", "Content-Length": str(10**9)}
    connection.request("POST", path, headers=headers)
    with connection.getresponse() as reply:
        assert (reply.status, json.load(reply)["error"]["code"]) == (413, "too_large")


@pytest.mark.parametrize(
    ("path", "most"), [("/recognize", limits.PHOTO_BYTES), ("/keys", limits.JSON_BYTES)]
)
def test_an_upload_of_no_stated_length_is_cut_off(server, path, most):
    chunks = [bytes(limits.MB)] * (most // limits.MB) + [b"x"]
    assert server.client.post(path, content=iter(chunks)).status_code == 413


def test_second_languages_count_only_when_the_catalogues_own_is_known():
    assert preferred_languages("fr-CA,en;q=0.8", None) == ("fr-ca",)
    assert preferred_languages("fr-CA,en;q=0.8", "it") == ("fr-ca", "en")
    assert preferred_languages("it-IT,en;q=0.8", "it") == ("it-it",)
