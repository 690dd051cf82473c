"""A collection and its search index in one local file, which processes map and share."""

import tempfile
from pathlib import Path

import numpy as np

from artglance.collection import Collection
from artglance.errors import FormatError
from artglance.formats import container
from artglance.formats.atomic import write_atomically
from artglance.formats.collection import from_arrays, to_arrays
from artglance.index import hamming

FORMAT = 1
FILE = "collection.arrays"
_KIND = "index cache"


def save(collection: Collection, directory: Path, meta: container.Meta) -> None:
    """Compact and write. `meta` is the caller's own. Readers of the old file carry on."""
    whole = collection.compacted()
    fields, arrays = to_arrays(whole)
    header = {"collection": fields, "backend": hamming.backend(), "own": meta}
    directory.mkdir(parents=True, exist_ok=True)
    # By way of a file, because a large index is too much to hold in memory twice.
    with tempfile.TemporaryFile(dir=directory) as spool:
        if whole.segments:
            whole.segments[0].index.save(spool)
            spool.flush()
        if spool.tell():
            arrays["index"] = np.memmap(spool, mode="r")
        pieces = container.chunks(_KIND, FORMAT, header, arrays)
        write_atomically(directory / FILE, pieces)


def load(directory: Path) -> tuple[Collection, container.Meta]:
    """The collection and the `meta` saved with it. FormatError if it is missing or unusable."""
    try:
        header, arrays = container.read(directory / FILE, _KIND, FORMAT)
    except FileNotFoundError:
        raise FormatError(f"There is no {_KIND}.") from None
    index = arrays.get("index") if header["backend"] == hamming.backend() else None
    return from_arrays(header["collection"], arrays, index), header["own"]
