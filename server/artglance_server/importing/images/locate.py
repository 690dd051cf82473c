"""Find the images that a source names, or that bear its ids."""

import os
from collections import defaultdict
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from artglance_server.errors import InvalidError
from artglance_server.fields import fold
from artglance_server.importing.listing import ImportOptions, Listing, Picture, Remark, is_url
from artglance_server.importing.sources import folders


def as_path(cell: str) -> PurePosixPath:
    if is_url(cell) or cell.startswith("file://"):
        return PurePosixPath(unquote(urlsplit(cell.replace("[", "").replace("]", "")).path))
    return PurePosixPath(cell.replace("\\", "/"))


def locate_images(listing: Listing, home: Path, options: ImportOptions) -> None:
    """Turn the cells' text into absolute paths and URLs. With --images, nothing is downloaded."""
    files = folders.scan(options.images, options, listing) if options.images else {}
    if options.images and not files and not options.confined:
        raise InvalidError(f"{options.images} holds no images. Check the path, or mount the share.")
    by_id = folders.match_by_id(files, listing.items.keys() | listing.failed_ids) if files else {}
    by_name = defaultdict(list)
    for file in files:
        for name in (file.name, file.stem):
            by_name[fold(name)].append(file)

    def locate(cell: str) -> str:
        if options.confined:  # the cell is only ever compared with names, and never opened
            return next((files[file] for file in by_name.get(fold(as_path(cell).name), ())), "")
        if is_url(cell):
            return cell
        if not (files or cell.startswith("file://")):  # the usual case, without a slow Path
            return os.path.normpath(os.path.join(home, cell.replace("\\", "/")))  # noqa: PTH118
        path = as_path(cell)
        namesakes = by_name.get(fold(path.name), [])
        # Of S:\Scans\2019\a.tif, only the tail means anything on this machine.
        tails = [
            file for file in namesakes if f"/{fold(str(path))}".endswith(f"/{fold(str(file))}")
        ]
        if tails or (len(namesakes) == 1 and len(path.parts) == 1):
            return files[max(tails or namesakes, key=lambda file: len(file.parts))]
        beside = os.path.normpath(home / path)
        if options.images and not os.path.exists(beside):  # noqa: PTH110  Path's may raise
            # It will be reported as missing from where it was looked for, and must not be
            # taken for a namesake there.
            return os.path.join(options.images.resolve(), *_plain_parts(path))  # noqa: PTH118
        return beside

    for item in listing.items.values():
        named = [each for each in item.pictures if not (files and is_url(each.location))]
        wanted = [each for each in named if not options.excludes(each.location.replace("\\", "/"))]
        found = [_moved(each, place) for each in wanted if (place := locate(each.location))]
        item.partial = options.confined and not 0 < len(wanted) == len(found)
        if not named or (options.confined and not found):
            found = [Picture(files[file], item.place) for file in by_id.get(item.id, ())]
        item.pictures = list({picture.location: picture for picture in found}.values())
    if not files:
        return
    used = {picture.location for item in listing.items.values() for picture in item.pictures}
    used |= {files[file] for failed in listing.failed_ids for file in by_id.get(failed, ())}
    for file, location in files.items():
        if location not in used:
            listing.remark(Remark.UNUSED_FILE, str(file))


def _moved(picture: Picture, location: str) -> Picture:
    return picture if location == picture.location else Picture(location, picture.place)


def _plain_parts(path: PurePosixPath) -> list[str]:
    return [part for part in path.parts if part not in ("/", "..") and not part.endswith(":")]
