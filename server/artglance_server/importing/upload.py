"""Import a sheet that a curator has uploaded.

Its cells may name any path or address, so none is ever opened: a picture is found only among the
files that were uploaded with it, by comparing names.
"""

import hashlib
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from artglance.text import printable
from artglance_server import limits
from artglance_server.errors import ConflictError, InvalidError, TooLargeError
from artglance_server.importing import summary
from artglance_server.importing.images.download import Fetcher
from artglance_server.importing.images.locate import as_path
from artglance_server.importing.listing import DateOrder, ImportOptions
from artglance_server.importing.mapping.columns import FIELDS, parse_choices
from artglance_server.importing.run import Choices, Run
from artglance_server.importing.summary import Column
from artglance_server.store import Change, Store

SHEET_BYTES = 64 * limits.MB  # also once a workbook is unpacked
PICTURES = 1000
LINES = 200  # of each list in a report

Upload = tuple[str, IO[bytes]]
"""A file's name, as the browser gave it, and its content."""


@dataclass(frozen=True)
class UploadOptions:
    """As for `artglance import`."""

    columns: Sequence[str] = ()
    where: Sequence[str] = ()
    encoding: str = "utf-8"
    dates: DateOrder | None = None
    hide_missing: bool = False
    without_pictures: bool = False
    force: bool = False
    plan: str = ""
    """To apply it: the `plan` of the report that the curator has seen."""


@dataclass(frozen=True)
class Section:
    title: str
    lines: list[str]
    total: int


@dataclass(frozen=True)
class Report:
    source: str
    plan: str
    """A digest of all that would be done."""
    applied: bool
    stopped: str | None
    """Why nothing will be changed without `force`."""
    summary: str
    columns: list[Column]
    sections: list[Section]
    fields: list[str] = field(default_factory=lambda: list(FIELDS))


def import_upload(
    store: Store, change: Change, sheet: Upload, pictures: Iterable[Upload], asked: UploadOptions
) -> Report:
    """Plan it and, if that is the plan which the curator saw, apply it."""
    with tempfile.TemporaryDirectory(prefix="artglance-") as temporary:
        home = Path(temporary).resolve()
        path, images = _save(sheet, home / "sheet"), home / "images"
        _check_size(path)
        images.mkdir()
        for picture in pictures:
            _save(picture, images)
        options = ImportOptions(
            columns=parse_choices(asked.columns),
            images=images,
            encoding=asked.encoding,
            dates=asked.dates,
            where=asked.where,
            confined=True,
        )
        choices = Choices(
            asked.hide_missing,
            asked.without_pictures,
            force=asked.force,
            dry_run=not asked.plan,
            check_first=True,
        )
        run = Run.read(str(path), options, choices, store, Fetcher(), name=f"upload/{path.name}")
        with closing(run):
            run.plan()
            plan = _digest(run)
            if asked.plan and asked.plan != plan:
                raise ConflictError(
                    "The catalogue has changed since this plan was made. Look at the plan again."
                )
            if asked.plan and not run.stopped:
                change.author, change.action = f"{path.name}, by {change.author}", run.change.action
                run.change = change
                run.apply(store, 0)
        return _report(run, plan, f"{images}/")


def _save(upload: Upload, folder: Path) -> Path:
    name = printable(as_path(upload[0]).name)
    if name.strip(". ") == "" or len(name.encode()) > 255:
        raise InvalidError(f"{name[:60]!r} cannot be used as a file's name. Rename the file.")
    folder.mkdir(exist_ok=True)
    try:
        with (folder / name).open("xb") as file:
            shutil.copyfileobj(upload[1], file)
    except FileExistsError:
        raise InvalidError(f"Two pictures are called {name!r}. Rename one.") from None
    return folder / name


def _check_size(path: Path) -> None:
    size = path.stat().st_size
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as workbook:
        size = sum(part.file_size for part in workbook.infolist())
    if size > SHEET_BYTES:
        raise TooLargeError(
            f"{path.name} holds over {SHEET_BYTES // limits.MB} MB. Use `artglance import`."
        )


def _digest(run: Run) -> str:
    steps = [(each.identity.id, each.values, each.removed) for each in run.steps if each]
    return hashlib.sha256(repr(steps).encode()).hexdigest()[:20]


def _report(run: Run, plan: str, folder: str) -> Report:
    sections = [
        Section(title, [line.replace(folder, "") for line in lines[:LINES]], len(lines))
        for title, lines in summary.sections_of(run).items()
        if lines
    ]
    return Report(
        source=run.source,
        plan=plan,
        applied=not (run.choices.dry_run or run.stopped),
        stopped=run.stopped.reason if run.stopped else None,
        summary=summary.tally(run),
        columns=summary.columns_of(run.listing),
        sections=sections,
    )
