"""A copy of the word index on disk, so that commands and new workers need not build it again."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from artglance.errors import FormatError
from artglance.formats import container
from artglance.formats.atomic import write_atomically
from artglance_server.search.postings import Placement, Segment
from artglance_server.store.records import Head

FORMAT = 1  # raise it, too, when words are tokenized differently
_KIND = "word index"
_FILE = "cache/words.arrays"
_LISTS = ("ids", "words")


def save(data: Path, head: Head, segment: Segment) -> None:
    arrays = {name: value for name, value in vars(segment).items() if isinstance(value, np.ndarray)}
    arrays["letters"] = segment.letters.view(np.int64)
    for name in _LISTS:
        text = "".join(f"{each}\0" for each in getattr(segment, name))
        arrays[name] = np.frombuffer(text.encode(), np.uint8)
    meta = {"format": FORMAT, "head": vars(head), "placements": segment.placements}
    with suppress(OSError):  # a full or read-only disk only makes the next start slower
        (data / _FILE).parent.mkdir(exist_ok=True)
        write_atomically(data / _FILE, container.chunks(_KIND, FORMAT, meta, arrays))


def load(data: Path) -> tuple[Head, Segment] | None:
    """None if there is no usable copy."""
    try:
        meta, arrays = container.read(data / _FILE, _KIND, FORMAT)
        head = Head(**meta["head"] | {"public_fields": tuple(meta["head"]["public_fields"])})
    except (OSError, FormatError, TypeError):
        return None
    if meta["format"] != FORMAT:
        return None
    ids, words = (arrays.pop(name).tobytes().decode().split("\0")[:-1] for name in _LISTS)
    arrays["letters"] = arrays["letters"].view(np.uint64)
    placements = [Placement(*each) for each in meta["placements"]]
    return head, Segment(ids=ids, words=words, placements=placements, **arrays)
