"""What the admin page calls each field, for messages that curators read."""

from collections.abc import Sequence

from artglance_server.languages import language_names

_UNLIKE_THEIR_NAMES = {
    "audio": "Recording",
    "close_ups": "Close-ups",
    "show_from": "On view from",
    "show_until": "On view until",
    "references": "Pictures",
    "card": "Card picture",
}


def form_words(path: Sequence[str]) -> str:
    """In quotes, for a value's path such as translations, fr, title."""
    return f"“{_words(*path)}”"


def _words(name: str, *inside: str) -> str:
    if name == "translations" and len(inside) == 2:
        return f"{language_names().get(inside[0], inside[0])} {_words(inside[1]).lower()}"
    if name == "extra" and inside:
        return inside[0]
    return _UNLIKE_THEIR_NAMES.get(name) or name.replace("_", " ").capitalize()
