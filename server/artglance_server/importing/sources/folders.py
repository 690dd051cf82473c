"""Folders of images: as a source of their own, or matched to a sheet's ids."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath

from artglance_server.errors import InvalidError
from artglance_server.fields import check_id, fold
from artglance_server.importing.listing import ImportOptions, Item, Listing, Picture, Remark
from artglance_server.importing.sources.grouping import add_rows

SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".tif", ".tiff", ".ptif", ".webp"),
    *(".avif", ".heic", ".heif", ".jp2", ".j2k", ".jpx", ".jpf", ".bmp", ".gif"),
)
_HOUSEKEEPING = (".", "@eaDir", "#recycle", "$RECYCLE.BIN", "__MACOSX")
_WORD = re.compile(r"\d+|[^\W\d_]+")

Files = dict[PurePosixPath, str]
"""Absolute paths, by the path within the folder."""


def scan(folder: Path, options: ImportOptions, listing: Listing) -> Files:
    """Every image below `folder` that is not excluded."""
    if not folder.is_dir():
        raise InvalidError(f"There is no folder {folder}. Check the path, or mount the share.")
    files: Files = {}
    others, seen = [], set()

    def unreadable(error: OSError) -> None:
        listing.complete = False
        listing.fail(str(error.filename), f"{error.strerror}. Check its permissions.")

    root = folder.resolve()
    for parent, folders, names in os.walk(root, onerror=unreadable, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(_HOUSEKEEPING))
        within = PurePosixPath(Path(parent).relative_to(root).as_posix())
        for name in sorted(names, key=_cover_first):
            if name.startswith(_HOUSEKEEPING) or options.excludes(str(within / name)):
                continue
            if name.lower().endswith(SUFFIXES):
                files[within / name] = f"{parent}{os.sep}{name}"
            elif name.lower() not in ("thumbs.db", "desktop.ini"):
                others.append(name)
    if others:
        text = f"{len(others):,} files are not named as images, such as {others[0]}."
        listing.remark(Remark.NOTE, str(folder), text)
    return files


def _cover_first(name: str) -> tuple[str, str]:
    """a.tif before a-detail.tif, as the first image becomes the cover."""
    return name.rpartition(".")[0].casefold(), name


def read_folder(folder: Path, options: ImportOptions, imported: Mapping[str, str]) -> Listing:
    """One painting for each file name. `imported` gives the ids of the files already brought in."""
    listing = Listing()
    files = scan(folder, options, listing)
    homes = defaultdict(set)
    for file in files:
        homes[file.stem].add(file.parent)
    rows = []
    for file, location in files.items():
        # Two folders' IMG_0001.jpg are two paintings, and the first keeps the id that it has.
        name = file.stem if len(homes[file.stem]) == 1 else str(file.with_suffix(""))
        try:
            painting_id = imported.get(location) or check_id(name)
        except InvalidError as error:
            listing.fail(str(file), f"{error} Rename the file.")
            continue
        item = Item(painting_id, str(file), pictures=[Picture(location, str(file))])
        item.defaults["title"] = title_of(file.stem)
        item.spare_id = f"{PurePosixPath(location).parent.name}/{file.stem}"
        rows.append(item)
    add_rows(listing, rows)
    return listing


def title_of(stem: str) -> str:
    """A painting's title until a sheet or a curator gives one."""
    return unicodedata.normalize("NFC", stem.replace("_", " "))


def match_by_id(files: Files, ids: Collection[str]) -> dict[str, list[PurePosixPath]]:
    """The files of each id. A file that could be another object's is left unmatched."""
    by_words = defaultdict(list)
    for painting_id in ids:
        by_words[tuple(_WORD.findall(fold(painting_id)))].append(painting_id)
    matched = defaultdict(list)
    for file in files:
        owner = _owner(file.stem, by_words)
        if owner is None and not re.search(r"\d{3}", file.stem) and not file.parent.name.isdigit():
            owner = _owner(file.parent.name, by_words, whole=True)  # 1975.1.180/recto.tif
        if owner is not None:
            matched[owner].append(file)
    return matched


def _owner(
    name: str, by_words: Mapping[tuple[str, ...], list[str]], *, whole: bool = False
) -> str | None:
    """The longest id that `name` starts with, provided that the rest only names a view."""
    folded = fold(name)
    words = list(_WORD.finditer(folded))
    for count in range(len(words), 0, -1):
        if ids := by_words.get(tuple(word[0] for word in words[:count])):
            if len(ids) > 1:  # such as 12.3 and 12-3, where only the exact spelling can tell
                ids = [each for each in ids if re.match(rf"{re.escape(each)}([_ ]|$)", name)]
            start, rest = folded[: words[count - 1].end()], folded[words[count - 1].end() :]
            fits = count == len(words) or (not whole and _names_a_view(start, rest))
            return ids[0] if len(ids) == 1 and fits else None
    return None


def _names_a_view(start: str, rest: str) -> bool:
    """Whether `rest` is like _recto or -2, and not more of an accession number."""
    if re.match(r"\)?[\W_]+[^\W\d_]", rest):
        return True
    number = re.fullmatch(r"\)?([_ -])\(?\d{1,3}\)?([\W_]+\D*)?", rest)
    # After 1975.1.180 a _2 is a second view. After 1975_1_180 it may be the object 1975.1.180.2.
    return bool(number and number[1] not in start)
