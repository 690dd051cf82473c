"""Audio files. Each is named after its content and never changes; fields say which are in use."""

import hashlib
import re
from collections.abc import Collection, Iterable, Mapping

from sqlalchemy import Connection, insert, select

from artglance_server import limits
from artglance_server.errors import InvalidError, NotFoundError
from artglance_server.store.database import Database
from artglance_server.store.schema import recordings

MEDIA_TYPES = {"mp3": "audio/mpeg", "m4a": "audio/mp4", "ogg": "audio/ogg"}
_SIGNATURES = {
    "mp3": rb"ID3[\2-\4]|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
    "m4a": rb"....ftyp(M4[AB] |mp4[12]|iso[m2-6]|dash|3gp)",
    "ogg": rb"OggS.{24,60}(\x01vorbis|OpusHead|\x7fFLAC)",
}


def name_for(data: bytes) -> str:
    """Raises InvalidError unless it is audio that browsers play."""
    if len(data) > limits.RECORDING_BYTES:
        raise InvalidError(
            f"The recording is over {limits.RECORDING_BYTES // limits.MB} MB. "
            "Save it at a lower bit rate: 64 kbit/s is enough for speech."
        )
    for ending, signature in _SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            return f"{hashlib.sha256(data).hexdigest()[:32]}.{ending}"
    raise InvalidError("The recording is not an MP3, M4A or Ogg file. Save it as one of those.")


def keep(
    connection: Connection, work: str, names: Collection[str], offered: Mapping[str, bytes] = {}
) -> None:
    """Give the work its own copy of each, so that a purge of another work leaves it whole."""
    held = connection.scalars(select(recordings.c.name).filter_by(work=work)) if names else ()
    rows = []
    for name in set(names).difference(held):
        if not (data := offered.get(name) or _read(connection, name)):
            problem = f"there is no recording {name}; upload it first"
            raise InvalidError(f"audio: {problem}.", fields={"audio": problem})
        rows.append({"work": work, "name": name, "data": data})
    for row in rows:
        connection.execute(insert(recordings), row)


def _read(connection: Connection, name: str) -> bytes | None:
    data: bytes | None = connection.scalar(select(recordings.c.data).filter_by(name=name).limit(1))
    return data


class Recordings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def read(self, name: str) -> bytes:
        for data in self.read_all([name]).values():
            return data
        raise NotFoundError("There is no such recording. Ask for the painting again.")

    def read_all(self, names: Iterable[str]) -> dict[str, bytes]:
        """Those that exist."""
        with self._database.reading() as connection:
            return {name: data for name in sorted(names) if (data := _read(connection, name))}
