import numpy as np
import pytest

from artglance import Painting
from artglance.dimensions import longest_side


@pytest.mark.parametrize(
    "text",
    [
        "162 x 130 cm",
        "130X162CM",
        "162cmx130cm",
        "130 x 162 x 4 (cm)",
        "1,62 × 1,3 m",
        "cm 130 x 162",
        "1620 mm",
        "1,620 mm",
        "1\u202f620 mm",
        "63 3/4 x 51 in.",
        "63¾ by 51 inches",
        "H. 5 ft. 3 3/4 in.",
        "5' 3.8\" x 3'",
        "H 162 x W 130 cm",
        "height 1.62 metres; width 90 cm",
        "140 x 110 cm (framed: 162 x 130 cm)",
    ],
)
def test_sizes_are_read_as_catalogues_write_them(text):
    assert longest_side(text) == pytest.approx(1.62, abs=0.002)


@pytest.mark.parametrize("text", ["", "162 x 130", "variable", "20 minutes", "3 items"])
def test_a_number_without_a_length_is_no_size(text):
    assert longest_side(text) is None


def test_any_text_gives_a_length_or_none():
    rng, pieces = np.random.default_rng(0), [*"0123 ,./-x'\"(¾", "cm", "m", "ft", "in", " x "]
    for _ in range(2000):
        assert (longest_side("".join(rng.choice(pieces, 12))) or 0) >= 0
    assert longest_side("9" * 100_000) is None


def test_large_works_get_close_ups_unless_a_curator_chose():
    assert Painting("a", dimensions="151 x 20 cm").needs_close_ups
    assert not Painting("a", dimensions="150 x 150 cm").needs_close_ups
    assert not Painting("a", dimensions="3 m", close_ups=False).needs_close_ups
    assert Painting("a", close_ups=True).needs_close_ups
