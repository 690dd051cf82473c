import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from artglance.formats.bundle import make_thumbnail
from artglance.painting import Painting
from artglance_edge import Fonts, draw_card
from artglance_edge.card import CardFile, card_page
from artglance_edge.errors import CardError
from tests.edge.samples import picture

FONTS = Fonts()
SIZES = range(44, 23, -4)


def card(thumbnail=None, **fields):
    return np.asarray(draw_card(Painting("id", **fields), thumbnail, FONTS))


def test_the_picture_is_on_the_left_and_the_text_beside_it():
    pixels = card(make_thumbnail(picture(1)), title="A title")
    assert pixels.shape == (360, 640, 3)
    assert np.abs(pixels[130:230, 40:220].mean() - picture(1).mean()) < 40
    assert pixels[:, 264:].max() == 255


def test_a_damaged_thumbnail_leaves_the_text():
    assert (card(b"not a picture", title="A") == card(title="A")).all()


@settings(max_examples=15)
@given(st.text(max_size=300), st.text(max_size=300))
def test_any_text_can_be_drawn(title, artist):
    assert card(title=title, artist=artist).shape == (360, 640, 3)


@pytest.mark.parametrize("word", ["Madonna ", "W", "Явление ", "הגן ", "神奈川"])
def test_long_text_is_cut_and_stays_on_the_card(word):
    pixels = card(make_thumbnail(picture(1)), title=word * 999, artist=word * 999, date=word * 99)
    assert not pixels[:12].any() | pixels[-12:].any() | pixels[:, -20:].any()
    font, lines = FONTS.fit(word * 999, SIZES, 352, 180)
    assert (font.size, lines[-1][-1]) == (24, "…")


def test_type_shrinks_before_a_word_is_broken():
    font, lines = FONTS.fit("Das Abendmahlsgemälde", SIZES, 352, 180)
    assert lines == ["Das", "Abendmahlsgemälde"]
    assert font.size < 44


def test_text_from_right_to_left_starts_on_the_right():
    assert card(title="הגן")[:, 320:].any()
    assert not card(title="Abc")[:, 320:].any()


def test_a_font_of_ones_own_is_used_for_what_it_covers():
    fonts = Fonts(["DejaVuSerif.ttf"])
    assert fonts.fit("Garden", SIZES, 352, 180)[0].getname()[0] == "DejaVu Serif"
    assert fonts.fit("הגן", SIZES, 352, 180)[0].getname()[0] != "DejaVu Serif"


def test_text_stays_text_on_the_page():
    page = card_page(Painting("id", title="<script>{x}</script>"), b"jpeg", '"><script>')
    assert "<script>" not in page
    assert "&lt;script&gt;{x}" in page


def test_what_cannot_be_a_card_is_explained(tmp_path):
    with pytest.raises(CardError, match="must end in"):
        CardFile(tmp_path / "card.txt")
    with pytest.raises(CardError, match="not a font"):
        CardFile(tmp_path / "card.png", [__file__])
    with pytest.raises(CardError, match="cannot be written"):
        CardFile(tmp_path / "nowhere" / "card.png").show()
