"""Whether the optional extra `text` is installed, found out without importing it."""

from importlib.util import find_spec

from artglance_server.errors import InvalidError

MAX_QUERY = 200  # characters


class MissingExtraError(InvalidError):
    code = "missing_extra"


def installed() -> bool:
    return all(find_spec(name) for name in ("rapidocr", "onnxruntime"))


def require_extra() -> None:
    if not installed():
        raise MissingExtraError(
            'Reading labels needs the extra "text". Install it where artglance runs, '
            'with: pip install "artglance[text]"'
        )
