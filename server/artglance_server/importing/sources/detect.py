"""Tell what kind of source the operator named, and read it."""

from collections.abc import Callable, Mapping
from pathlib import Path

from artglance_server.errors import InvalidError
from artglance_server.importing.export import SHEET
from artglance_server.importing.images.download import Fetcher
from artglance_server.importing.listing import ImportOptions, Listing, is_url
from artglance_server.importing.sources import folders
from artglance_server.importing.sources.iiif import read_iiif
from artglance_server.importing.sources.iiif_collections import is_iiif
from artglance_server.importing.sources.json_records import json_records, parse_json
from artglance_server.importing.sources.sheets import read_sheet
from artglance_server.importing.sources.tables import JSON, read_text, table_of


def read_source(
    source: str,
    options: ImportOptions,
    imported: Mapping[str, str],
    fetcher: Fetcher,
    advance: Callable[[], None],
) -> Listing:
    """`imported` has the ids of pictures brought in before. `advance` follows the downloads."""
    path = Path(source)
    if is_url(source) and not options.confined:
        return read_iiif(*fetcher.json(source), source, options, imported, fetcher, advance)
    if not path.exists():
        raise InvalidError(f"There is no {source}. Check the path, or mount the share.")
    if path.is_dir() and not (path / SHEET).is_file():
        if options.where:
            raise InvalidError("A folder has no columns for --where. Use --exclude.")
        return folders.read_folder(path, options, imported)
    if path.suffix.lower() in folders.SUFFIXES and path.is_file():
        raise InvalidError("That is one image. Use `artglance add`, or import its folder.")
    if path.suffix.lower() not in JSON:
        return read_sheet(path / SHEET if path.is_dir() else path, options)
    document = parse_json(read_text(path, options.encoding), path.name)
    if not is_iiif(document):
        return read_sheet(path, options, table_of(json_records(document), path.name, options))
    if options.confined:
        raise InvalidError("The server downloads nothing. Import IIIF with `artglance import`.")
    return read_iiif(document, "", source, options, imported, fetcher, advance)
