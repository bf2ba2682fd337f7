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
    op.create_table(
        "gains",
        *required(sa.Integer, "video_id", "span"),
        *required(sa.Double, "own"),
        *required(sa.Text, "reason"),
        sa.PrimaryKeyConstraint("video_id", "span", name="pk_gains"),
        sa.ForeignKeyConstraint(["video_id"], ["videos.id"], "fk_gains_videos"),
        sa.ForeignKeyConstraint(
            ["video_id", "span"], ["spans.video_id", "spans.span"], "fk_gains_spans"
        ),
    )
    op.create_table(
        "story_methods",
        *required(sa.Integer, "video_id"),
        *required(sa.Text, "method"),
        sa.PrimaryKeyConstraint("video_id", name="pk_story_methods"),
        sa.ForeignKeyConstraint(["video_id"], ["videos.id"], "fk_story_methods_videos"),
    )
