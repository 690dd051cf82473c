import subprocess
import sys
from pathlib import Path


def test_without_the_server_extra_the_command_says_how_to_get_it():
    source = Path(__file__).parents[3] / "server"
    bare = [sys.executable, "-S", "-m", "artglance_server"]
    done = subprocess.run(bare, cwd=source, capture_output=True, text=True)
    assert done.returncode == 1
    assert 'pip install "artglance[server]"' in done.stderr
