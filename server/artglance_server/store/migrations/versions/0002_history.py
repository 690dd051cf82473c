"""History, deleted paintings, and a lasting token for each work."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("state", sa.Column("purged", sa.BigInteger, nullable=False, server_default="0"))
    _create_tables()
    _give_every_id_a_work()
    _key_by_work()
    _let_references_outlast_paintings()
    op.drop_table("works_by_id")


def _create_tables() -> None:
    op.create_table(
        "history",
        sa.Column("id", sa.BigInteger, autoincrement=False, nullable=False),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("undoes", sa.BigInteger),
        sa.Column("undone_by", sa.BigInteger),
        sa.Column("root", sa.BigInteger, nullable=False),
        sa.Column("depth", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_history"),
    )
    op.create_table(
        "history_steps",
        sa.Column("work", sa.Text, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("change", sa.BigInteger, nullable=False),
        sa.Column("edits", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("work", "revision", name="pk_history_steps"),
    )
    op.create_index("ix_history_steps_change", "history_steps", ["change"])
    op.create_table(
        "deleted_paintings",
        sa.Column("work", sa.Text, nullable=False),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("time", sa.Double),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("change", sa.BigInteger),
        sa.Column("merged_into", sa.Text),
        sa.Column("content", sa.JSON),
        sa.PrimaryKeyConstraint("work", name="pk_deleted_paintings"),
    )
    op.create_index("ix_deleted_paintings_id", "deleted_paintings", ["id"])
    op.create_index("ix_deleted_paintings_revision", "deleted_paintings", ["revision"])
    op.create_table(
        "former_ids",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("work", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", "revision", name="pk_former_ids"),
    )
    op.create_index("ix_former_ids_work", "former_ids", ["work"])
    op.create_table(
        "import_links",
        sa.Column("work", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("memo", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("work", "name", name="pk_import_links"),
    )


def _give_every_id_a_work() -> None:
    """What is left of a painting that was deleted becomes a deleted work, to be purged."""
    works = op.create_table(
        "works_by_id",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("work", sa.Text, nullable=False),
    )
    ids = op.get_bind().exec_driver_sql(
        "SELECT id FROM paintings UNION SELECT id FROM withdrawals UNION SELECT id FROM memos "
        "UNION SELECT painting_id FROM match_counts"
    )
    op.bulk_insert(works, [{"id": each, "work": secrets.token_hex(8)} for each in ids.scalars()])

    op.add_column("paintings", sa.Column("work", sa.Text))
    op.execute("UPDATE paintings SET work = (SELECT work FROM works_by_id WHERE id = paintings.id)")
    with op.batch_alter_table("paintings") as table:
        table.alter_column("work", nullable=False)
    op.create_index("ix_paintings_work", "paintings", ["work"], unique=True)

    op.execute(
        "INSERT INTO deleted_paintings (work, id, revision, author) "
        "SELECT work, id, COALESCE(revision, 0), '' FROM works_by_id "
        "LEFT JOIN withdrawals USING (id) WHERE id NOT IN (SELECT id FROM paintings)"
    )
    op.execute(
        "INSERT INTO former_ids (id, revision, work) "
        "SELECT id, revision, work FROM deleted_paintings"
    )


def _key_by_work() -> None:
    op.execute(
        "INSERT INTO import_links (work, name, memo) "
        "SELECT work, id, memo FROM memos JOIN works_by_id USING (id)"
    )
    op.drop_table("memos")

    op.execute(
        "CREATE TABLE counts_by_work AS SELECT work, day, count "
        "FROM match_counts JOIN works_by_id ON id = painting_id"
    )
    op.drop_table("match_counts")
    op.create_table(
        "match_counts",
        sa.Column("work", sa.Text, nullable=False),
        sa.Column("day", sa.Date, nullable=False),
        sa.Column("count", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("work", "day", name="pk_match_counts"),
    )
    op.execute("INSERT INTO match_counts SELECT work, day, count FROM counts_by_work")
    op.drop_table("counts_by_work")


def _let_references_outlast_paintings() -> None:
    op.add_column("painting_references", sa.Column("work", sa.Text))
    op.add_column("painting_references", sa.Column("work_outline", sa.JSON))
    op.add_column("painting_references", sa.Column("original", sa.Text))
    op.add_column("painting_references", sa.Column("outline", sa.JSON))
    op.execute(
        "UPDATE painting_references SET work = "
        "(SELECT work FROM works_by_id WHERE id = painting_references.painting_id)"
    )
    for name, when_deleted in (("painting_references", "SET NULL"), ("lookalikes", "CASCADE")):
        key = f"fk_{name}_painting_id"
        with op.batch_alter_table(name) as table:
            if name == "painting_references":
                table.alter_column("work", nullable=False)
                table.alter_column("painting_id", nullable=True)
            table.drop_constraint(key, type_="foreignkey")
            table.create_foreign_key(
                key, "paintings", ["painting_id"], ["id"], ondelete=when_deleted, onupdate="CASCADE"
            )
    op.create_index("ix_painting_references_work", "painting_references", ["work"])
