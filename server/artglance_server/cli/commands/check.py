"""`artglance check`."""

from typing import Annotated

import typer

from artglance_server.cli.opening import open_store
from artglance_server.cli.options import DEFAULT_DATA, AsJson, Data
from artglance_server.cli.output import print_json, print_table, progress


def check(
    data: Data = DEFAULT_DATA,
    everything: Annotated[bool, typer.Option("--all", help="List good references too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Report weak references, and paintings that duplicate or resemble one another."""
    from artglance_server.quality.checks import assess_all
    from artglance_server.quality.rating import BEST, WEAK
    from artglance_server.runtime.live_collection import load_collection

    with open_store(data) as store:
        waiting = [r for each in store.records() for r in each.references if r.rating is None]
        if waiting:
            with progress() as bar:
                task = bar.add_task("Rating", total=len(waiting))
                assess_all(store, load_collection(store), waiting, lambda: bar.advance(task))
        records = store.records()
    titles = {record.id: record.fields.title for record in records}
    references = [r for record in records for r in record.references if r.rating is not None]
    if as_json:
        shown = ("key", "origin", "rating", "reasons", "lookalikes")
        for each in references:
            print_json({"id": each.painting_id} | {name: getattr(each, name) for name in shown})
        return

    references.sort(key=lambda each: each.rating or 0)
    weak = [each for each in references if (each.rating or 0) <= WEAK]
    # Plain misses aside, a reason is a fault with a cure, and worth listing at any rating.
    faulty = [each for each in references if any(not r.startswith("Missed") for r in each.reasons)]
    listed = references if everything else {each.key: each for each in (*weak, *faulty)}.values()
    rows = [[f"{r.rating}/{BEST}", r.painting_id, r.origin, " ".join(r.reasons)] for r in listed]
    pairs = {tuple(sorted((r.painting_id, other))) for r in references for other in r.lookalikes}
    twins = [[one, titles[one], two, titles.get(two, "")] for one, two in sorted(pairs)]
    for header, table in (
        (["Rating", "Id", "Image", "Why"], rows),
        (["Id", "Title", "Looks like", "Title"], twins),
    ):
        if table:
            print_table(header, table)
            print()
    counts = [sum(each.rating == score for each in references) for score in range(BEST + 1)]
    spread = ", ".join(f"{count:,} rated {score}" for score, count in enumerate(counts) if count)
    print(f"References: {spread or 'none'}.")
    print(f"Weak references: {len(weak):,}. Pairs of duplicates or look-alikes: {len(twins):,}.")
