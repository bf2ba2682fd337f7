"""Two tables that are derived from the others, packed so that a search reads one row a video."""

import numpy as np
from sqlalchemy import (
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
)

from catalog.tables import metadata

POSITION = np.dtype("<u4")
PLACE = np.dtype(
    [
        ("first", "<i4"),
        ("last", "<i4"),
        ("core_first", "<i4"),
        ("core_last", "<i4"),
        ("milliseconds", "<i4"),
    ]
)
"""The spans that a row of `words` touches, those that its middle touches, and its start."""

# Each term of a video's catalogue data, and each of its timed words.
postings = Table(
    "postings",
    metadata,
    Column("term", Text, primary_key=True),
    Column("timed", Boolean, primary_key=True),
    Column("video_id", Integer, ForeignKey("videos.id"), primary_key=True),
    # The sum of its places, with a bit for each span.
    Column("spans", LargeBinary, nullable=False),
    Column("cores", LargeBinary, nullable=False),
    # One of each for every time that it occurs. The terms of a phrase have successive positions.
    Column("positions", LargeBinary, nullable=False),
    Column("places", LargeBinary, nullable=False),
    # So that the rows of a term lie together on the disk.
    sqlite_with_rowid=False,
)
Index("ix_postings_video", postings.c.video_id, postings.c.timed)

FLOOD_SPAN = np.dtype(
    [
        ("start", "<f8"),
        ("end", "<f8"),
        ("flood", "<f8"),
        ("water", "<f8"),
        ("span", "<i4"),
        ("shot", "<i4"),
        ("near_first", "<i4"),
        ("near_last", "<i4"),
        ("in_story", "?"),
    ]
)
"""A flood or a possible one. Words count for it if they are near: in its story or its clip."""

# Each video that has spans.
outlines = Table(
    "outlines",
    metadata,
    Column("video_id", Integer, ForeignKey("videos.id"), primary_key=True),
    Column("span_count", Integer, nullable=False),
    # The span that stands for the whole video.
    Column("shown", Integer, nullable=False),
    # Each rises along one order. `by_flood` is minus the best score, and 0 without floods.
    Column("by_flood", Double, nullable=False),
    Column("by_newest", Integer, nullable=False),
    Column("by_oldest", Integer, nullable=False),
    # A bit for each span that begins a shot, but for the first.
    Column("cuts", LargeBinary, nullable=False),
    Column("floods", LargeBinary, nullable=False),
)
Index("ix_outlines_flood", outlines.c.by_flood, outlines.c.video_id)
Index("ix_outlines_newest", outlines.c.by_newest, outlines.c.video_id)
Index("ix_outlines_oldest", outlines.c.by_oldest, outlines.c.video_id)
