"""Tell what kind of source the operator named, and read it."""

from collections.abc import Callable, Mapping
from pathlib import Path

from artglance_server.errors import InvalidError
from artglance_server.importing.export import SHEET
from artglance_server.importing.images.download import Fetcher
from artglance_server.importing.listing import ImportOptions, Listing, is_url
from artglance_server.importing.merge import ImportState
from artglance_server.importing.sources import folders
from artglance_server.importing.sources.iiif import read_iiif
from artglance_server.importing.sources.sheets import read_sheet


def read_source(
    source: str,
    options: ImportOptions,
    states: Mapping[str, ImportState],
    fetcher: Fetcher,
    advance: Callable[[], None],
) -> Listing:
    """`advance` is called for each manifest fetched."""
    path = Path(source)
    if is_url(source):
        return read_iiif(source, options, fetcher, advance)
    if not path.exists():
        raise InvalidError(f"There is no {source}. Check the path, or mount the share.")
    if path.is_dir() and not (path / SHEET).is_file():
        imported = {place: each for each, state in states.items() for place in state.pictures}
        return folders.read_folder(path, options, imported)
    if path.suffix.lower() in (".json", ".jsonld"):
        return read_iiif(source, options, fetcher, advance)
    if path.suffix.lower() in folders.SUFFIXES and path.is_file():
        raise InvalidError("That is one image. Use `artglance add`, or import its folder.")
    return read_sheet(path / SHEET if path.is_dir() else path, options)
