"""Find out whether an image has changed and, if it has, make a reference of it."""

import os
import stat
import tempfile
from collections.abc import Container
from itertools import chain
from pathlib import Path
from typing import Any

from artglance.errors import ArtglanceError
from artglance.imaging.decode import open_image
from artglance_server import limits
from artglance_server.catalogue.ingest import fingerprint_of
from artglance_server.errors import InvalidError
from artglance_server.importing.images.download import Fetcher, RefusedError, shown
from artglance_server.importing.images.workers import Workers
from artglance_server.importing.listing import Picture, is_url
from artglance_server.importing.merge import ImportedImage, Loaded
from artglance_server.importing.sources.iiif_images import addresses


def _stamp(location: str) -> dict[str, Any]:
    status = os.stat(location)  # noqa: PTH116  a Path costs as much as the call, for every row
    if not stat.S_ISREG(status.st_mode):
        raise OSError(0, "It is not a file")
    return {"size": status.st_size, "modified": status.st_mtime_ns}


def is_unchanged(picture: Picture, imported: ImportedImage | None) -> bool:
    """Without reading it. Only a file can be known to be."""
    try:
        return imported is not None and _stamp(picture.location) == imported.stamp
    except (OSError, ValueError):
        return False


class Loader:
    """With no workers, as in a dry run, it only checks images."""

    def __init__(self, fetcher: Fetcher, workers: Workers | None) -> None:
        self._fetcher, self._workers = fetcher, workers

    def load(
        self, picture: Picture, imported: ImportedImage | None, known: Container[str]
    ) -> Loaded:
        """`known` holds the fingerprints that need no preparing. Raises InvalidError."""
        location = picture.location
        try:
            if is_url(location):
                return self._download(picture, imported, known)
            return self._prepare(Path(location), Path(location).name, _stamp(location), known)
        except FileNotFoundError:
            reason = "There is no such file. Correct the path, or name its folder with --images."
        except (OSError, ValueError) as error:
            reason = f"{getattr(error, 'strerror', None) or error}. Check the file and its folder."
        except MemoryError:
            reason = "There is not enough memory to decode it. Save it smaller."
        except InvalidError:
            raise
        except ArtglanceError as error:
            reason = str(error)
        raise InvalidError(f"{shown(location)}: {reason}")

    def _download(
        self, picture: Picture, imported: ImportedImage | None, known: Container[str]
    ) -> Loaded:
        if not self._workers and not imported:
            return Loaded(ImportedImage({}, picture.location))
        last = [(imported.stamp["url"], imported.stamp["conditions"])] if imported else []
        others: Any = ((url, {}) for url in addresses(picture, self._fetcher))
        with tempfile.TemporaryDirectory(prefix="artglance-") as folder:
            path = Path(folder, "image")
            for url, conditions in chain(last, others):
                try:
                    with path.open("wb") as file:
                        download = self._fetcher.download(url, file, conditions)
                except RefusedError as error:
                    refusal = error
                    continue
                if imported and not download.changed:
                    return Loaded(imported)
                stamp = {"url": url, "conditions": download.conditions}
                return self._prepare(path, shown(picture.location), stamp, known)
        raise refusal

    def _prepare(
        self, path: Path, origin: str, stamp: dict[str, Any], known: Container[str]
    ) -> Loaded:
        # Refuse a non-image before reading it all.
        open_image(path, limits.REFERENCE_PIXELS).close()
        imported = ImportedImage(stamp, fingerprint_of(path))
        if imported.fingerprint in known or not self._workers:
            return Loaded(imported)
        return Loaded(imported, self._workers.prepare(path, origin, imported.fingerprint))
