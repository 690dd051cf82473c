"""`artglance search`."""

from typing import Annotated

import typer

from artglance_server.cli.opening import open_store
from artglance_server.cli.options import DEFAULT_DATA, AsJson, Data, Rooms
from artglance_server.cli.output import console, fail, print_json, print_table


def search(
    words: Annotated[list[str], typer.Argument(help="They may be misspelt, in any order.")],
    data: Data = DEFAULT_DATA,
    room: Rooms = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Hidden paintings and private fields too.")
    ] = False,
    limit: Annotated[int, typer.Option(min=1, help="How many to show.")] = 20,
    as_json: AsJson = False,
) -> None:
    """Find paintings by title, artist, id or words in the picture, the best first."""
    from artglance_server.api.serializers import describe_record
    from artglance_server.ocr.extra import MAX_QUERY
    from artglance_server.search.text_search import TextSearch

    query = " ".join(words)
    if len(query) > MAX_QUERY:
        fail(f"The search is {len(query)} characters long. Shorten it to {MAX_QUERY}.")
    with open_store(data) as store:
        ids, total = TextSearch(store).search(query, limit, room or (), everything=everything)
        records = store.records(ids)
        if as_json:
            for record in records:
                if everything:
                    print_json(describe_record(record))
                elif painting := store.public_view(record):
                    print_json(painting.describe([]))
            return
    rows = [
        [r.id, r.fields.title, r.fields.artist, r.fields.room, "hidden" * r.fields.hidden]
        for r in records
    ]
    print_table(["ID", "TITLE", "ARTIST", "ROOM", ""], rows)
    console.print(f"{total} found" + "; --limit shows more" * (total > limit))
