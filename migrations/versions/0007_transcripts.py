"""Speech and on-screen text."""

import sqlalchemy as sa
from alembic import op

from migrations.columns import optional, required

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "readings",
        *required(sa.Integer, "video_id"),
        *required(sa.Text, "field"),
        *required(sa.JSON, "method", "covered"),
        *optional(sa.Text, "language"),
        sa.PrimaryKeyConstraint("video_id", "field", name="pk_readings"),
        sa.ForeignKeyConstraint(["video_id"], ["videos.id"], "fk_readings_videos"),
    )
