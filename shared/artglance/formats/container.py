"""A checksummed container of plain arrays: the form of references, caches and bundles.

    "ARTGLANC"  header length (uint32)  header (JSON)  arrays  SHA-256 of all that precedes

The header holds `kind`, `version`, `meta` and, for each array, its `dtype`, `shape` and `offset`.
Offsets count from the first multiple of 64 after the header. Numbers are little-endian.
"""

import hashlib
import json
import math
import mmap
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

from artglance.arrays import Array
from artglance.errors import FormatError

MAGIC = b"ARTGLANC"
DTYPES = {"uint8", "uint16", "uint32", "int32", "int64", "float16", "float32"}
_PREFIX = len(MAGIC) + 4
_DIGEST = 32
_ALIGN = 64

Meta = dict[str, Any]
Arrays = Mapping[str, Array]


def _padding(size: int) -> int:
    return -size % _ALIGN


def chunks(kind: str, version: int, meta: Meta, arrays: Arrays) -> Iterator[bytes | memoryview]:
    """The container, piece by piece, with no copy of the arrays."""
    table, offset = {}, 0
    for name, array in arrays.items():
        table[name] = {"dtype": array.dtype.name, "shape": array.shape, "offset": offset}
        offset += array.nbytes + _padding(array.nbytes)
    fields = {"kind": kind, "version": version, "meta": meta, "arrays": table}
    header = json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode()
    parts: list[bytes | memoryview] = [MAGIC + len(header).to_bytes(4, "little") + header]
    parts += [np.ascontiguousarray(a).reshape(-1).view(np.uint8).data for a in arrays.values()]
    digest = hashlib.sha256()
    for part in parts:
        for piece in (part, bytes(_padding(len(part)))):
            digest.update(piece)
            yield piece
    yield digest.digest()


def pack(kind: str, version: int, meta: Meta, arrays: Arrays) -> bytes:
    return b"".join(chunks(kind, version, meta, arrays))


def is_intact(data: bytes | mmap.mmap) -> bool:
    return hashlib.sha256(memoryview(data)[:-_DIGEST]).digest() == data[-_DIGEST:]


def unpack(data: bytes | mmap.mmap, kind: str, version: int) -> tuple[Meta, dict[str, Array]]:
    """Check a container of at most `version`, and return read-only views into it."""
    if data[: len(MAGIC)] != MAGIC:
        raise FormatError(f"This is not an Artglance {kind}.")
    if not is_intact(data):
        raise FormatError(f"The {kind} is damaged or cut short: its checksum does not match.")
    end = _PREFIX + int.from_bytes(data[len(MAGIC) : _PREFIX], "little")
    try:
        header = json.loads(data[_PREFIX:end])
        if header["kind"] != kind:
            raise FormatError(f"This is an Artglance {header['kind']}, not a {kind}.")
        if header["version"] > version:
            raise FormatError(
                f"The {kind} has format {header['version']}, and this release reads up to "
                f"{version}. Upgrade Artglance."
            )
        body = memoryview(data)[end + _padding(end) : -_DIGEST]
        return dict(header["meta"]), {n: _view(body, **a) for n, a in header["arrays"].items()}
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError) as e:
        raise FormatError(f"The {kind} is damaged: its header is malformed ({e!r}).") from None


def _view(body: memoryview, dtype: str, shape: list[int], offset: int) -> Array:
    if dtype not in DTYPES or min(shape, default=0) < 0 or offset % _ALIGN:
        raise ValueError(f"an array of {dtype} {shape} at {offset}")
    return np.frombuffer(body, dtype, math.prod(shape), offset).reshape(shape)


def expect(arrays: Arrays, kind: str, layout: Mapping[str, str]) -> dict[str, Array]:
    """Pick arrays that must fit a layout such as {"codes": "uint8 n 16", "words": "int32 n"}."""
    sizes: dict[str, int] = {}
    for name, form in layout.items():
        dtype, *axes = form.split()
        array = arrays.get(name)
        if (
            array is None
            or array.dtype.name not in dtype.split("|")
            or array.ndim != len(axes)
            or any(
                size != (int(axis) if axis.isdigit() else sizes.setdefault(axis, size))
                for axis, size in zip(axes, array.shape, strict=True)
            )
        ):
            raise FormatError(f"The {kind} is damaged: its array `{name}` does not fit.")
    return {name: arrays[name] for name in layout}


def read(path: Path, kind: str, version: int) -> tuple[Meta, dict[str, Array]]:
    """Map a container into memory, where processes share it."""
    with path.open("rb") as file:
        if not os.fstat(file.fileno()).st_size:
            raise FormatError(f"The {kind} is empty.")
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    unpacked = unpack(data, kind, version)
    release(data)  # the checksum touched pages that searches never need
    return unpacked


def release(view: Any) -> None:
    """Give back the memory of the mapped file that an array lies in, if any. It stays readable."""
    while isinstance(view, np.ndarray | memoryview):
        view = view.base if isinstance(view, np.ndarray) else view.obj
    if isinstance(view, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        view.madvise(mmap.MADV_DONTNEED)


def stored_checksum(file: IO[bytes]) -> bytes:
    """What a container says that its checksum is."""
    file.seek(-_DIGEST, os.SEEK_END)
    return file.read()
