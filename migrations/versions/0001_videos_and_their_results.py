"""Videos and their results."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from migrations.columns import optional, required

revision = "0001"
down_revision = None


def create_results(
    name: str, number: str, *columns: sa.Column[Any], part_of: str | None = None
) -> None:
    keys = [sa.ForeignKeyConstraint(["video_id"], ["videos.id"], f"fk_{name}_videos")]
    if part_of:
        referred = [f"{part_of}s.video_id", f"{part_of}s.{part_of}"]
        keys.append(
            sa.ForeignKeyConstraint(["video_id", part_of], referred, f"fk_{name}_{part_of}s")
        )
    op.create_table(
        name,
        *required(sa.Integer, "video_id", number),
        *columns,
        sa.PrimaryKeyConstraint("video_id", number, name=f"pk_{name}"),
        *keys,
    )


def upgrade() -> None:
    op.create_table(
        "videos",
        *required(sa.Integer, "id"),
        *required(sa.LargeBinary, "path"),
        *required(sa.Text, "state"),
        *required(sa.Integer, "revision"),
        *optional(sa.BigInteger, "size", "mtime_ns"),
        *optional(sa.Text, "error"),
        *required(sa.Boolean, "cut_off", "clock_breaks"),
        *required(sa.JSON, "notes", "timecode_breaks"),
        *required(sa.Integer, "shot_count"),
        *optional(sa.Double, "duration"),
        *optional(sa.Text, "detectors", "encoder", "codec"),
        *optional(sa.Integer, "track", "width", "height", "rate_numerator", "rate_denominator"),
        *optional(sa.Text, "timecode", "reel"),
        *optional(sa.Integer, "sound_channels"),
        *optional(sa.Text, "sidecars"),
        *required(sa.JSON, "sidecar_notes"),
        sa.PrimaryKeyConstraint("id", name="pk_videos"),
        sa.UniqueConstraint("path", name="uq_videos_path"),
        sqlite_autoincrement=True,
    )
    create_results(
        "shots",
        "shot",
        *required(sa.Double, "start", "end"),
        *optional(sa.Text, "transition"),
        *required(sa.Double, "flood", "water_share"),
        *optional(sa.Text, "mask_evidence"),
    )
    create_results(
        "spans",
        "span",
        *required(sa.Integer, "shot"),
        *required(sa.Double, "start", "end", "key_time", "flood", "patch_score", "water_share"),
        *optional(sa.Double, "picture"),
        part_of="shot",
    )
    create_results("clips", "span", *required(sa.Double, "start", "end", "score"), part_of="span")
    create_results("curves", "shot", *required(sa.LargeBinary, "times", "scores"), part_of="shot")
    create_results("vectors", "span", *required(sa.LargeBinary, "vector"), part_of="span")
    create_results("thumbnails", "span", *required(sa.LargeBinary, "jpeg"), part_of="span")
    create_results(
        "masks", "mask", *required(sa.Double, "start", "end"), *required(sa.LargeBinary, "png")
    )
    create_results(
        "embedded_captions",
        "caption",
        *required(sa.Double, "start", "end"),
        *required(sa.Text, "text"),
    )
    op.create_index("ix_spans_shot", "spans", ["video_id", "shot"])
    op.create_index("ix_clips_rank", "clips", [sa.text("score DESC"), "video_id", "span"])
    op.create_index("ix_masks_time", "masks", ["video_id", "start"])
