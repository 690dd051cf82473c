"""`artglance recognize`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from artglance.options import Find
from artglance.text import printable
from artglance_server.cli.opening import open_store
from artglance_server.cli.options import DEFAULT_DATA, AsJson, Data, MethodName, Rooms
from artglance_server.cli.output import complain, fail, print_json


def recognize(
    photos: list[Path],
    data: Data = DEFAULT_DATA,
    find: Annotated[Find, typer.Option(help="The main painting, or all in view.")] = "main",
    room: Rooms = None,
    as_json: AsJson = False,
    explain: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the evidence, as .png or .jpg.")
    ] = None,
    read_label: Annotated[bool, typer.Option("--read-label", help="Read wall labels too.")] = False,
    lang: Annotated[str, typer.Option(metavar="TAG", help="Use this translation.")] = "",
    method: MethodName = None,
) -> None:
    """Name the painting in each photo. Needs no server."""
    import PIL.Image

    from artglance.errors import ImageError
    from artglance.imaging.photo import Photo
    from artglance.recognizer import Recognizer
    from artglance.rooms import normal_rooms
    from artglance_server import recognition
    from artglance_server.catalogue.rooms import rooms_to_search
    from artglance_server.ocr import extra
    from artglance_server.runtime.live_collection import snapshot_by
    from artglance_server.search.text_search import TextSearch

    if explain and (len(photos) > 1 or explain.suffix.lower() not in (".png", ".jpg", ".jpeg")):
        fail("--explain takes one photo, and a file name that ends in .png or .jpg.")
    if explain and explain.resolve() == photos[0].resolve():
        fail("--explain would overwrite the photo. Give it another file name.")
    if read_label:
        extra.require_extra()
    failed = False
    with open_store(data) as store:
        label_search = TextSearch(store) if read_label else None
        collection = snapshot_by(store, method).collection.prepare()
        recognizer = Recognizer(collection, store.settings.matching)
        rooms = rooms_to_search(collection, normal_rooms(room or ()), may_list=True)
        for path in photos:
            try:
                answer = recognition.recognize(recognizer, Photo(path), find, rooms, label_search)
            except ImageError as error:
                failed = True
                complain(f"{path}: {error}")
                if as_json:
                    print_json({"photo": path, "error": {"code": error.code, "message": error}})
                continue
            reply = {"photo": str(path), **answer.to_dict(lambda each: each.describe([lang]))}
            (print_json if as_json else _print_reply)(reply)
            if explain:
                PIL.Image.fromarray(answer.draw(store)).save(explain)
    raise typer.Exit(int(failed))


def _print_reply(reply: dict[str, Any]) -> None:
    def name(entry: dict[str, Any]) -> str:
        painting = entry["painting"]
        about = ", ".join(filter(None, (painting["title"], painting["artist"])))
        return f"{painting['id']}  {about}".rstrip()

    lines = [f"{reply['photo']}: {name(m)}  ({m['confidence']:.2f})" for m in reply["matches"]]
    if not lines:
        lines.append(
            f"{reply['photo']}: unknown" + (f" ({reply['hint']})" if reply["hint"] else "")
        )
    lines += [f"  perhaps {name(each)}  ({each['reason']})" for each in reply["suggestions"]]
    lines += [f"  read: {each['text']}" for each in reply.get("text", ())]
    print("\n".join(map(printable, lines)), flush=True)
