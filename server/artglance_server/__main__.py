"""Start the `artglance` command, which every install has but only the extra `server` can run."""

import sys
from importlib.util import find_spec


def main() -> None:
    if sys.version_info[:2] == (3, 10):
        sys.exit("Error: The artglance command needs Python 3.11 or later.")
    if not all(map(find_spec, ("typer", "sqlalchemy", "fastapi"))):
        sys.exit('Error: This needs the extra "server". Run: pip install "artglance[server]"')
    from artglance_server.cli import main as cli

    cli.main()


if __name__ == "__main__":
    main()
