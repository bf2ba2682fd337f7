"""Footage that was aired more than once."""

import sqlalchemy as sa
from alembic import op

from migrations.columns import optional, required

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "airings",
        *required(sa.Integer, "video_id", "shot"),
        *required(sa.Double, "start", "end"),
        *required(sa.BigInteger, "footage"),
        sa.Column("origin", sa.Double, nullable=False, server_default="0"),
        sa.Column("common", sa.Double, nullable=False, server_default="0"),
        sa.PrimaryKeyConstraint("video_id", "shot", name="pk_airings"),
        sa.ForeignKeyConstraint(["video_id"], ["videos.id"], "fk_airings_videos"),
    )
    op.create_index("ix_airings_footage", "airings", ["footage"])
    op.create_table(
        "fingerprints",
        *required(sa.Integer, "id", "video_id", "shot"),
        *required(sa.Double, "start", "end"),
        *optional(sa.LargeBinary, "filed_under"),
        *required(sa.LargeBinary, "fingerprint"),
        sa.PrimaryKeyConstraint("id", name="pk_fingerprints"),
        sa.ForeignKeyConstraint(["video_id"], ["videos.id"], "fk_fingerprints_videos"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_fingerprints_shot", "fingerprints", ["video_id", "shot"], unique=True)
    due = sa.text("filed_under IS NULL")
    op.create_index(
        "ix_fingerprints_due", "fingerprints", ["video_id"], sqlite_where=due, postgresql_where=due
    )
    op.create_table(
        "fingerprint_keys",
        *required(sa.Integer, "key", "fingerprint_id"),
        sa.PrimaryKeyConstraint("key", "fingerprint_id", name="pk_fingerprint_keys"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "copies",
        *required(sa.Integer, "one", "other"),
        *required(sa.Double, "start", "end", "shift"),
        sa.PrimaryKeyConstraint("one", "other", name="pk_copies"),
        sa.ForeignKeyConstraint(["one"], ["fingerprints.id"], "fk_copies_fingerprints"),
        sqlite_with_rowid=False,
    )
