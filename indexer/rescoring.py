"""Brings stored flood probabilities up to date with the fusion, without decoding."""

from sqlalchemy import select

from catalog.archive import Archive
from catalog.records import Evidence
from catalog.tables import videos
from detectors.fitted import read_fitted
from detectors.flood import FILE_NAME, FloodModel
from detectors.frames import Scores
from indexer.settings import Settings, pixels_part


def rescore(archive: Archive, settings: Settings) -> int:
    """Returns how many videos were scored again."""
    if settings.encoder is None:
        return 0

    def score(vectors: Scores, evidence: list[Evidence]) -> tuple[Scores, Scores]:
        patch_scores, water_shares = zip(
            *((e.patch_score, e.water_share) for e in evidence), strict=True
        )
        return model.score(vectors, patch_scores, water_shares)

    encoder, version = settings.encoder.identity, settings.version()
    fusion = version.removeprefix(pixels_part(version))
    stale = select(videos.c.detectors).distinct()
    stale = stale.where(videos.c.encoder == encoder, ~videos.c.detectors.endswith(fusion))
    with archive.reading() as connection:
        versions = connection.scalars(stale).all()
    if not versions:
        return 0
    model = read_fitted(FloodModel.load, FILE_NAME, settings.parameters)
    return sum(archive.rescore(old, pixels_part(old) + fusion, encoder, score) for old in versions)
