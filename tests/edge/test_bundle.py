import hashlib
import json
import re
from pathlib import Path

import numpy as np
import pytest

from artglance.errors import FormatError
from artglance.formats.bundle import FORMAT, THUMBNAIL_BYTES, Bundle, make_thumbnail
from artglance.imaging.decode import decode_image
from artglance.recognizer import Recognizer
from tests.edge.fuzzing import fuzz, signed
from tests.edge.samples import bundle_of, photo, picture


def named(bundle, seed, **options):
    result = Recognizer(bundle.collection).recognize(photo(seed), **options)
    return [match.painting.id for match in result.matches]


@pytest.mark.parametrize("method", ["default", "orb"])
def test_a_saved_bundle_recognizes(tmp_path, method):
    bundle_of(range(4), method).save(tmp_path / "b")
    bundle = Bundle.open(tmp_path / "b")
    assert bundle.collection.method.name == method
    assert [named(bundle, seed) for seed in (0, 3, 50)] == [["p0"], ["p3"], []]
    assert b"".join(bundle.chunks()) == (tmp_path / "b").read_bytes()


def test_an_empty_bundle_names_nothing():
    assert named(Bundle.from_bytes(b"".join(bundle_of([]).chunks())), 1) == []


def test_a_forbidden_picture_is_not_in_the_bytes(gallery):
    data = gallery.read_bytes()
    assert make_thumbnail(picture(1)) in data
    assert make_thumbnail(picture(2)) not in data


def test_show_dates_hold_offline():
    loan = bundle_of([1], p1={"show_from": "2030-05-01", "show_until": "2030-05-31"})
    bundle = Bundle.from_bytes(b"".join(loan.chunks()))
    days = ["2030-04-30", "2030-05-01", "2030-05-31", "2030-06-01"]
    assert [named(bundle, 1, today=day) for day in days] == [[], ["p1"], ["p1"], []]


def test_size_is_within_48_kb_a_reference(gallery):
    assert gallery.stat().st_size <= 20 * 48_000


def test_even_noise_makes_a_small_thumbnail():
    noise = np.random.default_rng(0).integers(0, 2, (240, 240, 3), np.uint8) * 255
    assert len(make_thumbnail(noise)) <= THUMBNAIL_BYTES
    assert max(decode_image(make_thumbnail(picture(1))).shape) == 240


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda data: b"", "empty"),
        (lambda data: b"id,title\n", "not an Artglance bundle"),
        (lambda data: data[: len(data) // 2], "cut short"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data[:9000] + bytes([data[9000] ^ 1]) + data[9001:], "damaged"),
        (lambda data: signed(data[:-32].replace(b'"version":1', b'"version":9', 1)), "Upgrade"),
        (lambda data: signed(data[:-32].replace(b'"Title 1"', b"123456789", 1)), "not text"),
    ],
)
def test_a_bad_file_is_refused_with_the_reason(gallery, tmp_path, damage, reason):
    (tmp_path / "b").write_bytes(damage(gallery.read_bytes()))
    with pytest.raises(FormatError, match=reason):
        Bundle.open(tmp_path / "b")


def test_damage_under_a_good_checksum_never_crashes():
    assert 50 < fuzz(150) < 150


def test_the_documented_format_is_enough_to_read_one(gallery):
    data = gallery.read_bytes()
    assert data[:8] == b"ARTGLANC"
    assert hashlib.sha256(data[:-32]).digest() == data[-32:]
    end = 12 + int.from_bytes(data[8:12], "little")
    header, base = json.loads(data[12:end]), -(-end // 64) * 64
    assert (header["kind"], header["version"]) == ("bundle", FORMAT)

    starts, pictures = (header["arrays"][f"thumbnail_{part}"] for part in ("starts", "bytes"))
    row = [p["id"] for p in header["meta"]["collection"]["paintings"]].index("p7")
    first, last = np.frombuffer(data, "<i8", 2, base + starts["offset"] + 8 * row)
    assert data[base + pictures["offset"] :][first:last] == make_thumbnail(picture(7))

    manual = (Path(__file__).parents[2] / "docs/bundle-format.md").read_text()
    meta = header["meta"]
    names = {*header["arrays"], *meta, *meta["collection"], *meta["collection"]["paintings"][0]}
    assert names <= set(re.findall(r"`(\w+)`", manual))
