import pytest

from artglance_server.fields import check_fields
from artglance_server.shapes import Indexing, indexing_of, shape_of


@pytest.mark.parametrize(
    ("extra", "shape"),
    [
        ({"Classification": "Stone Sculpture"}, "round"),
        ({"Classification": "Sculpture-Bronze", "Object Name": "Statuette"}, "round"),
        ({"object_type": "VASES"}, "round"),
        ({"Objektart": "Büsten"}, "round"),
        ({"Dénomination": "statue"}, "round"),
        ({"Oggetto": "Scultura"}, "round"),
        ({"Tipo de objeto": "Jarrón"}, "round"),
        ({"Objectnaam": "beeldhouwwerk"}, "round"),
        ({"dc:type": "Sculpture"}, "round"),
        ({"Classification": "Drawings", "Object Name": "Vase"}, "flat"),
        ({"Gattung": "Gemälde"}, "flat"),
        ({"Classification": "Ceramics"}, None),
        ({"Subject": "Statue", "Frame type": "Cabinet"}, None),
    ],
)
def test_a_classification_comes_before_the_pictures(extra, shape):
    fields = check_fields({"extra": extra})
    for looks_round, seen in ((True, "round"), (False, "flat")):
        expected = (shape, "classification") if shape else (seen, "pictures")
        assert shape_of(fields, [False, looks_round]) == expected


def test_a_curator_comes_before_both():
    fields = check_fields({"shape": " Flat", "extra": {"Classification": "Sculpture"}})
    assert shape_of(fields, [True]) == ("flat", "curator")


@pytest.mark.parametrize(
    ("close_ups", "dimensions", "wanted"),
    [
        ("", "162 x 130 cm", True),
        ("", "45 x 41 cm", False),
        ("no", "3 x 4 m", False),
        ("yes", "", True),
    ],
)
def test_close_ups_go_by_dimensions_unless_they_are_set(close_ups, dimensions, wanted):
    indexing = indexing_of(check_fields({"close_ups": close_ups, "dimensions": dimensions}))
    assert indexing.close_ups is wanted
    assert Indexing.named(indexing.name) == indexing
