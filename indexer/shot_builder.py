"""Gathers a shot's passages into its record: curve, spans and masks."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from catalog.records import Evidence, Shot, Span, WaterMask
from detectors.classic import Findings, examine
from detectors.frames import HEIGHT, WIDTH, Pixels, Times
from detectors.key_frames import best_frame, has_changed
from detectors.masks.edges import follow_edges
from indexer.models import Models
from indexer.passages import Passage
from indexer.pictures import mask_png, thumbnail_jpeg

# A still picture gets a new key frame this often all the same, in case a change was missed.
LONGEST_SPAN = 30.0


@dataclass
class _OpenSpan:
    start: float
    end: float
    key_time: float
    key: Pixels
    thumbnail: bytes
    patch_scores: list[float] = field(default_factory=list)
    water_shares: list[float] = field(default_factory=list)


class ShotBuilder:
    def __init__(self, models: Models, transition: str | None = None) -> None:
        self._models = models
        self._transition = transition
        self._times: list[Times] = []
        self._curves: list[Pixels] = []
        self._spans: list[Span] = []
        self._span: _OpenSpan | None = None
        self._masks: list[WaterMask] = []
        self._water_seconds = 0.0
        self._mask_evidence: Counter[str] = Counter()

    def add(self, passage: Passage) -> None:
        models = self._models
        found = examine(passage.frames, passage.times, passage.clear, models.patch, models.water)
        self._times.append(passage.times)
        self._curves.append(np.rint(found.patch.curve * 255).astype(np.uint8))
        span = self._span_for(passage, found)
        span.end = passage.end
        span.patch_scores.append(found.patch_score)
        span.water_shares.append(found.water_share)
        self._add_masks(passage, found)

    def _span_for(self, passage: Passage, found: Findings) -> _OpenSpan:
        """The open span, or a new one if the picture has changed since its key frame."""
        index = best_frame(passage.frames, passage.clear, passage.candidates())
        frame, span = passage.frames[index], self._span
        if span is not None:
            changed = has_changed(span.key, span.patch_scores[0], frame, found.patch_score)
            if not passage.clear.any() or not (changed or span.end - span.start >= LONGEST_SPAN):
                return span
            self._spans.append(self._closed(span))
        start, thumbnail = float(passage.times[0]), thumbnail_jpeg(passage.still(index))
        self._span = _OpenSpan(start, start, float(passage.times[index]), frame.copy(), thumbnail)
        return self._span

    def _closed(self, span: _OpenSpan) -> Span:
        evidence = Evidence(
            float(np.mean(span.patch_scores)), float(np.mean(span.water_shares)), None
        )
        flood = self._models.classic_flood.probability(evidence.patch_score, evidence.water_share)
        return Span(
            span.start, span.end, span.key_time, float(flood), evidence, span.thumbnail, None
        )

    def _add_masks(self, passage: Passage, found: Findings) -> None:
        inside = found.active.mask(HEIGHT, WIDTH)
        starts = passage.times[found.mask_starts].tolist()
        for start, end, index, cells in zip(
            starts, [*starts[1:], passage.end], found.mask_frames, found.water.masks, strict=True
        ):
            if cells.any():
                mask = (
                    follow_edges(cells.astype(np.float32), passage.frames[index]) > 0.5
                ) & inside
                self._masks.append(WaterMask(start, end, mask_png(mask)))
                self._water_seconds += (end - start) * mask.sum() / inside.sum()
                self._mask_evidence[found.water.evidence] += 1

    def finish(self) -> Shot:
        assert self._span is not None
        spans = [*self._spans, self._closed(self._span)]
        start, end = spans[0].start, spans[-1].end
        return Shot(
            start=start,
            end=end,
            transition=self._transition,
            flood=max(span.flood for span in spans),
            water_share=float(self._water_seconds / (end - start)),
            mask_evidence=next((words for words, _ in self._mask_evidence.most_common(1)), None),
            frame_times=np.concatenate(self._times),
            curve=np.concatenate(self._curves),
            spans=spans,
            masks=self._masks,
        )
