"""Every promised image format, as a reference and as a photo."""

import io
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import pytest
from PIL import ImageCms

from artglance.collection import Collection
from artglance.errors import ImageError, ImageTooLargeError
from artglance.imaging.decode import decode_image
from artglance.imaging.resize import resize
from artglance.painting import Painting
from artglance.recognizer import Recognizer
from artglance.simulation.paintings import paint
from artglance.simulation.photos import CameraConditions, simulate

pytest.importorskip("pi_heif", reason="only the server reads every format")

HEIC = Path(__file__).parent / "heic"
PICTURE = paint(1, 320)
VIEW = simulate(
    PICTURE, CameraConditions(yaw=20, shift=(0.08, 0)), np.random.default_rng(0), (400, 300)
)
TURN = PIL.Image.Transpose
STORED = {2: TURN.FLIP_LEFT_RIGHT, 3: TURN.ROTATE_180, 4: TURN.FLIP_TOP_BOTTOM, 5: TURN.TRANSPOSE}
STORED |= {6: TURN.ROTATE_90, 7: TURN.TRANSVERSE, 8: TURN.ROTATE_270}


def saved(pixels, format, mode=None, turn=1, **options):
    """As a camera held that way would save it."""
    image, file = PIL.Image.fromarray(pixels), io.BytesIO()
    if turn != 1:
        image, exif = image.transpose(STORED[turn]), PIL.Image.Exif()
        exif[274] = turn
        options["exif"] = exif.tobytes()
    image.convert(mode or image.mode).save(file, format, **options)
    return file.getvalue()


def sixteen_bit(pixels, suffix):
    return cv2.imencode(suffix, pixels[..., ::-1] * np.uint16(257))[1].tobytes()


def grey16(pixels):
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) * np.uint16(257)


def second_page():
    return {"save_all": True, "append_images": [PIL.Image.new("RGB", (64, 64))]}


TURNING = {
    "jpeg": ("JPEG", {}),
    "jpeg cmyk": ("JPEG", {"mode": "CMYK"}),
    "jpeg progressive": ("JPEG", {"progressive": True}),
    "mpo": ("MPO", second_page()),
    "png alpha": ("PNG", {"mode": "RGBA", "compress_level": 1}),
    "tiff": ("TIFF", {}),
    "tiff lzw": ("TIFF", {"compression": "tiff_lzw"}),
    "webp": ("WEBP", {"method": 0}),
    "avif": ("AVIF", {"speed": 10}),
}
WRITERS = {
    **{
        name: lambda p, f=format, o=options: saved(p, f, **o)
        for name, (format, options) in TURNING.items()
    },
    "png palette": lambda pixels: saved(pixels, "PNG", "P"),
    "png 16-bit": lambda pixels: sixteen_bit(pixels, ".png"),
    "png 16-bit grey": lambda pixels: saved(grey16(pixels), "PNG"),
    "tiff 16-bit": lambda pixels: sixteen_bit(pixels, ".tif"),
    "tiff 12-bit grey": lambda pixels: saved(grey16(pixels) >> 4, "TIFF"),
    "tiff lab": lambda pixels: saved(pixels, "TIFF", "LAB"),
    "tiff multi-page": lambda pixels: saved(pixels, "TIFF", **second_page()),
    "jpeg 2000": lambda pixels: saved(pixels, "JPEG2000"),
}


@cache
def recognizer(reference=None):
    return Recognizer(Collection().add(Painting("a"), reference or PICTURE))


def assert_found(recognizer, photo):
    result = recognizer.recognize(photo)
    assert (result.width, result.height) == (400, 300)
    assert np.abs(result.matches[0].outline - VIEW.outline).max() < 6


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_serves_as_reference_and_as_photo(name):
    assert_found(recognizer(WRITERS[name](PICTURE)), WRITERS[name](VIEW.photo))


@pytest.mark.parametrize("name", TURNING)
def test_each_orientation(name):
    format, options = TURNING[name]
    for turn in STORED:
        photo = saved(VIEW.photo, format, turn=turn, **options)
        assert_found(recognizer(), photo)
        assert np.abs(decode_image(photo) - VIEW.photo.astype(int)).mean() < 6


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
@pytest.mark.parametrize("name", WRITERS)
def test_shrinking_and_truncation(name):
    file = WRITERS[name](PICTURE[:201, :203])
    small = decode_image(file, 45)
    assert 40 <= max(small.shape) <= 45
    assert small.mean() == pytest.approx(PICTURE[:201, :203].mean(), abs=12)
    with pytest.raises(ImageError):
        decode_image(file[: len(file) // 3])


def test_heic_serves_as_reference_and_as_photo():
    file, original = (HEIC / "painting.heic").read_bytes(), paint(143, 400)
    assert recognizer(file).recognize(original).matches
    assert recognizer(saved(original, "PNG")).recognize(file).matches
    assert max(decode_image(file, 45).shape) == 45
    with pytest.raises(ImageError):
        decode_image(file[: len(file) // 3])


@pytest.mark.parametrize("turn", STORED)
def test_each_orientation_of_heic(turn):
    upright = resize(decode_image(HEIC / "painting.heic"), 96, 64).astype(int)
    assert np.abs(decode_image(HEIC / f"turn-{turn}.heic") - upright).mean() < 6


def test_a_jpeg_2000_with_one_resolution_still_shrinks():
    assert max(decode_image(saved(PICTURE, "JPEG2000", num_resolutions=1), 40).shape) == 40


def test_a_colour_profile_is_honoured_and_a_damaged_one_ignored():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    red = np.full((32, 32, 3), (200, 0, 0), np.uint8)
    for profile, colour in ((swapped, [0, 0, 200]), (srgb, [200, 0, 0]), (b"x", [200, 0, 0])):
        for mode in ("RGB", "RGBA"):
            pixel = decode_image(saved(red, "PNG", mode, icc_profile=profile))[0, 0]
            assert pixel.tolist() == pytest.approx(colour, abs=2)


def test_what_is_transparent_is_white():
    assert decode_image(saved(np.zeros((32, 32, 4), np.uint8), "PNG")).min() == 255


def test_formats_that_are_not_promised_are_not_opened():
    with pytest.raises(ImageError, match="not an image"):
        decode_image(saved(PICTURE, "EPS"))


def test_files_from_other_programs(shared):
    files = [path for path in (shared / "formats").glob("*/*") if path.name != "LICENSE"]
    refused = set()
    for path in files:
        try:
            assert decode_image(path, 256).shape[2] == 3
        except ImageError as error:
            refused.add(str(error).split(" is only")[0])
    assert refused == {"The image"}  # too small, and nothing else
    upright, *turned = (decode_image(p, 64) for p in sorted(files) if "Portrait" in p.name)
    assert max(np.abs(each - upright.astype(int)).mean() for each in turned) < 4


def test_the_limit_that_the_host_has_given_pillow_is_kept(monkeypatch):
    file = io.BytesIO()
    PIL.Image.new("RGB", (300, 200)).save(file, "PNG")
    monkeypatch.setattr(PIL.Image, "MAX_IMAGE_PIXELS", 1000)
    with pytest.raises(ImageTooLargeError, match="tune_process"):
        decode_image(file.getvalue())


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_may_lack_its_end_marker_and_nothing_more(progressive):
    whole = saved(PICTURE, "JPEG", progressive=progressive)
    for lost in (1, 2):
        assert np.array_equal(decode_image(whole[:-lost]), decode_image(whole))
    for lost in (40, 1000, len(whole) // 2):
        with pytest.raises(ImageError):
            decode_image(whole[:-lost])


@pytest.mark.parametrize("format", ["JPEG", "WEBP", "TIFF"])
def test_an_orientation_left_in_xmp_is_not_applied(format):
    xmp, exif = b'<rdf:Description tiff:Orientation="6"/>', PIL.Image.Exif()
    exif[305] = "An editor"
    options = {"tiffinfo": {700: xmp}} if format == "TIFF" else {"xmp": xmp, "exif": exif.tobytes()}
    found = decode_image(saved(PICTURE[:200, :100], format, **options))
    assert np.array_equal(found, decode_image(saved(PICTURE[:200, :100], format)))
