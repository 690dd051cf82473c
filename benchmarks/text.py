"""Measure label reading and search: python -m benchmarks.text [PART...] [--work DIR]

Everything but `icdar` goes over HTTP to one worker. `--work` keeps the catalogues for the next
run, and `prepare` builds them all ahead of a timing.
"""

import argparse
import csv
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import accumulate
from pathlib import Path

import cv2
import numpy as np
from sqlalchemy import insert

from artglance.imaging.decode import decode_image
from artglance.imaging.encode import encode_jpeg
from artglance.simulation.paintings import paint
from artglance_server.catalogue.ingest import prepare_pixels
from artglance_server.fields import PaintingFields
from artglance_server.ocr.pipeline import read_text
from artglance_server.quality.ground_truth import Labelled
from artglance_server.runtime.processes import single_threaded
from artglance_server.settings import Settings
from artglance_server.store import Store
from artglance_server.store.schema import paintings
from tests.conftest import DATA
from tests.server.walls import beside, monochrome
from tests.serving import Server, artglance

GALLERY = DATA / "gallery"
SEARCHED = 100_000


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def ids_of(entries, reason=None):
    return [each["painting"]["id"] for each in entries if reason in (None, each.get("reason"))]


def icdar(work):
    """Lucas et al. 2003: each box scores its best match, and f is averaged over the images."""
    truth = defaultdict(list)
    for row in rows_of(DATA / "icdar2003/words.csv"):
        x, y, width, height = (float(row[name]) for name in ("x", "y", "width", "height"))
        truth[row["image"]].append([x, y, x + width, y + height])
    scores = []
    for name, boxes in sorted(truth.items()):
        lines = read_text(decode_image(DATA / "icdar2003" / name))
        found = [[*w.outline.min(0), *w.outline.max(0)] for line in lines for w in line.words]
        a, b = np.array(found or [[0, 0, 0, 0]])[:, None], np.array(boxes)[None]
        low, high = np.minimum(a, b), np.maximum(a, b)
        shared = np.maximum(low[..., 2:] - high[..., :2], 0).prod(axis=2)
        match = shared / (high[..., 2:] - low[..., :2]).prod(axis=2)
        precision, recall = match.max(axis=1).mean(), match.max(axis=0).mean()
        scores.append((precision, recall, 2 * precision * recall / (precision + recall or 1)))
    precision, recall, f = np.mean(scores, axis=0)
    print(f"ICDAR 2003, {len(scores)} images: p {precision:.3f}, r {recall:.3f}, f {f:.3f}")


def text_alone(work):
    """The catalogue has the real words and no real picture, so the pixels cannot help."""
    works = {row["id"]: row for row in rows_of(GALLERY / "references.csv")}
    right = captioned = 0
    textless, suggesting = 0, []
    with Server(catalogue(work, "blind")) as server:
        for photo in rows_of(GALLERY / "photos.csv"):
            reply = server.recognize((GALLERY / photo["image"]).read_bytes(), read_label=True)
            suggested = ids_of(reply["suggestions"], "label")
            artists = {works[each]["artist"] for each in photo["expected"].split()} - {""}
            if photo["caption"] == "0":
                textless += 1
                if suggested:
                    suggesting.append((photo["image"], [line["text"] for line in reply["text"]]))
            elif artists:
                captioned += 1
                right += any(works[each]["artist"] in artists for each in suggested)
    print(f"Captions: the work or its artist is suggested for {right} of {captioned}")
    print(
        f"No caption: a label suggestion on {len(suggesting)} of {textless}",
        *suggesting,
        sep="\n  ",
    )


def frames(work):
    with Server(catalogue(work, "full")) as server:
        photos = {path.name: path.read_bytes() for path in sorted((GALLERY / "labels").iterdir())}
        blanked = np.array(decode_image(photos["beside-e065.jpg"]))
        outline = server.recognize(photos["beside-e065.jpg"])["matches"][0]["outline"]
        cv2.fillConvexPoly(blanked, np.array(outline), (128, 128, 128))
        for name, photo in {**photos, "e065 blanked out": encode_jpeg(blanked, 95)}.items():
            reply = server.recognize(photo, read_label=True)
            print(f"{name}: matches {ids_of(reply['matches'])}", end=", ")
            print(f"from the label {ids_of(reply['suggestions'], 'label')}")
            print("  read", [line["text"] for line in reply["text"]])


def monochromes(work):
    colours = [(20, 45, 160), (170, 30, 30), (15, 15, 15), (230, 190, 40), (30, 110, 70)]
    names = ["Nocturne", "Tideline", "Study No. 1", "Study No. 2"]
    answers = []
    with tempfile.TemporaryDirectory() as data, Server(data) as server:
        works = [
            (f"{at}-{title}", monochrome(seed, colour), f"{artist} Lind", title)
            for at, colour in enumerate(colours)
            for artist in [("Ada", "Bruno", "Clara", "Dieter", "Elsa")[at]]
            for seed, title in enumerate(names[at % 2 * 2 :][:2])
        ]
        for painting_id, picture, artist, title in works:
            server.add(painting_id, encode_jpeg(picture), title=title, artist=artist)
        for painting_id, picture, *lines in works:
            for turn in (0, 0.1):
                photo = beside(picture, *lines, turn=turn)
                answers.append(
                    (painting_id, server.named(photo, read_label=True), server.named(photo))
                )
    right = sum(named == [own] for own, named, _ in answers)
    wrong = sum(len(Labelled(Path(own), {own}, {own}).wrong(named)) for own, named, _ in answers)
    print(f"Pairs of monochromes: {right} of {len(answers)} named, {wrong} wrong", end="; ")
    print(f"without the label {sum(bool(named) for *_, named in answers)} named")


def half(work):
    with Server(catalogue(work, "half")) as server:
        for find in ("main", "all"):
            wrong = 0
            for photo in rows_of(GALLERY / "photos.csv"):
                encoded = (GALLERY / photo["image"]).read_bytes()
                named = server.named(encoded, read_label=True, find=find)
                wrong += len(Labelled.from_row(photo).wrong(named))
            print(f"half.csv with read_label, find={find}: wrong {wrong}")


def speed(work):
    def timed(call, items):
        milliseconds = []
        for item in items:
            start = time.perf_counter()
            call(item)
            milliseconds.append(1000 * (time.perf_counter() - start))
        return np.percentile(milliseconds, (50, 95))

    photos = [(GALLERY / row["image"]).read_bytes() for row in rows_of(GALLERY / "photos.csv")]
    with Server(catalogue(work, "full")) as server:
        plain, _ = timed(server.recognize, photos[::2])
        p50, p95 = timed(lambda photo: server.recognize(photo, read_label=True), photos[::10])
    print(f"Recognition among 473: p50 {plain:.1f} ms; with read_label {p50:.0f} ms, p95 {p95:.0f}")

    rng, found = random.Random(1), []
    works = rng.sample(list(invented_works()), 400)
    with Server(catalogue(work, "many")) as server:

        def search(query):
            # The admin's search, which is the slower: its page is read from the database.
            reply = server.client.get("/search", params={"q": query, "all": True})
            return reply.raise_for_status().json()

        print(f"First search on a worker: {timed(search, ['first'])[0]:.0f} ms")
        queries = [query_for(each, at % 4, rng) for at, each in enumerate(works)]
        p50, p95 = timed(lambda query: found.append(search(query)["items"]), queries)
    hits = sum(
        any(item[field] == wanted[field] for item in items)
        for at, (wanted, items) in enumerate(zip(works, found, strict=True))
        for field in [("title", "artist", "id", None)[at % 4]]
        if field
    )
    print(f"Search among {SEARCHED:,}: p50 {p50:.1f} ms ({p50 / plain:.1f}x), p95 {p95:.1f} ms")
    print(f"  misspelt title, artist or id on the first page: {hits} of {len(works) * 3 // 4}")


def query_for(painting, kind, rng):
    """A title, an artist or an id with one slip, or the first letters of a title."""
    if kind == 3:
        return painting["title"][: rng.randint(1, 8)]
    text = painting[("title", "artist", "id")[kind]]
    longest = max(text.split(), key=len)
    at = rng.randrange(len(longest) - 1)
    return text.replace(longest, longest[:at] + longest[at + 1] + longest[at] + longest[at + 2 :])


def invented_works():
    """Real words and names, and rarer ones spliced from them, as unevenly used as real ones."""
    rng, real = random.Random(0), rows_of(GALLERY / "distractors.csv")

    def vocabulary(field, size):
        words = [word for row in real for word in row[field].split() if len(word) > 1]
        long = [word for word in words if len(word) > 5]
        spliced = [rng.choice(long)[:4] + rng.choice(long)[3:] for _ in range(size)]
        weights = [5 * size / len(words)] * len(words) + [1] * size
        return words + spliced, list(accumulate(weights))

    (words, word_weights), (names, _) = vocabulary("title", 80_000), vocabulary("artist", 20_000)
    artists = [" ".join(rng.sample(names, 2)) for _ in range(15_000)]
    for number in range(SEARCHED):
        title = " ".join(rng.choices(words, cum_weights=word_weights, k=rng.randint(1, 7)))
        painting_id = f"{1900 + number % 120}.{number // 120 % 40 + 1}.{number // 4800 + 101}"
        yield {"id": painting_id, "title": title, "artist": rng.choice(artists)}


def catalogue(work, name):
    data = work / name
    if name in ("full", "half"):
        suites = work / "suites"
        if not suites.exists():
            subprocess.run([sys.executable, "-B", GALLERY / "suites.py", suites], check=True)
        artglance("import", suites / f"{name}.csv", "--data", data)
    elif not data.exists():
        with Store.open(Settings(data=data)) as store, store.write() as writer:
            (add_words_only if name == "many" else add_blind)(writer)
    return data


def add_blind(writer):
    unrelated = [prepare_pixels(paint(0, 64), "default")]
    for row in rows_of(GALLERY / "references.csv"):
        writer.add(row["id"], {"title": row["title"], "artist": row["artist"]}, unrelated)


def add_words_only(writer):
    """Pictures for so many would take gigabytes, and search never reads them."""
    revision = writer.revision()
    blank = dict(PaintingFields(), card="", folded="", placed=revision, revision=revision)
    writer.connection.execute(insert(paintings), [blank | each for each in invented_works()])


def prepare(work):
    for name in ("blind", "full", "half", "many"):
        catalogue(work, name)


def main():
    parts = {part.__name__: part for part in (icdar, text_alone, frames, monochromes, half, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"prepare, {', '.join(parts)}")
    parser.add_argument("--work", type=Path)
    arguments = parser.parse_args()
    single_threaded()
    with tempfile.TemporaryDirectory() as temporary:
        for name in arguments.parts or parts:
            (parts | {"prepare": prepare})[name](arguments.work or Path(temporary))


if __name__ == "__main__":
    main()
