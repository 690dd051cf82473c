"""Taking in recordings, and handing them to browsers and devices."""

from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from artglance.formats.atomic import write_atomically
from artglance.formats.bundle import Bundle
from artglance.formats.delta import Delta
from artglance_server.store import Store, recordings
from artglance_server.store.database import translate_errors

Carrier = TypeVar("Carrier", Bundle, Delta)


def add_recording(store: Store, painting_id: str, data: bytes) -> str:
    """Returns its name. Nobody hears it until one of the painting's `audio` fields holds that."""
    name = recordings.name_for(data)
    with store.write() as writer:
        recordings.keep(writer.connection, writer.require(painting_id).work, [name], {name: data})
    return name


def recording_file(store: Store, name: str) -> Path:
    """A copy in the cache, since a browser asks for many ranges of it as the visitor seeks."""
    path = store.settings.data / "cache" / "recordings" / name
    with translate_errors():
        if not path.exists():
            data = store.recordings.read(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, [data])
    return path


def with_recordings(store: Store, made: Carrier, wanted: bool) -> Carrier:
    """A bundle or a delta with the recordings that its device needs, if they are `wanted`."""
    if not wanted:
        return made
    if isinstance(made, Bundle):
        paintings = list(made.collection.paintings.values())
    else:
        # Features are sent again whenever a painting gains a recording, so the two go together.
        paintings = [
            entry.painting
            for entry in made.entries
            if not entry.references or any(entry.references.values())
        ]
    names = {name for painting in paintings for name in painting.recordings()}
    return replace(made, recordings=store.recordings.read_all(names))
