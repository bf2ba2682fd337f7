"""The stories of each bulletin, and what its spans gain from them."""

from sqlalchemy import Column, Double, ForeignKey, ForeignKeyConstraint, Integer, Table, Text

from catalog.tables import metadata

# They never overlap, and each begins with its introduction. A video may have none.
stories = Table(
    "stories",
    metadata,
    Column("video_id", Integer, ForeignKey("videos.id"), primary_key=True),
    Column("story", Integer, primary_key=True),
    Column("start", Double, nullable=False),
    Column("end", Double, nullable=False),
)

# The spans whose flood probability has been raised, each with what it had by itself.
gains = Table(
    "gains",
    metadata,
    Column("video_id", Integer, ForeignKey("videos.id"), primary_key=True),
    Column("span", Integer, primary_key=True),
    Column("own", Double, nullable=False),
    Column("reason", Text, nullable=False),
    ForeignKeyConstraint(["video_id", "span"], ["spans.video_id", "spans.span"]),
)

# A video's stories and gains are current while it has a row here with today's method.
story_methods = Table(
    "story_methods",
    metadata,
    Column("video_id", Integer, ForeignKey("videos.id"), primary_key=True),
    Column("method", Text, nullable=False),
)
