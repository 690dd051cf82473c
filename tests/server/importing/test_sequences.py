"""Random sequences of a source's edits, curators' edits and imports."""

import csv
import random
import shutil
from contextlib import closing, suppress

import pytest

from artglance_server.errors import ConflictError, NotFoundError
from artglance_server.importing.export import export
from artglance_server.importing.images.download import Fetcher
from artglance_server.importing.listing import ImportOptions
from artglance_server.importing.run import Choices, Run
from artglance_server.store import Change

WORKS = 5
FLAGS = ("hidden", "picture_forbidden")


class Story:
    """A work is known throughout by its picture, so a twin counts as the work itself."""

    def __init__(self, museum, store, seed):
        self.museum, self.store, self.random = museum, store, random.Random(seed)
        self.rows = [
            {"id": f"A{n}", "ObjectID": n, "image": museum.image(f"scans/A{n}.jpg", n)}
            | {"title": f"Work {n}", "room": "1", "On View": "yes"}
            for n in range(WORKS)
        ]
        self.dropped, self.exported, self.nights, self.log = set(), None, 0, []
        self.curated = {}
        """By picture and field: what a curator has set, and so what must stay."""
        self.off_view = set()
        """The pictures of works that the source withdrew when it was last applied."""
        self.nightly()
        self.pictures = [record.references[0].fingerprint for record in store.records()]

    def text(self):
        return f"Text {self.random.randrange(10**9)}"

    def record(self):
        return self.random.choice(self.store.records() or [None])

    def run(self, path, **choices):
        run = Run.read(str(path), ImportOptions(), Choices(**choices), self.store, Fetcher())
        with closing(run):
            run.plan()
            run.apply(self.store, 0)
        return run

    def source_edits(self):
        row = self.random.choice(self.rows)
        name = self.random.choice(["id", "title", "room", "On View", "On View"])
        choices = {"On View": ["yes", "no", ""], "room": ["2", "3", "", "Not on view"]}
        row[name] = self.random.choice(choices.get(name, [self.text()]))

    def source_drops_or_lists(self):
        self.dropped ^= {self.random.randrange(WORKS)}

    def nightly(self):
        self.nights += 1
        rows = [row for row in self.rows if row["ObjectID"] not in self.dropped]
        name = f"{self.nights}.csv" if self.random.random() < 0.3 else "sheet.csv"
        sheet = self.museum.sheet(self.rows[0], *(row.values() for row in rows), name=name)
        flip = self.random.random
        if not self.run(sheet, hide_missing=flip() < 0.5, force=flip() < 0.5).stopped:
            for row in rows if self.nights > 1 else ():
                shown = row["On View"] == "yes" and row["room"] != "Not on view"
                picture = self.pictures[row["ObjectID"]]
                (self.off_view.discard if shown else self.off_view.add)(picture)

    def folder(self):
        self.run(self.museum.home / "scans", force=True)

    def curator_edits(self):
        if record := self.record():
            name = self.random.choice(["title", "room", *FLAGS])
            value = not getattr(record.fields, name) if name in FLAGS else self.text()
            with self.store.write() as writer:
                writer.update(record.id, {name: value})
            self.curated[record.references[0].fingerprint, name] = value

    def curator_renames(self):
        if record := self.record():
            with self.store.write() as writer:
                writer.rename(record.id, self.text())

    def curator_removes(self):
        if self.random.random() < 0.4 and (record := self.record()):
            with self.store.write() as writer:
                writer.remove(record.id)
            self.curated[record.references[0].fingerprint, "id"] = None

    def curator_dismisses(self):
        for each in self.store.imports.waiting(0, 2)[0]:
            self.store.imports.decide(each.hold.id, "dismissed")

    def import_is_undone(self):
        latest = self.store.history.page(0, 1)[0][0]
        if latest.action == "import" and latest.id > 1:
            with suppress(ConflictError, NotFoundError):
                self.store.history.undo(latest.id, Change())
            self.off_view.clear()

    def export_goes_out(self):
        self.exported = self.museum.home / "out"
        shutil.rmtree(self.exported, ignore_errors=True)
        export(self.store, self.exported, lambda _: None)

    def export_comes_back(self):
        if self.exported and self.store.records():
            with (self.exported / "catalogue.csv").open(encoding="utf-8-sig") as file:
                rows = list(csv.DictReader(file))
            self.random.choice(rows)["medium"] = self.text()
            sheet = self.museum.sheet(rows[0], *map(dict.values, rows), name="out/edited.csv")
            self.run(sheet, force=True)

    def check(self):
        records = self.store.records()
        by_picture = {record.references[0].fingerprint: record for record in records}
        assert len(by_picture) == len(records), self.log
        for (picture, name), value in self.curated.items():
            if name == "id":
                assert picture not in by_picture, self.log
            elif value and picture in by_picture:
                assert getattr(by_picture[picture].fields, name) == value, self.log
        for picture in self.off_view & by_picture.keys():
            shown_by_curator = self.curated.get((picture, "hidden")) is False
            assert by_picture[picture].fields.hidden or shown_by_curator, self.log


EVENTS = {
    **dict.fromkeys([Story.source_edits, Story.nightly, Story.curator_edits], 5),
    **dict.fromkeys([Story.source_drops_or_lists, Story.export_comes_back], 2),
    **dict.fromkeys([Story.curator_renames, Story.curator_removes, Story.curator_dismisses], 1),
    **dict.fromkeys([Story.folder, Story.import_is_undone, Story.export_goes_out], 1),
}


@pytest.mark.parametrize("seed", range(3))
def test_no_withdrawal_is_lifted_and_no_curators_edit_is_lost(museum, store, seed):
    story = Story(museum, store, seed if store.database.is_sqlite else 100 + seed)
    for event in story.random.choices(list(EVENTS), list(EVENTS.values()), k=80):
        story.log.append(event.__name__)
        event(story)
        story.check()
