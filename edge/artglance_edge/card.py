"""The Glass card: 640 by 360, light on black, since black is clear on a see-through display."""

import base64
import html
import io
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from artglance.errors import ImageError
from artglance.formats.atomic import write_atomically
from artglance.imaging.decode import decode_image
from artglance.painting import Painting
from artglance_edge.errors import CardError
from artglance_edge.fonts import Fonts, is_right_to_left, line_height

WIDTH, HEIGHT = 640, 360
_MARGIN, _GAP, _COLUMN = 24, 12, 240
# Field, type sizes from the largest, the height that it may take, and colour.
_BLOCKS = (
    ("title", range(44, 23, -4), 180, "#ffffff"),
    ("artist", range(28, 19, -2), 78, "#f0cf85"),
    ("date", range(22, 19, -2), 28, "#b8b8b8"),
)
_PICTURES = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
_PAGE = """<!doctype html>
<html{language}><meta charset="utf-8"><meta http-equiv="refresh" content="1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=640"><title>Artglance</title>
<style>
html {{ background: #000 }}
body {{ box-sizing: border-box; display: flex; align-items: center; gap: 24px; width: 640px;
  height: 360px; margin: 0; padding: 24px; color: #fff; font: 26px/1.25 system-ui, sans-serif }}
img {{ flex: none; width: 216px; height: 312px; object-fit: contain }}
main {{ flex: 1; min-width: 0 }}
p {{ display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; margin: 12px 0;
  overflow: hidden; overflow-wrap: anywhere }}
.title {{ font-size: 34px; -webkit-line-clamp: 4 }}
.artist {{ color: #f0cf85 }}
.date {{ color: #b8b8b8; font-size: 22px; -webkit-line-clamp: 1 }}
</style>
<body>{picture}<main>{texts}</main></body></html>
"""


def draw_card(painting: Painting | None, thumbnail: bytes | None, fonts: Fonts) -> Image.Image:
    """With no painting, the card is blank."""
    card, left = Image.new("RGB", (WIDTH, HEIGHT)), _MARGIN
    if not painting:
        return card
    if thumbnail:
        with suppress(ImageError):  # the name matters more than the picture
            picture = Image.fromarray(decode_image(thumbnail, max_pixels=WIDTH * HEIGHT))
            picture = ImageOps.contain(picture, (_COLUMN - _MARGIN, HEIGHT - 2 * _MARGIN))
            corner = (_COLUMN + _MARGIN - picture.width) // 2, (HEIGHT - picture.height) // 2
            card.paste(picture, corner)
            left += _COLUMN
    right, texts = WIDTH - _MARGIN, _texts(painting)
    blocks = [
        (*fonts.fit(texts[name], sizes, right - left, height), colour)
        for name, sizes, height, colour in _BLOCKS
        if name in texts
    ]
    tall = sum(len(lines) * line_height(font.size) + _GAP for font, lines, _ in blocks) - _GAP
    top, pen = (HEIGHT - tall) // 2, ImageDraw.Draw(card)
    x, anchor = (right, "rs") if is_right_to_left(texts["title"]) else (left, "ls")
    for font, lines, colour in blocks:
        for line in lines:
            pen.text((x, top + round(0.95 * font.size)), line, colour, font, anchor)
            top += line_height(font.size)
        top += _GAP
    return card


def card_page(painting: Painting | None, thumbnail: bytes | None, language: str | None) -> str:
    """The card as a page that needs no other file, and reloads itself every second."""
    texts = _texts(painting).items() if painting else ()
    data = base64.b64encode(thumbnail or b"").decode()
    return _PAGE.format(
        language=f' lang="{html.escape(language)}"' if language else "",
        picture=f'<img alt="" src="data:image/jpeg;base64,{data}">' if data else "",
        texts="".join(f'<p class="{n}" dir="auto">{html.escape(text)}</p>' for n, text in texts),
    )


def _texts(painting: Painting) -> dict[str, str]:
    texts = {name: getattr(painting, name).strip() for name, *_ in _BLOCKS}
    texts["title"] = texts["title"] or painting.id
    return {name: text for name, text in texts.items() if text}


class CardFile:
    """A picture or a page that always holds the current card, and is never seen half written."""

    def __init__(self, path: Path, fonts: Sequence[Path | str] = ()) -> None:
        suffix = path.suffix.lower()
        if suffix not in (*_PICTURES, ".html", ".htm"):
            raise CardError(f"The card {path} must end in .png, .jpg or .html.")
        self._path, self._format = path, _PICTURES.get(suffix)
        self._fonts = Fonts(fonts) if self._format else None

    def show(
        self,
        painting: Painting | None = None,
        thumbnail: bytes | None = None,
        language: str | None = None,
    ) -> None:
        file = io.BytesIO()
        if self._fonts:
            card = draw_card(painting, thumbnail, self._fonts)
            card.save(file, self._format, quality=90, compress_level=1)
        else:
            file.write(card_page(painting, thumbnail, language).encode())
        try:
            write_atomically(self._path, [file.getvalue()])
        except OSError as error:
            raise CardError(f"The card {self._path} cannot be written: {error.strerror}.") from None
