"""Accounts."""

import sqlalchemy as sa
from alembic import op

from migrations.columns import required

revision = "0002"
down_revision = "0001"


def owner_key(table: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["user_id"], ["users.id"], f"fk_{table}_users", ondelete="CASCADE"
    )


def upgrade() -> None:
    op.create_table(
        "users",
        *required(sa.Integer, "id"),
        *required(sa.Text, "name", "role", "password_hash"),
        sa.PrimaryKeyConstraint("id", name="pk_users"),
        sa.UniqueConstraint("name", name="uq_users_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "logins",
        *required(sa.Text, "digest"),
        *required(sa.Integer, "user_id"),
        *required(sa.BigInteger, "expires"),
        sa.PrimaryKeyConstraint("digest", name="pk_logins"),
        owner_key("logins"),
    )
    op.create_table(
        "tokens",
        *required(sa.Integer, "id", "user_id"),
        *required(sa.Text, "digest", "label"),
        *required(sa.BigInteger, "created"),
        sa.PrimaryKeyConstraint("id", name="pk_tokens"),
        sa.UniqueConstraint("digest", name="uq_tokens_digest"),
        owner_key("tokens"),
        sqlite_autoincrement=True,
    )
