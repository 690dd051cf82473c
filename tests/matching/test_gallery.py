"""Accuracy on a slice of the real benchmark. benchmarks/gallery runs all of it."""

import csv
from pathlib import Path

from artglance import Collection, Painting
from artglance.collection import Entry
from artglance.imaging.decode import decode_image
from tests.matching.hanging import named


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_every_third_photo(shared):
    folder = shared / "gallery"
    photos = rows(folder / "photos.csv")[::3]
    collection = Collection()
    collection = collection.updated(
        Entry(Painting(row["id"]), {row["id"]: collection.method.extract(image)})
        for row in rows(folder / "references.csv")
        for image in [decode_image(folder / row["image"])]
    ).maintained()

    missed, wrong = [], []
    for photo in photos:
        image, main = Path(folder / photo["image"]), photo["main"].split()
        there = f"{photo['expected']} {photo['may_show']}".split()
        answer = named(collection, image)
        wrong += [(photo["image"], name) for name in answer if name not in there]
        if main and not set(answer) & set(main):
            missed.append(photo["image"])
    assert wrong == []
    assert len(missed) <= 2, missed
