import pytest

from artglance_server.api.forms import fields_of_form
from artglance_server.errors import InvalidError


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ([("Hidden", "yes"), ("hidden", "False")], {"hidden": True}),
        ([("on_view", "no")], {"hidden": True}),
        ([("On View", "")], {"hidden": True}),
        ([("On View", "ja")], {"hidden": False}),
        ([("picture-forbidden", "on")], {"picture_forbidden": True}),
        ([("title", ""), (" Title", "A"), ("ID", "7")], {"title": "A", "id": "7"}),
        ([("Name", "B"), ("title", "A")], {"title": "A", "extra": {"Name": "B"}}),
        ([("title", "A"), ("title", "B")], {"title": "B"}),
        ([("Show Until", "25/03/2027")], {"show_until": "2027-03-25"}),
        ([("title_it", "A")], {"translations": {"it": {"title": "A"}}}),
        ([("Value", "1"), ("extra", '{"a": "b"}')], {"extra": {"a": "b", "Value": "1"}}),
    ],
)
def test_names_are_read_as_an_import_reads_them(form, expected):
    assert fields_of_form(form) == {"extra": {}, "translations": {}} | expected


@pytest.mark.parametrize("pair", [("Hidden", "perhaps"), ("on view", "?"), ("extra", "[1]")])
def test_an_unclear_value_is_refused_by_name(pair):
    with pytest.raises(InvalidError, match=f"^{pair[0]}: "):
        fields_of_form([pair])
