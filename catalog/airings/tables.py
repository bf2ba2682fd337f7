"""Which shots show the same footage."""

from sqlalchemy import BigInteger, Column, Double, ForeignKey, Index, Integer, Table

from catalog.tables import metadata

# Only shots that have a copy are listed. Those with the same `footage` are copies of each other.
airings = Table(
    "airings",
    metadata,
    Column("video_id", Integer, ForeignKey("videos.id"), primary_key=True),
    Column("shot", Integer, primary_key=True),
    Column("start", Double, nullable=False),
    Column("end", Double, nullable=False),
    Column("footage", BigInteger, nullable=False),
)
Index("ix_airings_footage", airings.c.footage)
