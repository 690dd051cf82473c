"""Counts by room, tablets' settings, what each device holds, and sign-in links."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("access_keys", sa.Column("last_used", sa.Double))
    op.add_column("access_keys", sa.Column("room", sa.Text))
    op.add_column("access_keys", sa.Column("language", sa.Text))
    op.add_column(
        "access_keys", sa.Column("paired", sa.Boolean, nullable=False, server_default=sa.false())
    )
    for name in ("serial", "contents"):
        op.add_column("devices", sa.Column(name, sa.Text, nullable=False, server_default=""))
    op.create_table(
        "sign_in_links",
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("salt", sa.Text, nullable=False),
        sa.Column("expires", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_sign_in_links"),
    )
    op.create_table(
        "count_batches",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("received", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_count_batches"),
    )
    _count_by_room()


def _count_by_room() -> None:
    """Where a painting hung was not recorded, so earlier counts go to the room that it is in."""
    op.execute(
        "CREATE TABLE counts_by_room AS SELECT work, day, COALESCE(room, '') AS room, count "
        "FROM match_counts LEFT JOIN paintings USING (work)"
    )
    op.drop_table("match_counts")
    op.create_table(
        "match_counts",
        sa.Column("work", sa.Text, nullable=False),
        sa.Column("day", sa.Date, nullable=False),
        sa.Column("room", sa.Text, nullable=False),
        sa.Column("count", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("work", "day", "room", name="pk_match_counts"),
    )
    op.execute("INSERT INTO match_counts SELECT work, day, room, count FROM counts_by_room")
    op.drop_table("counts_by_room")
