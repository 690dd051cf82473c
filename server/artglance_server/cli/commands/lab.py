"""`artglance lab`: compare methods, evolve a descriptor, suggest categories."""

import os
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from artglance.text import printable
from artglance_server.cli.opening import open_store
from artglance_server.cli.options import DEFAULT_DATA, Data
from artglance_server.cli.output import console, fail, print_table, progress

T = TypeVar("T")
Seed = Annotated[int, typer.Option(min=0, help="The same seed repeats a run.")]


def compare(
    data: Data = DEFAULT_DATA,
    photos: Annotated[
        Path | None,
        typer.Option(help="Labelled photos, as for `evaluate`. Without it, views are simulated."),
    ] = None,
    encoding: Annotated[str, typer.Option(metavar="NAME", help="Of a CSV of photos.")] = "utf-8",
    views: Annotated[int, typer.Option(min=1, max=10_000, help="Views to simulate.")] = 100,
    only: Annotated[
        list[str] | None, typer.Option(metavar="METHOD", help="Only this method. Repeatable.")
    ] = None,
    operator: Annotated[
        Path | None, typer.Option(help="Also run the default with an operator from `lab evolve`.")
    ] = None,
    chart: Annotated[
        Path, typer.Option(help="Where to draw accuracy against time: .png, .svg or .pdf.")
    ] = Path("compare.png"),
    seed: Seed = 0,
) -> None:
    """Run the classic methods and the default side by side on the catalogue."""
    _require_extra()
    from artglance_server.importing.labelled_photos import read_labels
    from artglance_server.lab import pictures_of, scoring
    from artglance_server.lab.baselines import Lineup
    from artglance_server.lab.operators import Operator

    _check_output(chart, (".png", ".svg", ".pdf"))
    with open_store(data) as store:
        references = pictures_of(store)
        lineup = Lineup(references, _track, Operator.load(operator) if operator else None)
        names = lineup.chosen([*only, "evolved"] if only and operator else only or [])
        for name, part in lineup.absent.items():
            if not only or name in only:
                console.print(f"Skipping {name}: the installed OpenCV has no {part}.")
        if not names:
            fail("None of those methods can run here. Choose others.")
        if photos:
            labels = read_labels(photos, set(lineup.owners), encoding)
            if absent := sorted({each for photo in labels for each in photo.absent}):
                some = printable(", ".join(absent[:5]))
                console.print(f"{len(absent)} labels, such as {some}, count as unknown paintings.")
            tried = scoring.labelled(labels)
        else:
            tried = scoring.simulated(references, views, seed)
        console.print(f"{len(tried)} photos against {len(references)} references, on one thread.")
        scores = [
            scoring.score(
                name, lineup.builders[name](), lineup.owners, _track(tried, len(tried), name)
            )
            for name in names
        ]
    print_table(scoring.HEADER, [score.cells() for score in scores])
    scoring.draw(scores, chart)
    console.print(f"Times are medians in milliseconds. The chart is in {printable(str(chart))}.")


def evolve(
    data: Data = DEFAULT_DATA,
    out: Annotated[Path, typer.Option(help="Where to save the operator.")] = Path("operator.json"),
    seconds: Annotated[int, typer.Option(min=0, help="Stop evolving after this long.")] = 120,
    generations: Annotated[int, typer.Option(min=1, help="Or after this many.")] = 100,
    seed: Seed = 0,
) -> None:
    """Evolve the descriptor's gradient weighting on simulated views of the catalogue."""
    _require_extra()
    from artglance_server.lab import evolution, fitness, pictures_of

    _check_output(out, (".json",))
    if out.exists():
        fail(f"{out} already exists. Delete it, or choose another file with --out.")
    with open_store(data) as store:
        training, held_back = evolution.split_pairs(pictures_of(store), seed)
    for last in islice(evolution.evolve(training, seed, seconds), generations):
        console.print(f"Generation {last.number}: F = {last.f_measure:.3f}  {last.best}")
        # Saved as it goes, so that an interrupted run keeps its best.
        last.best.save(out, {"seed": seed, "generations": last.number})
    rows = [
        [name, *(f"{fitness.mean_f_measure(pairs, each):.3f}" for pairs in (training, held_back))]
        for name, each in (evolution.YARDSTICKS | {"evolved": last.best}).items()
    ]
    print_table(["weighting", "F, trained on", "F, held back"], rows)
    console.print(printable(f"Saved {out}. Try it with `artglance lab compare --operator`."))


def categorize(
    data: Data = DEFAULT_DATA,
    field: Annotated[
        str, typer.Option(help="An extra field, or artist, date, medium or room.")
    ] = "category",
    apply: Annotated[
        bool, typer.Option("--apply", help="Write the suggestions into the blank fields.")
    ] = False,
) -> None:
    """Suggest a field for the paintings that lack it, from those that have it."""
    _require_extra()
    from artglance_server.lab import categories

    with open_store(data) as store:
        records = [record for record in store.records() if record.references]
        chosen = categories.Field(field, records)
        labels, rare = categories.usable_examples(chosen.examples(records))
        least, cores = categories.MIN_EXAMPLES, os.cpu_count() or 1
        if len(set(labels.values())) < 2:
            fail(
                f"Too few examples. Fill in {chosen.name!r} for at least {least} paintings "
                "in each of at least two categories."
            )
        if rare:
            listed = printable(", ".join(rare[:10])) + ", ..." * (len(rare) > 10)
            console.print(f"Never suggested, with under {least} examples each: {listed}")
        examples = categories.card_pictures(store, [r for r in records if r.id in labels])
        classifier = categories.Classifier(examples, [*labels.values()], cores, _track)
        checked = classifier.validate()
        console.print(
            f"Cross-validated accuracy on {len(labels)} paintings: {checked.accuracy:.1%}. Chance "
            f"is {checked.chance:.1%}; always naming the commonest gives {checked.commonest:.1%}."
        )
        blank = [record for record in records if not chosen.value(record)]
        if not blank:
            console.print("Every painting has the field, so there is nothing to suggest.")
            return
        guesses = classifier.predict(categories.card_pictures(store, blank))
        rows = [
            [record.id, record.fields.title, guess, checked.record_of(guess)]
            for record, guess in zip(blank, guesses, strict=True)
        ]
        print_table(["id", "title", chosen.name, "right in validation"], rows)
        if apply:
            written = chosen.apply(store, {row[0]: row[2] for row in rows})
            console.print(printable(f"Filled in {written}, each marked in {chosen.marker!r}."))
        else:
            console.print("Nothing was written. Add --apply to fill these in.")


def _require_extra() -> None:
    if not all(map(find_spec, ("deap", "matplotlib", "sklearn"))):
        fail('This needs the extra `lab`. Install it with: pip install "artglance[lab]"')


def _check_output(path: Path, suffixes: tuple[str, ...]) -> None:
    """Before minutes of work, not after."""
    if path.suffix.lower() not in suffixes:
        fail(f"Cannot write {path}. End its name with {' or '.join(suffixes)}.")
    if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        fail(f"Cannot write {path}. Name a file in a folder that exists and may be written to.")


def _track(items: Iterable[T], total: int, stage: str) -> Iterator[T]:
    with progress() as bar:
        yield from bar.track(items, total, description=stage)
