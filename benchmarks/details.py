"""How near a detail's marker lies to its true place in real photos: python -m benchmarks.details

Every gallery painting gets a grid of details. The truth is a SIFT homography from the reference
to the photo, which shares no code with the matcher. Photos that SIFT cannot place are left out.
"""

import argparse
import csv
import tempfile
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from artglance import geometry
from artglance.recognizer import Recognizer
from artglance_server.catalogue.ingest import prepare_reference
from artglance_server.runtime.live_collection import LiveCollection
from artglance_server.settings import Settings
from artglance_server.store import Store
from benchmarks.importing import SHARED

TOLERANCE = 0.02  # of the work's width in the photo
STEPS = (0.15, 0.38, 0.62, 0.85)
CENTRES = np.array([(x, y) for y in STEPS for x in STEPS])
BOX = 0.04 * (geometry.corners(2, 2) - 1)
MIN_INLIERS = 25


def sift_homography(work, photo):
    """(3, 3) from shares of the work to pixels of the photo, or None."""
    sift, found = cv2.SIFT.create(2000, 3, 0.01), []
    for image, side in ((work, 480), (photo, 800)):
        scale = min(1, side / max(image.shape[:2]))
        small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        points, codes = sift.detectAndCompute(small, None)
        if len(points) < MIN_INLIERS:
            return None
        found.append(((np.array([each.pt for each in points]) + 0.5) / small.shape[1::-1], codes))
    (known, a), (seen, b) = found
    pairs = [m for m, n in cv2.BFMatcher().knnMatch(a, b, 2) if m.distance < 0.75 * n.distance]
    if len(pairs) < MIN_INLIERS:
        return None
    source = known[[each.queryIdx for each in pairs]]
    target = seen[[each.trainIdx for each in pairs]] * photo.shape[1::-1]
    homography, inliers = cv2.findHomography(source, target, cv2.RANSAC, 6)
    return homography if homography is not None and inliers.sum() >= MIN_INLIERS else None


def errors_in(match, truth, size):
    """For each detail whose centre is in the photo, as shares of the width. Missing is infinite."""
    marked = {each["index"]: np.mean(each["outline"], axis=0) for each in match["details"]}
    left, right = geometry.project(truth, np.array([[0, 0.5], [1, 0.5]]))
    for index, centre in enumerate(CENTRES):
        true = geometry.project(truth, centre + BOX).mean(axis=0)
        if (true >= 0).all() and (true <= size).all():
            yield np.linalg.norm(marked.get(index, np.inf) - true) / np.linalg.norm(right - left)


def main(gallery):
    with (gallery / "photos.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if len(row["main"].split()) == 1]
    rows = [row for row in rows if row["plain"] == "1" or row["group"] == "estense"]
    works = {row["main"]: gallery / "references" / f"{row['main']}.jpg" for row in rows}
    details = [{"title": "Spot", "outline": (centre + BOX).tolist()} for centre in CENTRES]
    with tempfile.TemporaryDirectory() as data, Store.open(Settings(data=Path(data))) as store:
        with store.write() as writer:
            for name, path in works.items():
                writer.add(name, {"details": details}, [prepare_reference(path, "default")])
        store.settle_all()
        recognizer = Recognizer(LiveCollection(store).snapshot.collection.maintained())
    errors, unnamed = defaultdict(list), 0
    for row in rows:
        path = gallery / row["image"]
        photo = cv2.imread(str(path))
        if (truth := sift_homography(cv2.imread(str(works[row["main"]])), photo)) is None:
            continue
        matches = recognizer.recognize(path, "all").to_dict()["matches"]
        if own := [match for match in matches if match["painting"]["id"] == row["main"]]:
            found = list(errors_in(own[0], truth, photo.shape[1::-1]))
            errors[row["group"]].append(found)
        else:
            unnamed += 1
    errors["all"] = [photo for group in list(errors.values()) for photo in group]
    print("group       photos  markers  within 2%  median  p95")
    for group, photos in errors.items():
        each = np.concatenate(photos)
        median, p95 = np.percentile(each, [50, 95], method="nearest")
        within = (each <= TOLERANCE).mean()
        print(f"{group:10}{len(photos):8}{len(each):9}{within:11.1%}{median:8.2%}{p95:7.2%}")
    print(f"{unnamed} photos that SIFT placed were not recognized, and have no markers.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gallery", type=Path, default=SHARED / "gallery")
    main(parser.parse_args().gallery)
