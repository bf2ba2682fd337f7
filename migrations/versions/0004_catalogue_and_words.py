"""Catalogue data, and the words that search looks in."""

import sqlalchemy as sa
from alembic import op

from migrations.columns import optional, required

revision = "0004"
down_revision = "0003"

# The text is folded before it is stored, so the tokenizer only has to split at spaces.
SQLITE_WORD_INDEX = (
    "CREATE VIRTUAL TABLE word_index USING fts5"
    "(terms, content='words', content_rowid='id', tokenize='ascii', columnsize=0)",
    "CREATE TRIGGER words_added AFTER INSERT ON words BEGIN "
    "INSERT INTO word_index (rowid, terms) VALUES (new.id, new.terms); END",
    "CREATE TRIGGER words_removed AFTER DELETE ON words BEGIN "
    "INSERT INTO word_index (word_index, rowid, terms) VALUES ('delete', old.id, old.terms); END",
)


def upgrade() -> None:
    op.create_table(
        "descriptions",
        *required(sa.Integer, "video_id"),
        *optional(sa.Text, "broadcast_first", "broadcast_last", "event_first", "event_last"),
        sa.PrimaryKeyConstraint("video_id", name="pk_descriptions"),
        sa.ForeignKeyConstraint(["video_id"], ["videos.id"], "fk_descriptions_videos"),
    )
    op.create_table(
        "statements",
        *required(sa.Integer, "video_id"),
        *required(sa.Text, "origin", "field", "value"),
        sa.PrimaryKeyConstraint("video_id", "origin", "field", name="pk_statements"),
        sa.ForeignKeyConstraint(["video_id"], ["videos.id"], "fk_statements_videos"),
    )
    op.create_table(
        "names",
        *required(sa.Text, "terms", "field"),
        *required(sa.Integer, "video_id"),
        *required(sa.Text, "name"),
        sa.PrimaryKeyConstraint("terms", "field", "video_id", name="pk_names"),
        sa.ForeignKeyConstraint(["video_id"], ["videos.id"], "fk_names_videos"),
    )
    op.create_index("ix_names_video", "names", ["video_id"])
    op.create_index("ix_names_field", "names", ["field", "name"])
    op.create_table(
        "words",
        *required(sa.Integer, "id", "video_id"),
        *required(sa.Double, "start", "end"),
        *required(sa.Boolean, "lasting"),
        *required(sa.Text, "field"),
        *optional(sa.Integer, "note_id"),
        *required(sa.Text, "text", "terms"),
        sa.PrimaryKeyConstraint("id", name="pk_words"),
        sa.ForeignKeyConstraint(["video_id"], ["videos.id"], "fk_words_videos"),
    )
    op.create_index("ix_words_time", "words", ["video_id", "lasting", "start", "end"])
    op.create_index("ix_spans_time", "spans", ["video_id", "end", "span"])
    if op.get_bind().dialect.name == "sqlite":
        for statement in SQLITE_WORD_INDEX:
            op.execute(statement)
