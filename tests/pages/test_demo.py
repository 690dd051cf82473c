import re
import signal
import subprocess

import httpx

from tests.serving import COMMAND, artglance, environment, free_port


def run_demo(folder, port):
    """Runs it until it is ready, tries its links, and stops it. Returns the links."""
    command = [*COMMAND, "demo", "--data", str(folder), "--port", str(port)]
    elsewhere = environment({"ARTGLANCE_DATABASE_URL": f"sqlite:///{folder}-real.db"})
    with subprocess.Popen(command, env=elsewhere, stdout=subprocess.PIPE, text=True) as demo:
        try:
            output = ""
            while "Ctrl-C" not in output and (line := demo.stdout.readline()):
                output += line
            assert "Harbour under a Pale Moon, by Artglance workshop (demo-01)" in output
            links = dict(re.findall(r"(http\S+)#key=(\S+)", output))
            url, admin_page = links
            with httpx.Client(base_url=url, trust_env=False) as client:
                assert [client.get(page).status_code for page in links] == [200, 200]
                client.headers["Authorization"] = f"Bearer {links[admin_page]}"
                assert client.get("/paintings").json()["total"] == 12
                client.headers["Authorization"] = f"Bearer {links[url]}"
                card = client.get("/cards", params={"number": 1, "lang": "it"}).json()["items"][0]
                assert (card["details"][0]["title"], card["audio"]["language"]) == ("La luna", "it")
                assert client.get(card["audio"]["url"]).headers["Content-Type"] == "audio/mpeg"
                for photo in (folder / "photos").iterdir():
                    matches = client.post("/recognize", content=photo.read_bytes()).json()[
                        "matches"
                    ]
                    assert [match["painting"]["id"] for match in matches] == [photo.stem]
        finally:
            demo.send_signal(signal.SIGTERM)
    assert demo.returncode == 0
    return links


def test_the_demo_runs_twice_and_keeps_to_its_own_folder(tmp_path):
    port = free_port()
    assert run_demo(tmp_path / "demo", port) == run_demo(tmp_path / "demo", port)
    assert [path.name for path in tmp_path.iterdir()] == ["demo"]


def test_the_demo_refuses_a_folder_that_is_not_its_own(tmp_path):
    (tmp_path / "catalogue.db").touch()
    refused = artglance("demo", "--data", tmp_path, check=False)
    assert refused.returncode == 1
    assert "holds something other than the demo" in refused.stderr
    assert len(list(tmp_path.iterdir())) == 1
