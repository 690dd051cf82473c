"""Find out what image is at a location, and make a reference of it."""

import os
import secrets
import stat
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import PIL.Image

from artglance.errors import ArtglanceError, ImageError
from artglance.imaging.decode import decode_image, open_image
from artglance_server import limits
from artglance_server.catalogue.ingest import fingerprint_of
from artglance_server.errors import InvalidError
from artglance_server.fields import PaintingFields
from artglance_server.importing.images.download import Fetcher, RefusedError, shown
from artglance_server.importing.images.workers import Workers
from artglance_server.importing.listing import MissingFileError, Picture, is_url
from artglance_server.importing.memory import ImportedImage
from artglance_server.importing.sources.iiif_images import CUT_HERE, addresses, box_of
from artglance_server.store.records import PreparedReference


@dataclass(frozen=True)
class Found:
    image: ImportedImage
    file: Callable[[], Path]
    """A copy on this machine. If the server only said "unchanged", this downloads it."""


Seen = dict[str, Found | None]
"""The pictures that have been looked at, by location, with None for those that failed."""


def _stamp(location: str) -> dict[str, Any]:
    status = os.stat(location)  # noqa: PTH116  a Path costs as much as the call, for every row
    if not stat.S_ISREG(status.st_mode):
        raise OSError(0, "It is not a file")
    return {"size": status.st_size, "modified": status.st_mtime_ns}


@contextmanager
def _reported(location: str) -> Iterator[None]:
    """Whatever goes wrong with an image becomes an InvalidError that names it."""
    try:
        yield
        return
    except FileNotFoundError:
        raise MissingFileError(location) from None
    except (OSError, ValueError) as error:
        reason = f"{getattr(error, 'strerror', None) or error}. Check the file and its folder."
    except MemoryError:
        reason = "There is not enough memory to decode it. Save it smaller."
    except InvalidError:
        raise
    except ArtglanceError as error:
        reason = str(error)
    raise InvalidError(f"{shown(location)}: {reason}")


class Loader:
    """Any number of threads may share one. Its methods raise InvalidError."""

    def __init__(self, fetcher: Fetcher, imported: Mapping[str, ImportedImage]) -> None:
        self._fetcher, self._imported = fetcher, imported
        self._downloads = tempfile.TemporaryDirectory(
            prefix="artglance-", ignore_cleanup_errors=True
        )

    def close(self) -> None:
        self._downloads.cleanup()

    def knows(self, picture: Picture) -> bool:
        return picture.location in self._imported

    def unchanged(self, picture: Picture) -> Found | None:
        """Without reading it. Only a file can be known to be."""
        try:
            imported = self._imported.get(picture.location)
            if imported and _stamp(picture.location) == imported.stamp:
                return Found(imported, lambda: Path(picture.location))
        except (OSError, ValueError):
            pass
        return None

    def look(self, picture: Picture) -> Found:
        location = picture.location
        with _reported(location):
            if not is_url(location):
                return self.unchanged(picture) or _found(Path(location), _stamp(location))
            return self._download_if_changed(picture)

    def prepare(
        self, picture: Picture, found: Found, workers: Workers, fields: PaintingFields
    ) -> PreparedReference:
        location = picture.location
        origin = shown(location) if is_url(location) else Path(location).name
        with _reported(location):
            return workers.prepare(found.file(), origin, found.image.fingerprint, fields)

    def forget(self, found: Found) -> None:
        """Delete a download, or a large import would fill the disk."""
        if "url" in found.image.stamp:
            found.file().unlink(missing_ok=True)

    def _download_if_changed(self, picture: Picture) -> Found:
        if imported := self._imported.get(picture.location):
            try:
                found = self._fetch(picture, imported.stamp["url"], imported.stamp["conditions"])
                if found and found.image.fingerprint != imported.fingerprint:
                    return found
                if found:
                    self.forget(found)
                image = found.image if found else imported
                return Found(image, cache(lambda: self._download(picture).file()))
            except (RefusedError, ImageError):  # it may have moved. Other faults may pass
                pass
        return self._download(picture)

    def _download(self, picture: Picture) -> Found:
        """From the image service or, if that fails in any way, from the picture's own address."""
        for url in addresses(picture, self._fetcher):
            try:
                if found := self._fetch(picture, url, {}):
                    return found
            except ArtglanceError:
                if url == picture.location:
                    raise
        raise RefusedError(f"{shown(picture.location)} sent no image. Check the address.")

    def _fetch(self, picture: Picture, url: str, conditions: Mapping[str, str]) -> Found | None:
        """None if it has not changed."""
        path = Path(self._downloads.name, secrets.token_hex(8))
        with path.open("wb") as file:
            download = self._fetcher.download(url.partition(CUT_HERE)[0], file, conditions)
        if not download.changed:
            path.unlink()
            return None
        found = _found(path, {"url": url, "conditions": download.conditions})
        if CUT_HERE in url:
            return _cut_out(found, picture)
        if url != picture.location:  # while there is still another address to try
            decode_image(path, 64, limits.REFERENCE_PIXELS, true_colour=False)
        return found


def _found(path: Path, stamp: dict[str, Any]) -> Found:
    open_image(path, limits.REFERENCE_PIXELS).close()  # refuse a non-image before reading it all
    return Found(ImportedImage(stamp, fingerprint_of(path)), lambda: path)


def _cut_out(whole: Found, picture: Picture) -> Found:
    path = whole.file()
    with open_image(path, limits.REFERENCE_PIXELS) as header:
        side = max(header.size)
    image = PIL.Image.fromarray(decode_image(path, side, limits.REFERENCE_PIXELS))
    scale = image.width / (picture.width or image.width)
    box = box_of(picture.region, image.width / scale, image.height / scale)
    left, top, right, bottom = (round(edge * scale) for edge in box)
    image.crop((left, top, right, bottom)).save(path, "TIFF")
    return _found(path, whole.image.stamp)
