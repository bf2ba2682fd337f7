import shutil
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from sqlalchemy import event

from catalog.search.likeness import Moment, Picture
from catalog.search.pictures import PictureSearch, no_embedder
from catalog.tables import vectors
from catalog.vector_index import building, candidates, loose, updating
from catalog.vector_index.asking import Cosine, Scope
from catalog.vector_index.key_frames import KeyFrames
from catalog.vector_index.searching import VectorIndex
from catalog.vector_index.segment import FOLDER_NAME
from catalog.vector_index.updating import update_vector_index
from tests.catalog.analyses import ENCODER
from tests.catalog.vector_index.indexed import SCOPES, exact, put, random_vectors, remove

sqlite_only = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


class SeedMatcher:
    """A text is the seed of its direction."""

    identity = ENCODER

    def logit(self, text):
        return 12 * random_vectors(int(text), 1)[0], -7.0

    def match(self, text, vectors):
        direction, offset = self.logit(text)
        return 1 / (1 + np.exp(-vectors @ direction - offset))


@pytest.fixture
def indexed(archive):
    for number in range(7):
        put(archive, number, number, 100)
    put(archive, "other", 9, 120, encoder="another")
    update_vector_index(archive)
    put(archive, "new", 10)
    return archive


def both(archive):
    return [PictureSearch(SeedMatcher, no_embedder, folder) for folder in (archive.folder, None)]


def best(found, scope):
    ranks = np.minimum(found.rows["score"], found.rows["flood"] if scope.floods_only else 1)
    return {found.places[each] for each in np.argsort(-ranks)[: scope.wanted]}


def test_texts_find_what_they_find_without_the_index(indexed):
    searches, cut = both(indexed), 0
    with indexed.reading() as connection:
        assert searches[0].unsearched(connection) == searches[1].unsearched(connection) != []
        for scope, text in product(SCOPES, ["50", "51"]):
            found, every = (each.showing(connection, text, scope) for each in searches)
            assert (set(found.places), found.more) == (best(every, scope), len(found) < len(every))
            assert found.hits.scores == pytest.approx(every.hits.at(found.hits.keys), abs=1e-5)
            cut += found.more
    assert cut >= 4


def test_likeness_finds_what_it_finds_without_the_index(indexed):
    searches = both(indexed)
    with indexed.reading() as connection:
        for like in (Moment(2, 5.0), Picture.of_vector(ENCODER, random_vectors(60, 1)[0])):
            for scope in SCOPES:
                (found, _), (every, _) = (each.like(connection, like, scope) for each in searches)
                assert best(found, scope) == best(every, scope)
                assert found.more == (len(found) < len(every))
            assert searches[0].like(connection, like)[0]


@pytest.mark.parametrize("held", [0, 1000])
@pytest.mark.parametrize("floods", [False, True])
def test_single_spans_are_hits_exactly_when_sql_says_so(indexed, monkeypatch, held, floods):
    monkeypatch.setattr(loose, "MOST_HELD", held)
    with indexed.writing() as connection:
        connection.execute(vectors.delete().where(vectors.c.span.in_([0, 3, 4, 50])))
    shutil.rmtree(indexed.folder / FOLDER_NAME)
    update_vector_index(indexed)
    put(indexed, "newer", 11)
    remove(indexed, 3)
    keys = np.array([i << 32 | span for i in range(12) for span in range(125) if i != 2])
    ours, plain = both(indexed)
    with indexed.reading() as connection:
        every = plain.showing(connection, "50", Scope(None, floods), "51")
        found = ours.showing(connection, "50", Scope([2], floods, None, keys, exact=5), "51")
    assert found.places == every.places
    assert found.rows["beside"].any()
    errors = abs(found.rows["score"] - every.rows["score"])
    assert errors[every.rows["score"].argmax()] < 1e-5 or floods
    assert 1e-5 < errors.max() < 0.02
    assert np.median(abs(found.rows["beside"] - every.rows["beside"])) < 0.02


@sqlite_only
def test_a_large_scope_reads_few_rows_and_finds_most(archive, monkeypatch):
    monkeypatch.setattr(updating, "LARGEST", 2000)
    monkeypatch.setattr(building, "AXES", 16)
    for name, value in {"SCANNED_WHOLE": 100, "VISITED": 25, "SHORTLIST_EXTRA": 50}.items():
        monkeypatch.setattr(candidates, name, value)
    for number in range(10):
        put(archive, number, number, 400)
    update_vector_index(archive)
    remove(archive, 3)
    read, at = [], KeyFrames.at
    index, recalls = VectorIndex(archive.folder), []
    monkeypatch.setattr(KeyFrames, "at", lambda *given: read.append(len(given[2])) or at(*given))
    with archive.reading() as connection:
        for scope in (Scope(wanted=20), Scope(videos=range(2, 9), wanted=20)):
            for query in random_vectors(99, 10):
                found = index.best(connection, ENCODER, Cosine(query, 0), scope)
                truth = {place for place, *_ in exact(connection, Cosine(query, 0), scope)[:20]}
                assert len(found) == 20 and found.more
                recalls.append(len(truth & set(found.places)) / 20)
    # About four tenths of the lists are read, so chance would give 0.4.
    assert np.mean(recalls) >= 0.8
    assert max(read) < 60


@sqlite_only
def test_a_search_after_a_change_scans_no_table(indexed):
    search, statements = both(indexed)[0], []
    with indexed.reading() as connection:
        search.showing(connection, "50")
    put(indexed, "newer", 11)
    with indexed.reading() as connection:

        @event.listens_for(connection, "before_cursor_execute")
        def note(_connection, _cursor, statement, parameters, *_):
            statements.append((statement, parameters))

        search.showing(connection, "50", Scope(wanted=5))
        search.like(connection, Picture.of_vector(ENCODER, random_vectors(60, 1)[0]))
        steps = {
            row.detail
            for statement, parameters in list(statements)
            for row in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", parameters)
        }
    assert any("ix_videos_serial" in step for step in steps)
    assert [step for step in steps if "SCAN" in step and "VIRTUAL" not in step] == []


def test_search_loads_faiss_only_for_an_index():
    program = "import sys, catalog.search, catalog.vector_index.updating; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "catalog.vector_index.segment" in loaded
    assert "faiss" not in loaded
