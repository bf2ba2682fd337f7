"""Files known by their content, and the state of index runs."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("videos", sa.Column("serial", sa.BigInteger, nullable=False, server_default="0"))
    op.execute("UPDATE videos SET serial = id")
    op.create_index("ix_videos_serial", "videos", ["serial"])
