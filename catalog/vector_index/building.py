"""Writes a segment from SQL, with axes and clusters fitted to its own vectors."""

import math
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO
from uuid import uuid4

import faiss
import numpy as np
from faiss.contrib.ivf_tools import add_preassigned
from numpy.typing import NDArray
from sqlalchemy import Connection

from catalog.vector_index import segment
from catalog.vector_index.asking import Floats
from catalog.vector_index.key_frames import KeyFrames
from catalog.vector_index.roster import Roster

AXES = 256
"""The principal axes that the lists hold. They carry over 90% of the variance of real pictures."""
SAMPLES_A_LIST = 40
ROUNDS = 8


class _Model:
    def __init__(self, sample: Floats, lists: int) -> None:
        """Overwrites the sample."""
        self.mean: Floats = sample.mean(0, np.float64).astype(np.float32)
        sample -= self.mean
        covariance = sample.T @ sample / len(sample)
        spread = np.sqrt(covariance.diagonal())
        # A dimension that the sample does not use must not make a step of the others coarse.
        self.spread: Floats = np.maximum(spread, max(spread.mean() / 2, 1e-3))
        self.axes: Floats = np.linalg.eigh(covariance).eigenvectors[:, ::-1][:, :AXES].copy()
        leading, width = sample @ self.axes, self.axes.shape[1]
        self._clusters = faiss.Kmeans(width, lists, niter=ROUNDS, min_points_per_centroid=1)
        self._clusters.train(leading)
        # A row joins the nearest centroid, but a query visits those with the largest product.
        centroids = faiss.IndexFlatIP(width)
        centroids.add(self._clusters.centroids)
        self.lists = faiss.IndexIVFScalarQuantizer(
            centroids,
            width,
            lists,
            faiss.ScalarQuantizer.QT_8bit,
            faiss.METRIC_INNER_PRODUCT,
            False,
        )
        # Room for rows beyond the sample's range.
        self.lists.train(leading * 1.5)

    def add(self, vectors: Floats) -> tuple[NDArray[np.int8], Floats]:
        """Adds them to the lists, and returns their codes and steps."""
        centred = vectors - self.mean
        leading = centred @ self.axes
        add_preassigned(self.lists, leading, self._clusters.assign(leading)[1])  # type: ignore[no-untyped-call]
        centred /= self.spread
        steps = np.maximum(np.abs(centred).max(1) / 127, 1e-9)
        centred /= steps[:, None]
        return np.rint(centred, out=centred).astype(np.int8), steps


def write_segment(
    connection: Connection,
    parent: Path,
    roster: Roster,
    counts: dict[int, int],
    carry_on: Callable[[], None],
) -> None:
    """`counts` gives the videos, and how many vectors each has. `carry_on` raises to give up.

    The segment takes its name only when it is whole on the disk. A failure leaves a draft behind.
    """
    video_ids, sizes = np.array(sorted(counts.items()), np.int64).T
    lists = math.isqrt(sizes.sum())
    model = _Model(_sample(connection, roster.encoder, video_ids, sizes, lists), lists)
    draft = parent / f"{time.time_ns():020}-{uuid4().hex[:8]}.draft"
    draft.mkdir()
    with (
        (draft / segment.ROWS_FILE).open("wb") as rows_file,
        (draft / segment.CODES_FILE).open("wb") as codes_file,
    ):
        for frames in KeyFrames.of_videos(connection, video_ids.tolist()):
            carry_on()
            rows = np.empty(len(frames.runs), segment.ROW)
            rows["span"], rows["flood"] = frames.runs["span"], frames.runs["flood"]
            codes, rows["step"] = model.add(_finite(frames.matrix))
            rows_file.write(rows.data)
            codes_file.write(codes.data)
        _make_durable(rows_file)
        _make_durable(codes_file)
    with (draft / segment.LISTS_FILE).open("wb") as file:
        faiss.write_index(model.lists, faiss.PyCallbackIOWriter(file.write))  # type: ignore[attr-defined]
        lists_bytes = file.tell()
        _make_durable(file)
    with (draft / segment.MODEL_FILE).open("wb") as file:
        np.savez(
            file,
            encoder=roster.encoder,
            video_ids=video_ids,
            marks=roster.marks_of(video_ids),
            counts=sizes,
            mean=model.mean,
            spread=model.spread,
            axes=model.axes,
            lists_bytes=lists_bytes,
        )
        _make_durable(file)
    draft.rename(draft.with_suffix(segment.SUFFIX))


def _sample(
    connection: Connection,
    encoder: str,
    video_ids: NDArray[np.int64],
    sizes: NDArray[np.int64],
    lists: int,
) -> Floats:
    ends = np.cumsum(sizes)
    count = min(ends[-1], SAMPLES_A_LIST * lists)
    rows = np.sort(np.random.default_rng(0).choice(ends[-1], count, replace=False))
    video = np.searchsorted(ends, rows, side="right")
    spans = rows - (ends - sizes)[video]
    keys = video_ids[video] << 32 | spans
    return _finite(np.vstack([each.matrix for each in KeyFrames.at(connection, encoder, keys)]))


def _finite(vectors: Floats) -> Floats:
    """One damaged vector must not spoil the model for all."""
    vectors[~np.isfinite(vectors)] = 0
    return vectors


def _make_durable(file: IO[bytes]) -> None:
    file.flush()
    os.fsync(file.fileno())
