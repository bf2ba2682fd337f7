import subprocess
import sys

import numpy as np
import pytest
from sqlalchemy import event

from catalog.search.likeness import Moment, Picture
from catalog.search.pictures import PictureSearch, no_embedder
from catalog.vector_index import building, candidates, updating
from catalog.vector_index.asking import Cosine, Scope
from catalog.vector_index.key_frames import KeyFrames
from catalog.vector_index.searching import VectorIndex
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


def best(hits, scope):
    def rank(place):
        run, match = hits[place]
        return -min(match, run.score if scope.floods_only else 1)

    return set(sorted(hits, key=rank)[: scope.wanted])


def test_texts_find_what_they_find_without_the_index(indexed):
    searches, cut = both(indexed), 0
    with indexed.reading() as connection:
        for scope in SCOPES:
            ours, whole = (each.showing(connection, ["50", "51"], scope) for each in searches)
            assert ours[1] == whole[1] != []
            for found, every in zip(ours[0], whole[0], strict=True):
                assert (set(found), found.more) == (best(every, scope), len(found) < len(every))
                assert all(found[place][1] == pytest.approx(every[place][1]) for place in found)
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


def test_given_places_are_scored_from_sql_and_of_one_encoder(indexed):
    search = both(indexed)[0]
    everywhere = [(video_id, span) for video_id in range(11) for span in range(125)]
    with indexed.reading() as connection:
        (every,), _ = search.showing(connection, ["50"])
        assert set(search.showing_at(connection, "50", everywhere)) == set(every) != set()
        assert search.showing_at(connection, "50", []) == {}
        (found,), _ = search.showing(connection, ["50"], Scope(wanted=60), beside="51")
        assert set(found.beside) == set(search.showing_at(connection, "51", found)) != set()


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
                recalls.append(len(truth & found.keys()) / 20)
    # About four tenths of the lists are read, so chance would give 0.4.
    assert np.mean(recalls) >= 0.8
    assert max(read) < 60


@sqlite_only
def test_a_search_after_a_change_scans_no_table(indexed):
    search, statements = both(indexed)[0], []
    with indexed.reading() as connection:
        search.showing(connection, ["50"])
    put(indexed, "newer", 11)
    with indexed.reading() as connection:

        @event.listens_for(connection, "before_cursor_execute")
        def note(_connection, _cursor, statement, parameters, *_):
            statements.append((statement, parameters))

        search.showing(connection, ["50"], Scope(wanted=5))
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
