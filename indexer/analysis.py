"""The life of a video, from a file to the record that the archive stores."""

from collections.abc import Callable
from pathlib import Path

from catalog.records import Analysis
from indexer.decoding import VideoFile
from indexer.models import Models
from indexer.passages import passages
from indexer.shot_builder import ShotBuilder


def analyse(
    path: Path, models: Models, on_progress: Callable[[float], None] = lambda share: None
) -> Analysis:
    """Touches no database, so it runs the same in any process. Raises UnreadableError."""
    shots = []
    with VideoFile(path, with_captions=True) as video:
        shot = ShotBuilder(models)
        for passage in passages(video, models.shots):
            if passage.transition:
                shots.append(shot.finish())
                shot = ShotBuilder(models, passage.transition)
            shot.add(passage)
            on_progress(video.progress)
        shots.append(shot.finish())
    assert video.captions is not None
    captions = video.captions.finish(video.first_stamp, video.end)
    return Analysis(
        source=video.source,
        shots=shots,
        detectors=models.version,
        encoder=models.encoder.identity if models.encoder else None,
        notes=[*video.notes, *video.captions.notes],
        damage=video.damage,
        cut_off=video.cut_off,
        clock_breaks=video.clock.breaks,
        timecode_breaks=video.timecode_breaks.finish(),
        captions=captions,
    )
