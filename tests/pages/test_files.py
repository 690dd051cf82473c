"""What can be checked of the pages without a browser."""

import re
from typing import get_args

from artglance.results import Hint, Reason
from artglance_server.api.routes.pages import WEB


def names_in(path):
    return re.findall(r'^  (\w+): "', path.read_text(encoding="utf-8"), re.MULTILINE)


def test_every_language_words_everything():
    english = names_in(WEB / "kiosk/locales/en.js")
    for path in (WEB / "kiosk/locales").glob("??.js"):
        assert names_in(path) == english, path.name
    used = re.findall(r'data-(?:say|label)="(\w+)"', (WEB / "kiosk.html").read_text())
    assert {*used, *get_args(Hint)} <= set(english)


def test_the_admin_page_explains_every_hint_and_reason():
    assert {*get_args(Hint), *get_args(Reason)} <= set(names_in(WEB / "admin/try.js"))
