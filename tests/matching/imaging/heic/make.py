"""How these files were made. It needs pillow-heif, since pi-heif only reads."""

from pathlib import Path

import pillow_heif

from artglance.imaging.resize import resize
from artglance.simulation.paintings import paint
from tests.matching.imaging.test_decode import STORED, saved

pillow_heif.register_heif_opener()
here, picture = Path(__file__).parent, paint(143, 400)
(here / "painting.heic").write_bytes(saved(picture, "HEIF", quality=45))
for turn in STORED:
    (here / f"turn-{turn}.heic").write_bytes(saved(resize(picture, 96, 64), "HEIF", turn=turn))
