"""Tell what kind of source the operator named, and read it."""

from collections.abc import Callable, Mapping
from pathlib import Path

from artglance_server.errors import InvalidError
from artglance_server.importing.export import SHEET
from artglance_server.importing.images.download import Fetcher
from artglance_server.importing.listing import Listing, Reading, is_url
from artglance_server.importing.merge import Memo
from artglance_server.importing.sources import folders
from artglance_server.importing.sources.iiif import read_iiif
from artglance_server.importing.sources.sheets import read_sheet


def read_source(
    source: str,
    reading: Reading,
    memos: Mapping[str, Memo],
    fetcher: Fetcher,
    advance: Callable[[], None],
) -> Listing:
    """`advance` is called for each manifest fetched."""
    path = Path(source)
    if is_url(source):
        return read_iiif(source, reading, fetcher, advance)
    if not path.exists():
        raise InvalidError(f"There is no {source}. Check the path, or mount the share.")
    if path.is_dir() and not (path / SHEET).is_file():
        imported = {place: each for each, memo in memos.items() for place in memo.pictures}
        return folders.read_folder(path, reading, imported)
    if path.suffix.lower() in (".json", ".jsonld"):
        return read_iiif(source, reading, fetcher, advance)
    if path.suffix.lower() in folders.SUFFIXES and path.is_file():
        raise InvalidError("That is one image. Use `artglance add`, or import its folder.")
    return read_sheet(path / SHEET if path.is_dir() else path, reading)
