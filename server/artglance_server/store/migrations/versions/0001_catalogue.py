"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "access_keys",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_access_keys"),
    )
    op.create_table(
        "devices",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("last_sync", sa.Double, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("rooms", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_devices"),
    )
    op.create_table(
        "leases",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("holder", sa.Text, nullable=False),
        sa.Column("expires", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_leases"),
    )
    op.create_table(
        "match_counts",
        sa.Column("day", sa.Date, autoincrement=False),
        sa.Column("painting_id", sa.Text, nullable=False),
        sa.Column("count", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("day", "painting_id", name="pk_match_counts"),
    )
    op.create_table(
        "memos",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("memo", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_memos"),
    )
    op.create_table(
        "miss_counts",
        sa.Column("day", sa.Date, autoincrement=False),
        sa.Column("room", sa.Text, nullable=False),
        sa.Column("count", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("day", "room", name="pk_miss_counts"),
    )
    op.create_table(
        "paintings",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("artist", sa.Text, nullable=False),
        sa.Column("date", sa.Text, nullable=False),
        sa.Column("medium", sa.Text, nullable=False),
        sa.Column("description", sa.Text, nullable=False),
        sa.Column("link", sa.Text, nullable=False),
        sa.Column("credit", sa.Text, nullable=False),
        sa.Column("rights", sa.Text, nullable=False),
        sa.Column("room", sa.Text, nullable=False),
        sa.Column("show_from", sa.Date),
        sa.Column("show_until", sa.Date),
        sa.Column("hidden", sa.Boolean, nullable=False),
        sa.Column("picture_forbidden", sa.Boolean, nullable=False),
        sa.Column("card", sa.Text, nullable=False),
        sa.Column("folded", sa.Text, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("placed", sa.BigInteger, nullable=False),
        sa.Column("extra", sa.JSON, nullable=False),
        sa.Column("translations", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_paintings"),
    )
    op.create_index("ix_paintings_revision", "paintings", ["revision"])
    op.create_index("ix_paintings_room", "paintings", ["room"])
    op.create_table(
        "revisions",
        sa.Column("revision", sa.BigInteger, autoincrement=False),
        sa.Column("token", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("revision", name="pk_revisions"),
    )
    op.create_table(
        "state",
        sa.Column("id", sa.Integer, autoincrement=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("token", sa.Text, nullable=False),
        sa.Column("method", sa.Text, nullable=False),
        sa.Column("vocabulary", sa.Text),
        sa.Column("vocabulary_features", sa.Text),
        sa.Column("keys_token", sa.Text, nullable=False),
        sa.Column("words_version", sa.BigInteger, nullable=False),
        sa.Column("public_fields", sa.JSON, nullable=False),
        sa.Column("secret", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_state"),
    )
    op.create_table(
        "vocabularies",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_vocabularies"),
    )
    op.create_table(
        "withdrawals",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("was_public", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_withdrawals"),
    )
    op.create_index("ix_withdrawals_revision", "withdrawals", ["revision"])
    op.create_table(
        "painting_references",
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("painting_id", sa.Text, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("width", sa.Integer, nullable=False),
        sa.Column("height", sa.Integer, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Column("rating", sa.Integer),
        sa.Column("reasons", sa.JSON, nullable=False),
        sa.Column("words", sa.Text),
        sa.Column("words_version", sa.BigInteger),
        sa.ForeignKeyConstraint(
            ["painting_id"],
            ["paintings.id"],
            name="fk_painting_references_painting_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("key", name="pk_painting_references"),
    )
    op.create_index("ix_painting_references_painting_id", "painting_references", ["painting_id"])
    op.create_index("ix_painting_references_rating", "painting_references", ["rating"])
    op.create_index(
        "ix_painting_references_words_version", "painting_references", ["words_version"]
    )
    op.create_table(
        "features",
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.ForeignKeyConstraint(
            ["key"], ["painting_references.key"], name="fk_features_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", "kind", name="pk_features"),
    )
    op.create_table(
        "lookalikes",
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("painting_id", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(
            ["key"], ["painting_references.key"], name="fk_lookalikes_key", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["painting_id"], ["paintings.id"], name="fk_lookalikes_painting_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", "painting_id", name="pk_lookalikes"),
    )
    op.create_index("ix_lookalikes_painting_id", "lookalikes", ["painting_id"])
    op.create_table(
        "pictures",
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("thumbnail", sa.LargeBinary, nullable=False),
        sa.Column("master", sa.LargeBinary, nullable=False),
        sa.ForeignKeyConstraint(
            ["key"], ["painting_references.key"], name="fk_pictures_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", name="pk_pictures"),
    )
