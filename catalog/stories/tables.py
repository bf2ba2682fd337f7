"""The stories of each bulletin."""

from sqlalchemy import Column, Double, ForeignKey, Integer, Table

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
