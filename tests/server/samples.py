"""Generated paintings, and visitors' photos of them."""

from functools import cache

import numpy as np

from artglance.imaging.encode import encode_jpeg
from artglance.recognizer import Recognizer
from artglance.simulation.paintings import paint
from artglance.simulation.photos import CameraConditions, simulate
from artglance_server.catalogue.ingest import prepare_reference


@cache
def picture(seed):
    return encode_jpeg(paint(seed, 480))


@cache
def photo(seed):
    view = simulate(paint(seed), CameraConditions(yaw=10), np.random.default_rng(seed))
    return encode_jpeg(view.photo)


@cache
def prepared(seed):
    return prepare_reference(picture(seed), "default", origin=f"{seed}.jpg")


def wall():
    return encode_jpeg(np.full((480, 640, 3), 180, np.uint8))


def add(store, painting_id, *seeds, **fields):
    with store.write() as writer:
        return writer.add(painting_id, fields, [prepared(seed) for seed in seeds or [1]])


def named(collection, seed):
    return [match.painting.id for match in Recognizer(collection).recognize(photo(seed)).matches]
