"""Accuracy and speed on the real and the strained photos."""

import io
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
import PIL.Image

from artglance import Recognizer
from artglance.imaging.decode import decode_image
from artglance.imaging.encode import encode_jpeg
from artglance.simulation.photos import CameraConditions, simulate
from benchmarks.edge_workshop import rows
from benchmarks.gallery.measuring import summary

BANDS = (0, 0.1, 0.5, 0.9, 0.99)


def speed(run):
    with run.serving(run.work.data("full")) as server:
        main = run.score(server, "full")
        every = run.score(server, "full", find="all")
        phone, decoding = _phone_photos(run, server)
    baselines = {name: run.score(name, "full") for name in ("rootsift", "paper")}
    for name, scores in baselines.items():
        run.report(f"baseline {name}", summary(scores))
    ours, all_, theirs = main["all"], every["all"], baselines["rootsift"]["all"]
    met = ours["first"] >= 286 and not ours["wrong"]
    run.report("full, real", summary(main), "first 286, wrong 0", met)
    met = all_["found"] >= 355 and not all_["wrong"]
    run.report("full, real, all", summary(every), "found 355, wrong 0", met)
    for what, ratio, target in (
        ("p50", theirs["p50_ms"] / ours["p50_ms"], 35),
        ("p95", theirs["p95_ms"] / ours["p95_ms"], 10),
        ("p50, all", theirs["p50_ms"] / all_["p50_ms"], 8),
    ):
        run.report(
            f"{what}, against rootsift", f"{ratio:.1f}x lower", f"{target}x", ratio >= target
        )
    allowed = 1.5 * decoding + ours["p50_ms"]
    figure = f"p50 {phone:.1f} ms; decoding at one eighth takes {decoding:.1f} ms"
    run.report("12-megapixel photos", figure, f"{allowed:.1f} ms", phone <= allowed)


def _phone_photos(run, server):
    """Median milliseconds to recognize real photos enlarged to 12 megapixels, and to decode."""
    times = []
    for number, row in enumerate(rows(run.work.suite("real"))[::12]):
        small = decode_image(Path(row["image"]))
        zoom = np.sqrt(12e6 / small[..., 0].size)
        large = cv2.resize(small, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
        # A sensor's grain gives it the size of a real file, about 3 MB.
        grain = np.random.default_rng(number).integers(0, 12, large.shape[:2], np.uint8)
        photo = encode_jpeg(cv2.add(large, cv2.merge([grain] * 3)), 92)
        start = time.perf_counter()
        server.recognize(photo)
        middle = time.perf_counter()
        with PIL.Image.open(io.BytesIO(photo)) as image:
            image.draft("L", (image.width // 8, image.height // 8))
            image.load()
        times.append((middle - start, time.perf_counter() - middle))
    return 1000 * np.median(times, axis=0)


def accuracy(run):
    with run.serving(run.work.data("half")) as server:
        for find in ("main", "all"):
            scores = run.score(server, "half", find=find)
            run.report(
                f"half, real, {find}", summary(scores), "wrong 0", not scores["all"]["wrong"]
            )
    with run.serving(run.work.data("full")) as server:
        for seed in run.seeds:
            groups = run.score(server, "full", "strained", seed=seed)
            total, firsts = groups.pop("all"), {name: g["first"] for name, g in groups.items()}
            met = total["first"] >= 335 and min(firsts.values()) >= 43 and not total["wrong"]
            figure = f"first {total['first']}/350, wrong {total['wrong']}, {firsts}"
            run.report(f"full, strained, seed {seed}", figure, "335, 43 a group, wrong 0", met)
        for part in (1, 2):
            scores = run.score_files(server, run.work.suite("full"), run.work.further_strains(part))
            what = f"full, strains of photos {50 * part + 1} to {50 * part + 50}"
            run.report(what, summary(scores), "wrong 0", not scores["all"]["wrong"])


def rooms(run):
    """Photos of the paintings that have a room, searched for in that room alone."""
    for catalogue in ("full", "large"):
        recognizer = run.recognizer(run.work.data(catalogue))
        paintings, named, asked = recognizer.collection.paintings, 0, 0
        for row in rows(run.work.suite("real")) + rows(run.work.suite("strained")):
            main = row["main"].split()
            if main and (room := paintings[main[0]].room):
                matches = recognizer.recognize(row["image"], rooms=[room]).matches
                asked, named = asked + 1, named + any(m.painting.id in main for m in matches)
        run.report(f"{catalogue}, real and strained, by room", f"first {named}/{asked}")


def strangers(run):
    """Simulated photos of every fifth distractor, against `large` without it. Some have twins."""
    paths = sorted((run.work.gallery / "distractors").iterdir())[::5]
    away = [f"{path.stem}-{variant}" for path in paths for variant in range(4)]
    recognizer = Recognizer(run.recognizer(run.work.data("large")).collection.updated([], away))
    rng, named = np.random.default_rng(1), []
    for path in paths:
        photo = simulate(decode_image(path), CameraConditions.random(rng, 0.3), rng).photo
        for match in recognizer.recognize(photo).matches:
            named.append(f"{path.stem} as {match.painting.id} ({match.confidence:.2f})")
    run.report("unknown works that were named", f"{len(named)} of {len(paths)}: {', '.join(named)}")


def confidence(run):
    """How often a painting that was located with some confidence was really there."""
    given, right = Counter(), Counter()
    work = run.work
    suites = [("full", "real"), ("full", "strained"), ("half", "strained"), ("large", "real")]
    sheets = [(work.suite(catalogue), work.suite(suite), "all") for catalogue, suite in suites]
    for case in ("versions-odd", "versions-even", "rehung", "sculpture-walk", "sculpture-half"):
        sheets.append((work.case(case, "catalogue"), work.case(case, "photos"), "main"))
    for catalogue, photos, find in sheets:
        recognizer = run.recognizer(work.imported(catalogue))
        for row in rows(photos):
            result = recognizer.recognize(row["image"], find)
            near = [s.evidence for s in result.suggestions if s.reason in ("near_miss", "similar")]
            for match in (*result.matches, *near):
                if match.painting.id in row["may_show"].split():
                    continue
                band = max(floor for floor in BANDS if floor <= match.confidence)
                given[band] += 1
                right[band] += match.painting.id in row["expected"].split()
    for band in sorted(given):
        met = right[band] >= band * given[band]
        run.report(f"confidence from {band}", f"{right[band]} right of {given[band]}", band, met)
