"""The stories of a bulletin."""

import sqlalchemy as sa
from alembic import op

from migrations.columns import required

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "stories",
        *required(sa.Integer, "video_id", "story"),
        *required(sa.Double, "start", "end"),
        sa.PrimaryKeyConstraint("video_id", "story", name="pk_stories"),
        sa.ForeignKeyConstraint(["video_id"], ["videos.id"], "fk_stories_videos"),
    )
