"""Archives of random vectors, and what a search of them must find."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from sqlalchemy import select

from catalog import packing
from catalog.clips import POSSIBLE
from catalog.deleting import delete_video
from catalog.tables import spans, vectors, videos
from catalog.vector_index.asking import Cosine, Scope
from catalog.vector_index.coverage import segment_paths
from catalog.vector_index.segment import FOLDER_NAME
from tests.catalog.analyses import ENCODER, analysis

DIMENSIONS = 24
SPANS = 40


def random_vectors(seed, count=SPANS, dimensions=DIMENSIONS):
    """Off centre and of unequal variance, like those of pictures."""
    made = np.random.default_rng(seed).normal(size=(count, dimensions))
    made = made / np.arange(1, dimensions + 1) ** 0.5 + 0.3
    return (made / np.linalg.norm(made, axis=1, keepdims=True)).astype(np.float32)


def put(archive, name, seed, count=SPANS, encoder=ENCODER, matrix=None):
    """One shot. Another seed is no other file, so only the vectors tell the two apart."""
    matrix = random_vectors(seed, count) if matrix is None else matrix
    floods = np.random.default_rng(seed).random(len(matrix)) ** 3
    made = analysis([(float(flood), "fire") for flood in floods], encoder=encoder)
    own = [replace(span, vector=row) for span, row in zip(made.shots[0].spans, matrix, strict=True)]
    made = replace(made, shots=[replace(made.shots[0], spans=own)])
    return archive.store(Path(f"/news/{name}.mp4"), 1, 1, made)


def remove(archive, video_id):
    with archive.writing() as connection:
        delete_video(connection, connection.execute(select(videos).filter_by(id=video_id)).one())


def segments(archive):
    return segment_paths(archive.folder / FOLDER_NAME)


def exact(connection, measure, scope, encoder=ENCODER):
    """Each hit's place, rank and flood probability, best first."""
    rows = connection.execute(
        select(*spans.c["video_id", "span", "flood"], vectors.c.vector)
        .select_from(spans.join(vectors).join(videos, videos.c.id == spans.c.video_id))
        .where(videos.c.encoder == encoder)
    ).all()
    scores = (
        measure.of_vectors(packing.unpack_vectors([row.vector for row in rows])) if rows else []
    )
    hits = [
        (row[:2], min(score, row.flood) if scope.floods_only else score, row.flood)
        for row, score in zip(rows, scores, strict=True)
        if score >= measure.least
        and (scope.videos is None or row.video_id in scope.videos)
        and (row.flood >= POSSIBLE or not scope.floods_only)
    ]
    return sorted(hits, key=lambda hit: -hit[1])


SCOPES = [
    Scope(),
    Scope(wanted=7),
    Scope(wanted=5, floods_only=True),
    Scope(videos={1, 3, 4, 99}, wanted=9),
    Scope(videos=[2, 5], floods_only=True),
    Scope(videos=(), wanted=3),
]


def assert_right(index, connection, seed=0, encoder=ENCODER):
    measure = Cosine(random_vectors(1000 + seed, 1)[0], 0.4)
    for scope in SCOPES:
        found = index.best(connection, encoder, measure, scope)
        truth = exact(connection, measure, scope, encoder)
        expected = truth[: scope.wanted] if found.more else truth
        assert dict(zip(found.places, found.rows["flood"], strict=True)) == {
            place: flood for place, _, flood in expected
        }
        assert found.more == (len(found) < len(truth))


def check(index, archive, seed=0, encoder=ENCODER):
    with archive.reading() as connection:
        assert_right(index, connection, seed, encoder)
