"""A collection and its search index in one local file, which processes map and share."""

from __future__ import annotations

from pathlib import Path

from artglance import arrayfile, hamming
from artglance.collection import Collection
from artglance.errors import FormatError

FORMAT = 1
FILE = "collection.arrays"
_KIND = "index cache"


def save(collection: Collection, directory: Path, meta: arrayfile.Meta) -> None:
    """Compact and write. `meta` is the caller's own. Readers of the old file carry on."""
    whole = collection.compacted()
    fields, arrays = whole.to_arrays()
    if whole.segments and (index := whole.segments[0].index.serialize()) is not None:
        arrays["index"] = index
    directory.mkdir(parents=True, exist_ok=True)
    header = {"collection": fields, "backend": hamming.backend(), "own": meta}
    arrayfile.write_atomically(directory / FILE, arrayfile.chunks(_KIND, FORMAT, header, arrays))


def load(directory: Path) -> tuple[Collection, arrayfile.Meta]:
    """The collection and the `meta` saved with it. FormatError if it is missing or unusable."""
    try:
        header, arrays = arrayfile.read(directory / FILE, _KIND, FORMAT)
    except FileNotFoundError:
        raise FormatError(f"There is no {_KIND}.") from None
    index = arrays.get("index") if header["backend"] == hamming.backend() else None
    return Collection.from_arrays(header["collection"], arrays, index), header["own"]
