"""Taking in recordings, and handing them to browsers."""

from pathlib import Path

from artglance.formats.atomic import write_atomically
from artglance_server.store import Store, recordings
from artglance_server.store.database import translate_errors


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
