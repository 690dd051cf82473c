"""The tables. A change here needs a migration in migrations/versions.

A painting's id can change, and can pass to another painting. Its `work` is a random token that
does neither. Rows that carry a `work` column therefore follow a rename, wait out a deletion and
are erased by a purge, with no further code.
"""

import secrets
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
)
from sqlalchemy.types import TypeEngine

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)


def new_token() -> str:
    return secrets.token_hex(8)


def _required(name: str, kind: type[TypeEngine[Any]] = Text, index: bool = False) -> Column[Any]:
    return Column(name, kind, nullable=False, index=index)


def _blank(name: str) -> Column[Any]:
    return Column(name, Text, nullable=False, server_default="")


def _key(name: str, kind: type[TypeEngine[Any]] = Text) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _part_of(name: str, target: str, **options: Any) -> Column[Any]:
    return Column(name, Text, ForeignKey(target, ondelete="CASCADE"), nullable=False, **options)


def _painting_id(when_deleted: str, **options: Any) -> Column[Any]:
    painting = ForeignKey("paintings.id", ondelete=when_deleted, onupdate="CASCADE")
    return Column("painting_id", Text, painting, index=True, **options)


# One row. Every write locks it first, so revisions commit in order.
state = Table(
    "state",
    metadata,
    _key("id", Integer),
    _required("revision", BigInteger),
    _required("token"),
    _required("method"),
    Column("vocabulary", Text),
    Column("vocabulary_features", Text),
    _required("keys_token"),
    _required("words_version", BigInteger),
    _required("public_fields", JSON),
    _required("secret"),
    # The revision of the last purge. Files that were made before it must go.
    Column("purged", BigInteger, nullable=False, server_default="0"),
)

# Every revision's random token, to tell this history from that of a restored backup.
revisions = Table("revisions", metadata, _key("revision", BigInteger), _required("token"))

paintings = Table(
    "paintings",
    metadata,
    _key("id"),
    *map(_required, ("title", "artist", "date", "medium", "description", "link")),
    *map(_required, ("credit", "rights")),
    _required("room", index=True),
    Column("show_from", Date),
    Column("show_until", Date),
    _required("hidden", Boolean),
    _required("picture_forbidden", Boolean),
    _required("card"),
    _required("folded"),  # id, title and artist without case or accents
    _required("revision", BigInteger, index=True),
    # When it was last added, shown, moved or given another card picture. A follower from before
    # then may lack its features and thumbnail.
    _required("placed", BigInteger),
    _required("extra", JSON),
    _required("translations", JSON),
    Column("work", Text, nullable=False, index=True, unique=True, default=new_token),
    *map(_blank, ("shape", "dimensions", "alt_text", "audio", "transcript")),
    Column("close_ups", Boolean),
    Column("label_number", Integer, index=True),
    # Each as it was drawn, and what carries it to the other pictures. See anchors.py.
    Column("details", JSON, nullable=False, server_default="[]"),
    Column("alignments", JSON, nullable=False, server_default="{}"),
    Column("pending", Boolean, nullable=False, server_default=false(), index=True),  # settling.py
)

# Deleted paintings, until they are purged. Their references stay where they were.
deleted = Table(
    "deleted_paintings",
    metadata,
    _key("work"),
    _required("id", index=True),
    _required("revision", BigInteger, index=True),
    Column("time", Double),
    _required("author"),
    Column("change", BigInteger),
    Column("merged_into", Text),  # a work
    Column("content", JSON(none_as_null=True)),  # none if release 0.1.0 deleted it
)

# Which work had an id, up to which revision.
former_ids = Table(
    "former_ids", metadata, _key("id"), _key("revision", BigInteger), _required("work", index=True)
)

# One row for each change. Its id is the revision of its first transaction.
history = Table(
    "history",
    metadata,
    _key("id", BigInteger),
    _required("time", Double),
    *map(_required, ("author", "action")),
    Column("undoes", BigInteger),
    Column("undone_by", BigInteger),
    _required("root", BigInteger),  # the change that began its chain of undos, or itself
    _required("depth", Integer),  # how many undos lead from there to here
)

# What one transaction did to one work, as a list of [path, before, after].
steps = Table(
    "history_steps",
    metadata,
    _key("work"),
    _key("revision", BigInteger),
    _required("change", BigInteger, index=True),
    _required("edits", JSON),
)

# Paintings that are deleted, or hidden after being public.
withdrawals = Table(
    "withdrawals",
    metadata,
    _key("id"),
    _required("revision", BigInteger, index=True),
    _required("was_public", Boolean),  # if not, even its id must not reach a device
)

references = Table(
    "painting_references",
    metadata,
    _key("key"),
    _painting_id("SET NULL"),  # none once it is removed or replaced: kept for undo, and unused
    _required("position", Integer),
    _required("width", Integer),
    _required("height", Integer),
    _required("fingerprint"),
    _required("origin"),
    Column("rating", Integer, index=True),
    _required("reasons", JSON),
    Column("words", Text),
    Column("words_version", BigInteger, index=True),
    _required("work", index=True),
    # Where the work lies within the master, as shares of its sides. None if it fills it.
    Column("work_outline", JSON(none_as_null=True)),
    # For a crop: the key of the whole picture, and the corners in it.
    Column("original", Text),
    Column("outline", JSON(none_as_null=True)),
    _blank("indexing"),  # how its features were extracted: the name of a shapes.Indexing
    Column("looks_round", Boolean, index=True),
)

lookalikes = Table(
    "lookalikes",
    metadata,
    _part_of("key", "painting_references.key", primary_key=True),
    _painting_id("CASCADE", primary_key=True),
)

# Large values have tables of their own, so that lists never page through them.
pictures = Table(
    "pictures",
    metadata,
    _part_of("key", "painting_references.key", primary_key=True),
    _required("thumbnail", LargeBinary),
    _required("master", LargeBinary),
)

features = Table(
    "features",
    metadata,
    _part_of("key", "painting_references.key", primary_key=True),
    _key("kind"),  # the method's name and version
    _required("revision", BigInteger),
    _required("data", LargeBinary),
)

recordings = Table(
    "recordings",
    metadata,
    _key("work"),
    Column("name", Text, primary_key=True, index=True),
    _required("data", LargeBinary),
)

vocabularies = Table("vocabularies", metadata, _key("id"), _required("data", LargeBinary))

# The importer's memory of a work, under the name that its source knows it by.
links = Table("import_links", metadata, _key("work"), _key("name"), _required("memo", JSON))

sources = Table("import_sources", metadata, _key("name"), _required("reading", JSON))

# What imports have held back for a curator to decide.
holds = Table(
    "import_holds",
    metadata,
    _key("id"),
    *map(_required, ("source", "name")),
    Column("work", Text),
    *map(_required, ("kind", "reason")),
    _required("row", JSON),
    _required("state"),
)

held_pictures = Table(
    "import_pictures",
    metadata,
    _part_of("hold", "import_holds.id", primary_key=True),
    _key("position", Integer),
    _required("location"),
    _required("master", LargeBinary),
)

keys = Table(
    "access_keys",
    metadata,
    _key("id"),
    *map(_required, ("name", "role", "digest")),
    _required("created_at", Double),
    Column("last_used", Double),
    Column("room", Text),
    Column("language", Text),
    Column("paired", Boolean, nullable=False, server_default=false()),
)

sign_in_links = Table(
    "sign_in_links", metadata, _key("digest"), _required("salt"), _required("expires", Double)
)

devices = Table(
    "devices",
    metadata,
    _key("name"),
    _required("last_sync", Double),
    _required("revision", BigInteger),
    _required("rooms", JSON),
    *map(_blank, ("serial", "contents")),
)

match_counts = Table(
    "match_counts",
    metadata,
    _key("work"),
    _key("day", Date),
    _key("room"),
    _required("count", BigInteger),
)

# The batches of counts that devices have sent, so that none is added twice.
count_batches = Table("count_batches", metadata, _key("id"), _required("received", Double))

miss_counts = Table(
    "miss_counts", metadata, _key("day", Date), _key("room"), _required("count", BigInteger)
)

leases = Table("leases", metadata, _key("name"), _required("holder"), _required("expires", Double))
