"""Reviews and lists."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from migrations.columns import optional, required

revision = "0003"
down_revision = "0002"


def create_work(name: str, *parts: Any) -> None:
    op.create_table(
        name,
        *required(sa.Integer, "id"),
        *parts,
        *optional(sa.Text, "author"),
        *required(sa.DateTime, "created"),
        sa.PrimaryKeyConstraint("id", name=f"pk_{name}"),
        sqlite_autoincrement=True,
    )


def refers(name: str, column: str, table: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [f"{table}.id"], f"fk_{name}_{table}")


def create_work_on_a_range(name: str, *parts: Any) -> None:
    create_work(
        name,
        *required(sa.Integer, "video_id"),
        *required(sa.Double, "start", "end"),
        *required(sa.BigInteger, "size", "mtime_ns"),
        *parts,
        refers(name, "video_id", "videos"),
    )
    op.create_index(f"ix_{name}_time", name, ["video_id", "start"])


def upgrade() -> None:
    create_work_on_a_range("verdicts", *required(sa.Text, "topic", "verdict"))
    op.create_table(
        "standing_verdicts",
        *required(sa.Text, "topic"),
        *required(sa.Integer, "video_id"),
        *required(sa.Double, "start", "end"),
        *required(sa.Boolean, "confirmed"),
        *required(sa.Integer, "verdict_id"),
        sa.PrimaryKeyConstraint("topic", "video_id", "start", name="pk_standing_verdicts"),
        refers("standing_verdicts", "video_id", "videos"),
        refers("standing_verdicts", "verdict_id", "verdicts"),
    )
    create_work_on_a_range("notes", *required(sa.Text, "text"))
    create_work_on_a_range(
        "rights", *required(sa.Text, "status", "holder"), *optional(sa.Date, "expires")
    )
    create_work(
        "lists",
        *required(sa.Text, "name"),
        *required(sa.Integer, "revision"),
        *required(sa.DateTime, "updated"),
    )
    create_work_on_a_range(
        "list_items",
        *required(sa.Integer, "list_id", "position"),
        *required(sa.Text, "note"),
        refers("list_items", "list_id", "lists"),
    )
    op.create_index("ix_list_items_order", "list_items", ["list_id", "position"])
