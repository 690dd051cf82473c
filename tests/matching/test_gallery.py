"""Accuracy on a slice of the real benchmark. benchmarks/gallery runs all of it."""

import csv

from artglance import Collection, Painting
from artglance.collection import Entry
from artglance.imaging.decode import decode_image
from artglance_server.quality.ground_truth import Labelled
from tests.matching.scenes import named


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
    for photo in (Labelled.from_row(row, folder) for row in photos):
        answer = named(collection, photo.path)
        wrong += [(photo.path.name, name) for name in photo.wrong(answer)]
        if photo.main and not photo.is_first(answer):
            missed.append(photo.path.name)
    assert wrong == []
    assert len(missed) <= 2, missed
