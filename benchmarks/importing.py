"""Measure importing: python -m benchmarks.importing WORK [PART]...

WORK is a scratch folder. The inputs are made there once; `inputs` makes them and stops.
"""

import argparse
import csv
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import psutil

from artglance.imaging.decode import open_image
from artglance.imaging.encode import encode_jpeg
from artglance.recognizer import Recognizer
from artglance.simulation.paintings import paint
from artglance_server.cli.opening import open_store
from artglance_server.quality.checks import assess_all
from artglance_server.runtime.live_collection import load_collection
from artglance_server.runtime.process_pool import cores
from tests.serving import COMMAND, Server, artglance, environment

SHARED = Path(__file__).resolve().parents[2] / "shared"
PHONE_PHOTOS = 200
SCANS = {
    "plain.tif": (8, [cv2.IMWRITE_TIFF_COMPRESSION, 1]),
    "plain16.tif": (16, [cv2.IMWRITE_TIFF_COMPRESSION, 1]),
    "lzw16.tif": (16, [cv2.IMWRITE_TIFF_COMPRESSION, 5]),
    "baseline.jpg": (8, []),
    "progressive.jpg": (8, [cv2.IMWRITE_JPEG_PROGRESSIVE, 1]),
}


def grainy(seed, width, height):
    """Noise gives a generated picture the file size of a photographed one."""
    picture = cv2.resize(paint(seed, 2000), (width, height), interpolation=cv2.INTER_CUBIC)
    grain = np.random.default_rng(seed).integers(0, 14, (500, width, 1), np.uint8)
    return cv2.add(picture, np.resize(grain.repeat(3, axis=2), picture.shape))


def make_inputs(work):
    if not (work / "suites").exists():
        command = [sys.executable, "-B", SHARED / "gallery/suites.py", work / "suites", "--large"]
        subprocess.run(command, check=True)
    if not (work / "others").exists():  # the same strains, on the photos that the suite leaves out
        (work / "others").mkdir()
        sys.path.append(str(SHARED / "gallery"))
        sys.dont_write_bytecode = True
        import suites

        photos = sorted(suites.read_rows(SHARED / "gallery/photos.csv"), key=lambda p: p["image"])
        others = [photo for photo in photos if photo["plain"] == "1"][suites.STRAINED_PHOTOS :]
        suites.STRAINED_PHOTOS = len(others)
        suites.write_rows(work / "others/strained.csv", suites.strained(others, work / "others", 0))
    if not (work / "phone").exists():
        (work / "phone").mkdir()
        with open_image(SHARED / "formats/heic/IMG_5195.HEIC", 10**8) as iphone:
            profiles = [None, iphone.info["icc_profile"]]  # half in Display P3, half in sRGB
        for n in range(PHONE_PHOTOS):
            path = work / f"phone/{n}.jpg"
            if n < 10:
                image = PIL.Image.fromarray(grainy(n, 4032, 3024))
                image.save(path, quality=92, icc_profile=profiles[n % 2])
            else:  # each name is a painting, and is decoded and indexed anew
                os.link(work / f"phone/{n % 10}.jpg", path)
    if not (work / "scans").exists():
        (work / "scans").mkdir()
        scan = grainy(0, 12000, 9000)
        for name, (bits, options) in SCANS.items():
            first = work / f"scans/0-{name}"
            cv2.imwrite(str(first), scan * np.uint16(257) if bits == 16 else scan, options)
            for n in (1, 2, 3):
                os.link(first, work / f"scans/{n}-{name}")


def fresh(work, name):
    shutil.rmtree(work / f"{name}-data", ignore_errors=True)
    return work / f"{name}-data"


def timed_import(source, data):
    start = time.perf_counter()
    summary = artglance("import", source, "--data", data).stdout.splitlines()[-1]
    return time.perf_counter() - start, summary


def revision(data):
    with open_store(data) as store:
        return store.head().revision


def large(work):
    sheet, data = work / "suites/large.csv", fresh(work, "large")
    first, summary = timed_import(sheet, data)
    print(f"large.csv: {summary} {first:.1f} s, {10_000 / first:.1f} images a second (target 40)")
    before = revision(data)
    second, summary = timed_import(sheet, data)
    print(f"again: {summary} {second:.2f} s, {second / first:.1%} of the first (target 3%)")
    print(f"revisions raised: {revision(data) - before} (target 0)")
    start = time.perf_counter()
    with Server(data):
        print(f"serve is then ready in {time.perf_counter() - start:.1f} s")


def phone(work):
    paths = sorted((work / "phone").iterdir())[:20]
    start = time.perf_counter()
    for path in paths:
        with PIL.Image.open(path) as image:
            image.load()
    decode = (time.perf_counter() - start) / len(paths)
    each = timed_import(work / "phone", fresh(work, "phone"))[0] / PHONE_PHOTOS
    size = np.mean([path.stat().st_size for path in paths]) / 1e6
    print(
        f"12-megapixel JPEGs, {size:.1f} MB: import {1000 * each:.0f} ms each on {cores()} cores, "
        f"decoding whole {1000 * decode:.0f} ms on one: {each / decode:.2f}x, or "
        f"{each * cores() / decode:.2f}x of decoding on all (target 3x)"
    )


def scans(work):
    command = [*COMMAND, "import", work / "scans", "--data", fresh(work, "scans")]
    process, peak = psutil.Popen(command, env=environment()), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        time.sleep(0.02)
    print(f"20 scans of 12,000x9,000: all processes peak at {peak / 1e9:.2f} GB (target 2)")


def ratings(work):
    data = fresh(work, "ratings")
    artglance("import", work / "suites/full.csv", "--data", data)
    for suite in ("suites/strained.csv", "others/strained.csv"):
        with (work / suite).open() as file:
            photos = [(row["image"], row["main"]) for row in csv.DictReader(file)]
        ids = sorted({painting_id for _, painting_id in photos})
        with open_store(data) as store:
            collection = load_collection(store)
            references = [record.references[0] for record in store.records(ids)]
            assess_all(store, collection, [r for r in references if r.rating is None], lambda: None)
            rating = {record.id: record.references[0].rating for record in store.records(ids)}
        seen, missed, recognizer = Counter(), Counter(), Recognizer(collection)
        for path, painting_id in photos:
            named = [match.painting.id for match in recognizer.recognize(path).matches]
            seen[rating[painting_id]] += 1
            missed[rating[painting_id]] += named != [painting_id]
        for band in ((0, 1, 2), (3,), (4, 5)):
            count = sum(score in band for score in rating.values())
            misses, total = (sum(counts[score] for score in band) for counts in (missed, seen))
            share = misses / max(total, 1)
            print(f"{suite}, {count} rated {band}: {misses} of {total} missed, {share:.1%}")


class Museum(BaseHTTPRequestHandler):
    """Stands in for every host that the museums' files name."""

    def do_GET(self):
        info = json.dumps({"width": 4096, "height": 3072}).encode()
        seed = int.from_bytes(self.path.encode()) % 99_991
        self.send_response(200)
        self.end_headers()
        self.wfile.write(info if self.path.endswith(".json") else encode_jpeg(paint(seed, 400)))

    def log_message(self, *_):
        pass


def catalogues(work):
    with ThreadingHTTPServer(("127.0.0.1", 0), Museum) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        local = f"http://127.0.0.1:{server.server_port}/".encode()
        for original in sorted((SHARED / "catalogues").rglob("*.*")):
            data, copy = fresh(work, "catalogue"), work / original.name
            copy.write_bytes(re.sub(rb"https?://", local, original.read_bytes()))
            options = []
            if original.name.startswith("met"):  # no image column: scans named by number
                encoding, separator = ("cp1252", ";") if "resaved" in copy.name else ("utf-8", ",")
                folder = fresh(work, "met")
                folder.mkdir()
                with copy.open(encoding=encoding, newline="") as file:
                    for seed, row in enumerate(csv.DictReader(file, delimiter=separator)):
                        name = re.sub(r"\W+", "_", row["Object Number"]) + "_recto.jpg"
                        (folder / name).write_bytes(encode_jpeg(paint(seed, 400)))
                options = ["--encoding", encoding, "--images", folder]
            done = artglance(
                "import", copy, "--data", data, *options, env={"no_proxy": "127.0.0.1"}
            )
            print(f"{original.name}: {done.stdout.splitlines()[-1]}")
        server.shutdown()


PARTS = {part.__name__: part for part in (catalogues, scans, ratings, phone, large)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="*", help=f"inputs, {', '.join(PARTS)}; by default all")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    make_inputs(arguments.work)
    for name in arguments.parts or PARTS:
        if name != "inputs":
            PARTS[name](arguments.work)
