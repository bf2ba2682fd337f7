"""Footage that was aired more than once."""

import sqlalchemy as sa
from alembic import op

from migrations.columns import required

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "airings",
        *required(sa.Integer, "video_id", "shot"),
        *required(sa.Double, "start", "end"),
        *required(sa.BigInteger, "footage"),
        sa.PrimaryKeyConstraint("video_id", "shot", name="pk_airings"),
        sa.ForeignKeyConstraint(["video_id"], ["videos.id"], "fk_airings_videos"),
    )
    op.create_index("ix_airings_footage", "airings", ["footage"])
