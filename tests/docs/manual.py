"""Read the manual's examples, and run them as a user would type them."""

import os
import re
import shlex
import signal
import subprocess
from pathlib import Path

from tests.serving import COMMAND, environment, free_port

ROOT = Path(__file__).parents[2]
# The manual has `serve` run in a terminal of its own.
_PRELUDE = f"""
set -euo pipefail
artglance-edge() {{ {shlex.quote(COMMAND[0])} -m artglance_edge "$@"; }}
artglance() {{
    if [ "$1" != serve ]; then {shlex.join(COMMAND)} "$@"; return; fi
    {shlex.join(COMMAND)} "$@" >serve.log 2>&1 </dev/null &
    echo $! >serve.pid
    until curl --silent --fail "http://127.0.0.1:$ARTGLANCE_PORT/health" >/dev/null; do
        kill -0 $!; sleep 0.1
    done
}}
"""


def examples(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


class Terminal:
    """A shell in `folder`, where the manual's server address leads to a free local port."""

    def __init__(self, folder):
        self.folder, self._port = folder, free_port()
        self.url = f"http://127.0.0.1:{self._port}"

    def run(self, *blocks):
        """Returns what was printed. Installing is left out, and any failure fails the test."""
        script = re.sub(r"(?m)^.*pip install.*\n", "", "\n".join(blocks))
        script = re.sub(r"http://(127\.0\.0\.1|museum):8000", self.url, script)
        done = subprocess.run(
            ["bash", "-c", _PRELUDE + script],
            cwd=self.folder,
            env=environment({"ARTGLANCE_PORT": str(self._port), "no_proxy": "127.0.0.1"}),
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def close(self):
        if (file := self.folder / "serve.pid").exists():
            os.kill(int(file.read_text()), signal.SIGKILL)
