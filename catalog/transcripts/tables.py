"""What has been listened to and read. The words themselves are rows of `words`."""

from sqlalchemy import JSON, Column, ForeignKey, Integer, Table, Text

from catalog.tables import metadata

readings = Table(
    "readings",
    metadata,
    Column("video_id", Integer, ForeignKey("videos.id"), primary_key=True),
    # speech or screen, as in `words`.
    Column("field", Text, primary_key=True),
    # The model's identity, and the options that were stated.
    Column("method", JSON, nullable=False),
    # The parts that are done, with or without words: [start, end], in order.
    Column("covered", JSON, nullable=False),
    # Of most of the speech.
    Column("language", Text),
)
