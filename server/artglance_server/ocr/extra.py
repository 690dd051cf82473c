"""Reading wall labels, and searching the catalogue by its words.

    photo -> regions -> strips -> lines -> naming -> weighing -> the answer
    store -> index -> searching, and the candidates for naming

Only reading needs the optional extra `text`. Importing this package loads none of it.
"""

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
