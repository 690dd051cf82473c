"""Each source's mapping, and what imports hold back."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "import_sources",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("reading", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_import_sources"),
    )
    op.create_table(
        "import_holds",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("work", sa.Text),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("row", sa.JSON, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_import_holds"),
    )
    op.create_table(
        "import_pictures",
        sa.Column("hold", sa.Text, nullable=False),
        sa.Column("position", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("location", sa.Text, nullable=False),
        sa.Column("master", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("hold", "position", name="pk_import_pictures"),
        sa.ForeignKeyConstraint(
            ["hold"], ["import_holds.id"], name="fk_import_pictures_hold", ondelete="CASCADE"
        ),
    )
