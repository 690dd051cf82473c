"""Find the audio files that a sheet names, and put the store's names for them in their place."""

from pathlib import Path

from artglance_server import limits
from artglance_server.errors import InvalidError
from artglance_server.fields import RECORDING_NAME
from artglance_server.importing.images.locate import as_path
from artglance_server.importing.listing import ImportOptions, Listing, is_url
from artglance_server.store.recordings import name_for

FOLDER = "audio"
"""Where an export keeps them, beside its sheet."""


def locate_recordings(listing: Listing, home: Path, options: ImportOptions) -> None:
    """A cell that names no usable file is reported, and leaves its field as it is."""
    columns = [name for name in listing.mapping if name.partition("@")[0] in ("audio", "details")]
    for item in listing.items.values() if columns else ():
        for column in columns:
            if not (text := str(item.values.get(column, ""))):
                continue
            inside = (found[0] for found in RECORDING_NAME.finditer(text))
            try:
                for cell in set(inside) if column == "details" else [text]:
                    text = text.replace(cell, _stored_name(cell, home, options, listing))
                item.values[column] = text
            except InvalidError as error:
                listing.fail(item.place, f"{column}: {error}", item.id)
                del item.values[column]


def _stored_name(cell: str, home: Path, options: ImportOptions, listing: Listing) -> str:
    # An upload may name no file of the server's.
    places = [] if options.confined or is_url(cell) else [home, home / FOLDER]
    for path in (place / as_path(cell) for place in places):
        try:
            if path.is_file():
                name = name_for(read_recording(path))
                listing.recordings[name] = path
                return name
        except (OSError, ValueError):  # no file can have such a name
            break
    if RECORDING_NAME.fullmatch(cell):
        return cell  # the catalogue may have it already
    raise InvalidError(
        f"{cell[:200]} is not a file beside the sheet. "
        "Put it there and run `artglance import`, or add it on the admin page."
    )


def read_recording(path: Path) -> bytes:
    """No more of it than shows that it is too large."""
    try:
        with path.open("rb") as file:
            return file.read(limits.RECORDING_BYTES + 1)
    except OSError as error:
        raise InvalidError(f"{path} cannot be read: {error.strerror}.") from None
