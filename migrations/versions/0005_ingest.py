"""Files known by their content, and the state of index runs."""

import hashlib
from typing import Any

import sqlalchemy as sa
from alembic import op

from migrations.columns import optional, required

revision = "0005"
down_revision = "0004"


def preset(kind: Any, name: str, default: str) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, server_default=default)


def upgrade() -> None:
    for column in (
        preset(sa.BigInteger, "serial", "0"),
        *optional(sa.BigInteger, "ctime_ns"),
        *optional(sa.Text, "sha256", "sample"),
        preset(sa.Text, "content", ""),
        preset(sa.JSON, "copies", "[]"),
        preset(sa.Boolean, "replaced", "0"),
    ):
        op.add_column("videos", column)
    op.execute("UPDATE videos SET serial = id")
    op.create_index("ix_videos_serial", "videos", ["serial"])
    op.create_index("ix_videos_sample", "videos", ["sample", "size"])
    op.create_index("ix_videos_encoder", "videos", ["encoder", "shot_count"])
    name_contents()
    op.create_table(
        "other_paths",
        *required(sa.LargeBinary, "path"),
        *required(sa.Integer, "video_id"),
        *optional(sa.BigInteger, "size", "mtime_ns", "ctime_ns"),
        *optional(sa.Text, "sidecars"),
        sa.PrimaryKeyConstraint("path", name="pk_other_paths"),
        sa.ForeignKeyConstraint(["video_id"], ["videos.id"], "fk_other_paths_videos"),
    )
    op.create_index("ix_other_paths_video", "other_paths", ["video_id", "path"])
    op.create_table(
        "earlier_versions",
        *required(sa.Integer, "video_id"),
        *required(sa.Text, "content"),
        *optional(sa.Text, "sha256"),
        *optional(sa.BigInteger, "size", "mtime_ns"),
        *required(sa.JSON, "imported"),
        *required(sa.BigInteger, "ended"),
        *required(sa.Boolean, "expected"),
        sa.PrimaryKeyConstraint("video_id", "content", name="pk_earlier_versions"),
        sa.ForeignKeyConstraint(["video_id"], ["videos.id"], "fk_earlier_versions_videos"),
    )
    op.create_table(
        "removals",
        sa.Column("serial", sa.BigInteger, nullable=False, autoincrement=False),
        *required(sa.Integer, "video"),
        sa.PrimaryKeyConstraint("serial", name="pk_removals"),
    )
    create_runs_and_jobs()


def name_contents() -> None:
    """By the names of their proxies, which so stay in use. People's work takes the name too."""
    connection = op.get_bind()
    stored = sa.text("SELECT id, path, size, mtime_ns FROM videos WHERE size IS NOT NULL")
    names = []
    for row in connection.execute(stored):
        parts = (bytes(row.path), repr((row.size, row.mtime_ns)).encode())
        name = "-".join(hashlib.sha256(part).hexdigest()[:20] for part in parts)
        names.append({"id": row.id, "name": name})
    if names:
        connection.execute(sa.text("UPDATE videos SET content = :name WHERE id = :id"), names)
    for work in ("verdicts", "notes", "rights", "list_items"):
        op.add_column(work, preset(sa.Text, "content", ""))
        op.execute(
            f"UPDATE {work} SET content = coalesce((SELECT v.content FROM videos v WHERE "
            f"v.id = {work}.video_id AND v.size = {work}.size AND v.mtime_ns = {work}.mtime_ns), "
            "'earlier')"
        )
        for column in ("size", "mtime_ns"):
            op.drop_column(work, column)


def create_runs_and_jobs() -> None:
    op.create_table(
        "runs",
        *required(sa.Integer, "id"),
        *required(sa.Text, "host"),
        *required(sa.LargeBinary, "lock"),
        *required(sa.Text, "state"),
        *required(sa.Boolean, "watching"),
        *required(sa.BigInteger, "started", "heard"),
        *required(sa.Integer, "files"),
        *required(sa.BigInteger, "bytes"),
        *required(sa.Double, "footage_seconds", "busy_seconds"),
        sa.PrimaryKeyConstraint("id", name="pk_runs"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "jobs",
        *required(sa.LargeBinary, "path"),
        *optional(sa.BigInteger, "size", "mtime_ns"),
        *optional(sa.Text, "sample"),
        preset(sa.Text, "state", "waiting"),
        *optional(sa.Integer, "run"),
        preset(sa.Double, "progress", "0"),
        *optional(sa.Text, "error"),
        preset(sa.Integer, "attempts", "0"),
        *optional(sa.BigInteger, "retry_at"),
        preset(sa.Boolean, "resting", "0"),
        sa.PrimaryKeyConstraint("path", name="pk_jobs"),
    )
    op.create_index("ix_jobs_sample", "jobs", ["sample", "run"])
    op.create_index("ix_jobs_run", "jobs", ["run"])
    op.execute(
        "INSERT INTO jobs (path, size, mtime_ns, state, error, attempts) "
        "SELECT path, size, mtime_ns, state, error, 1 FROM videos WHERE state = 'failed'"
    )
