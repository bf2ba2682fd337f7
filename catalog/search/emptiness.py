"""What explains a search that found nothing, without a look at every video."""

from sqlalchemy import Connection, func, select

from catalog.search_index.tables import outlines
from catalog.tables import videos
from catalog.videos import FILTERS


def has_searchable(connection: Connection) -> bool:
    return connection.scalar(select(outlines.c.video_id).limit(1)) is not None


def count_pending(connection: Connection) -> int:
    unanalysed = videos.c.encoder.is_(None) & (videos.c.shot_count == 0)
    return connection.scalar(select(func.count()).where(unanalysed, FILTERS["pending"])) or 0
