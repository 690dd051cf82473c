"""Damage bundles and deltas, then mend their checksums so that the damage reaches the reader."""

import copy
import hashlib
import json

import numpy as np

from artglance.collection import Entry
from artglance.errors import ArtglanceError
from artglance.formats import container
from artglance.formats.bundle import Bundle
from artglance.formats.delta import Delta
from artglance.imaging.resize import fit
from artglance_edge import Fonts, draw_card
from artglance_edge.card import card_page
from tests.edge.samples import bundle_of, photo

_ODD = [
    None,
    True,
    -1,
    0,
    1,
    2**63,
    1e400,
    0.5,
    "",
    "x",
    "\ud800",
    "orb",
    [],
    [[]],
    [0],
    {},
    {"a": 1},
]


def signed(body):
    return bytes(body) + hashlib.sha256(body).digest()


def mutated(data, rng):
    end = 12 + int.from_bytes(data[8:12], "little")
    header, body = json.loads(data[12:end]), bytearray(data[end + -end % 64 : -32])
    choice = rng.random()
    if choice < 0.1:
        whole = bytearray(data[: rng.integers(len(data))] if choice < 0.03 else data[:-32])
        at = rng.integers(end)
        whole[at : at + 1] = rng.bytes(rng.integers(3))
        return signed(whole)
    if choice < 0.55:
        _alter(header, rng)
    else:
        table = list(header["arrays"].values())
        array = table[rng.integers(len(table))]
        size = int(np.prod(array["shape"])) * np.dtype(array["dtype"]).itemsize
        first = int(rng.integers(size + 1)) * int(rng.random() < 0.7)
        count = min(size - first, int(2 ** rng.uniform(0, 17)))
        fill = [rng.bytes(count), b"\xff" * count, b"\x7c" * count, bytes(count)][rng.integers(4)]
        body[array["offset"] + first : array["offset"] + first + count] = fill
    text = json.dumps(header).encode()
    head = container.MAGIC + len(text).to_bytes(4, "little") + text
    return signed(head + bytes(-len(head) % 64) + body)


def _alter(tree, rng):
    """Remove or replace one value, anywhere."""
    key = (list(tree) if isinstance(tree, dict) else range(len(tree)))[rng.integers(len(tree))]
    value = tree[key]
    if isinstance(value, dict | list) and value and rng.random() < 0.85:
        _alter(value, rng)
    elif not isinstance(value, dict | list) and len(tree) > 3 and rng.random() < 0.1:
        del tree[key]
    elif type(value) is int and rng.random() < 0.5:
        tree[key] += int(rng.choice([-64, -1, 1, 64]))
    else:
        tree[key] = copy.deepcopy(_ODD[rng.integers(len(_ODD))])


@np.errstate(all="ignore")  # arithmetic on nonsense may overflow, and that is no crash
def fuzz(rounds, seed=0):
    """Do all that a device does with each damaged file. Returns how many were refused."""
    rng, fonts, refused = np.random.default_rng(seed), Fonts(), 0
    bundle, delta, view = _specimens()
    files = [b"".join(each.chunks()) for each in (bundle, delta)]
    for at in range(rounds):
        data = mutated(files[is_delta := at % 3 == 2], rng)
        try:
            if is_delta:
                data = b"".join(Delta.from_bytes(data).apply(bundle).chunks())
            opened = Bundle.from_bytes(data)
            result = opened.recognize(view)
            json.dumps(result.to_dict(lambda each: each.describe(["it"])), allow_nan=False)
            for painting in (match.painting for match in result.matches):
                draw_card(painting.in_language(["it"]), opened.thumbnail(painting), fonts)
                card_page(painting, opened.thumbnail(painting), "it").encode()
            Bundle.from_bytes(b"".join(opened.chunks()))
        except ArtglanceError:
            refused += 1
    return refused


def _specimens():
    """A small bundle, a delta for it, and a photo that both can name."""
    fields = {"room": "A", "show_from": "2001-01-01", "translations": {"it": {"title": "Uno"}}}
    bundle, later = bundle_of([1, 2], p1=fields), bundle_of([1, 3], p1=fields | {"room": "B"})
    new = later.collection
    entries = [
        Entry(new.paintings["p1"], {"key1": None, "other": new.reference("key1")}),
        Entry(new.paintings["p3"], {"key3": new.reference("key3")}),
    ]
    delta = Delta(bundle.cursor, "2-next", 2, entries, ["p2"], later.thumbnails, new.vocabulary)
    return bundle, delta, fit(photo(1), 200)
