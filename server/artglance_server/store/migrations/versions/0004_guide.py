"""Shapes and close-ups; details, recordings and label numbers."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for name in ("shape", "dimensions", "alt_text", "audio", "transcript"):
        op.add_column("paintings", sa.Column(name, sa.Text, nullable=False, server_default=""))
    op.add_column("paintings", sa.Column("close_ups", sa.Boolean))
    op.add_column("paintings", sa.Column("label_number", sa.Integer))
    for name, empty in (("details", "[]"), ("alignments", "{}")):
        op.add_column("paintings", sa.Column(name, sa.JSON, nullable=False, server_default=empty))
    pending = sa.Column("pending", sa.Boolean, nullable=False, server_default=sa.false())
    op.add_column("paintings", pending)
    for name in ("label_number", "pending"):
        op.create_index(f"ix_paintings_{name}", "paintings", [name])

    indexing = sa.Column("indexing", sa.Text, nullable=False, server_default="")
    op.add_column("painting_references", indexing)
    op.add_column("painting_references", sa.Column("looks_round", sa.Boolean))
    op.create_index("ix_painting_references_looks_round", "painting_references", ["looks_round"])

    op.create_table(
        "recordings",
        sa.Column("work", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("work", "name", name="pk_recordings"),
    )
    op.create_index("ix_recordings_name", "recordings", ["name"])
