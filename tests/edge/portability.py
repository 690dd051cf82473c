"""Write a bundle, photos and the replies to them, for another machine to compare its own with.

python -m tests.edge.portability FOLDER
"""

import json
import sys
from pathlib import Path

import numpy as np

from artglance import Collection, Painting, Recognizer
from artglance.collection import Entry
from artglance.imaging.encode import encode_jpeg
from artglance.simulation.objects import view_of
from tests.matching.scenes import WALL, entry, gallery, picture, view
from tests.matching.verification.test_close_up import altarpiece, parts_of
from tests.matching.verification.test_contradiction import copied, with_hues_turned
from tests.matching.verification.test_multiview import side

QUESTIONS = {"pair": {"find": "all"}, "room": {"rooms": ["A"]}}


def marked(reference, *, round):
    outline = [[0.4, 0.4], [0.6, 0.4], [0.6, 0.6], [0.4, 0.6]]
    texts = {"title": "Middle", "text": "", "translations": {}, "audio": "", "transcript": ""}
    return [texts | {"outline": outline, "round": round, "places": {reference: outline}}]


def reply(collection, folder, name):
    photo = folder / f"{name}.jpg"
    return Recognizer(collection).recognize(photo, **QUESTIONS.get(name, {})).to_dict()


def write(folder):
    vase = Entry(Painting("vase", details=marked("v", round=True)), {"v": side(1)})
    collection = gallery(12).updated([vase, entry(12, details=marked("r12", round=False))])
    collection = collection.add(Painting("altar", close_ups=True), altarpiece())
    collection.save(folder / "museum.bundle")
    collection = Collection.load(folder / "museum.bundle")
    photos = {
        "details": view(picture(12), yaw=25).photo,
        "room": view(picture(6)).photo,
        "pair": np.hstack([view(picture(seed), size=(480, 480)).photo for seed in (3, 5)]),
        "copy": view(copied(picture(3)), yaw=15).photo,
        "recoloured": view(with_hues_turned(picture(5), 150)).photo,
        "round": view_of(1, 30, room=5),
        "close-up": parts_of(altarpiece())[2],
        "unknown": view(picture(99), wall=WALL).photo,
    }
    for name, photo in photos.items():
        (folder / f"{name}.jpg").write_bytes(encode_jpeg(photo))
    replies = {name: reply(collection, folder, name) for name in photos}
    (folder / "replies.json").write_text(json.dumps(replies))


if __name__ == "__main__":
    write(Path(sys.argv[1]))
