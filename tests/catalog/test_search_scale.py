"""Searches that stop early, with batches and counts so small that a small archive needs many."""

from contextlib import ExitStack

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import event

from catalog.archive import Archive
from catalog.review.rights import rights_of
from catalog.review.verdicts import verdicts_of
from catalog.search import Search, SearchRequest, engine, pace, sieve, sights, walk
from catalog.search.clip_arrays import runs_as_clips
from catalog.search.pictures import PictureSearch
from catalog.search_index.span_sets import ends_of_runs, keys_in, pack, runs_before, sets_of
from catalog.vector_index.asking import Scope
from catalog.vector_index.hits import Found
from tests.catalog.analyses import TopicMatcher
from tests.catalog.plain_search import WORDS, expected, fill_at_random, runs
from tests.catalog.test_search import seeded

COUNTED = 5
phrases = st.lists(st.sampled_from(WORDS), min_size=1, max_size=2).map(" ".join)
sorts = st.sampled_from(["rank", "newest", "oldest"])


def maybe(**choices):
    optional = {name: st.sampled_from(values) for name, values in choices.items()}
    return st.fixed_dictionaries({"sort": sorts}, optional=optional)


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    monkeypatch.setattr(engine, "COUNTED", COUNTED)
    monkeypatch.setattr(pace, "SMALLEST", 2)
    monkeypatch.setattr(walk, "FEW", 15)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    with Archive.open(tmp_path_factory.mktemp("plain"), create=True) as archive:
        yield archive, fill_at_random(archive, 1)


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory, postgresql):
    """The same archive in both databases."""
    with ExitStack() as stack:
        urls = "", stack.enter_context(postgresql.database())
        opened = (Archive.open(tmp_path_factory.mktemp("same"), True, url) for url in urls)
        archives = [stack.enter_context(archive) for archive in opened]
        for archive in archives:
            fill_at_random(archive, 2, 30, reviewed=True)
        yield archives


@pytest.fixture
def in_bands(monkeypatch):
    """As the index of a large archive answers."""
    showing = PictureSearch.showing

    def best(self, connection, text, scope, beside):
        rows = showing(self, connection, text, scope, beside).rows
        return Found.best_of(rows, scope.wanted, scope.floods_only, whole=True)

    monkeypatch.setattr(sights, "BANDS", (6, 20, None))
    return lambda: monkeypatch.setattr(PictureSearch, "showing", best)


def places(results):
    return [(clip.video.id, clip.start, clip.end) for clip in results.clips]


def asking(**params):
    return SearchRequest.from_params(params)


def assert_a_page_is_part_of_all(search, request, every, offset):
    page = search.find(request, offset, 3, explain=True)
    assert places(page) == every[offset : offset + 3]
    counted = max(COUNTED, offset + 3)
    assert (page.total, page.total_exact) == (min(len(every), counted + 1), len(every) <= counted)
    return page


@settings(seeded, max_examples=120)
@given(
    st.booleans(),
    st.lists(phrases, max_size=2, unique=True),
    st.lists(phrases, max_size=1),
    st.sampled_from([None, None, "night"]),
    maybe(channel=["One"], broadcast_from=["2002"], min_duration=["4"]),
    st.integers(0, 25),
)
def test_every_page_is_what_a_look_at_each_span_gives(
    plain, flood, wanted, unwanted, unpictured, params, offset
):
    archive, made = plain
    wanted = wanted or ([] if flood else ["news"])
    parts = ["flood"] * flood + [f'"{each}"' for each in wanted]
    parts += [f'-"{each}"' for each in unwanted] + ["-pictures:night"] * bool(unpictured)
    search, request = Search(archive, TopicMatcher), asking(q=" ".join(parts), **params)
    every = expected(made, flood, wanted, unwanted, unpictured, params)
    assert places(search.find(request)) == every
    for details in assert_a_page_is_part_of_all(search, request, every, offset).details:
        marked = " ".join(r.text[a:b] for r in details.reasons for a, b in r.marks)
        assert all(phrase in marked for phrase in wanted)


PARTS = ["flood", "flood", '"weir"', '"dyke pump"', "mayor", "night", "2002", '-"pump"', "-fire"]
queries = st.lists(st.sampled_from(PARTS), min_size=1, max_size=3).map(" ".join)
filters = maybe(
    rights=["cleared", "restricted", "unknown"],
    verdict=["none", "confirmed", "rejected"],
    max_duration=["4"],
    min_water=["0.5"],
    airings=["all"],
)


@settings(seeded, max_examples=80)
@given(queries | st.sampled_from(["flood", '"weir"']), filters, st.integers(0, 12))
def test_both_databases_give_the_same_pages(reviewed, text, params, offset):
    request, pages = asking(q=text, **params), []
    every = places(Search(reviewed[0], TopicMatcher).find(request))
    for archive in reviewed:
        pages.append(
            assert_a_page_is_part_of_all(Search(archive, TopicMatcher), request, every, offset)
        )
    assert pages[0] == pages[1]


@pytest.mark.parametrize("status", ["cleared", "restricted", "unknown"])
@pytest.mark.parametrize("text", ['"weir"', "night", '"news" -"pump"'])
def test_rights_need_only_the_times_of_clips_at_their_edges(reviewed, monkeypatch, text, status):
    found = []
    for archive, least in zip([reviewed[0], *reviewed], [1e9, 0, 0], strict=True):
        monkeypatch.setattr(sieve, "CLIPS_A_VIDEO", least)
        found.append(places(Search(archive, TopicMatcher).find(asking(q=text, rights=status))))
    assert found[0] == found[1] == found[2] != []


@pytest.mark.parametrize("text", ["flood", '"weir"'])
def test_filters_agree_with_what_the_cards_say(reviewed, text):
    archive = reviewed[0]

    def found(**params):
        return Search(archive, TopicMatcher).find(asking(q=text, airings="all", **params))

    with archive.reading() as connection:
        for status in ("cleared", "restricted", "unknown"):
            every, some = found(), found(rights=status)
            assert {each.status for each in rights_of(connection, some.clips)} == {status}
            its_rights = zip(places(every), rights_of(connection, every.clips), strict=True)
            assert {at for at, each in its_rights if each.status == status} <= {*places(some)}
        for verdict in ("confirmed", "rejected", "none"):
            some = places(found(verdict=verdict))
            assert set(verdicts_of(connection, asking(q=text).topic, some)) == {verdict}


@pytest.mark.parametrize("sort", ["rank", "newest"])
@pytest.mark.parametrize(
    "text",
    [
        "night",
        "night weir",
        "flood night",
        "flood night weir -fire",
        'night "weir" "pump"',
        "both:night both:pump",
        'night "weir"',
        'night "dyke pump" -"mayor"',
        'both:"night pump" "weir"',
        'both:"night pump" both:"night dyke" "weir"',
        'night "weir" -flood',
    ],
)
def test_bands_and_regions_change_no_clip(plain, in_bands, monkeypatch, text, sort):
    search, request = Search(plain[0], TopicMatcher), asking(q=text, sort=sort)
    with monkeypatch.context() as patch:
        patch.setattr("catalog.search.plan.region_of", lambda *_: Scope())
        exact = places(search.find(request))
    assert places(search.find(request)) == exact != []
    in_bands()
    every = places(search.find(request))
    assert sorted(every) == sorted(exact)
    for offset in (0, 7, 20):
        assert_a_page_is_part_of_all(search, request, every, offset)


@pytest.mark.parametrize("text", ["flood", '"weir"', 'flood "weir" -"dyke mayor"'])
@pytest.mark.parametrize("sort", ["rank", "oldest"])
def test_a_page_scans_no_table(plain, text, sort):
    statements = []

    def note(*arguments):
        statements.append(arguments[2:4])

    with plain[0].reading() as connection:
        event.listen(connection.engine, "before_cursor_execute", note)
        results = Search(plain[0], TopicMatcher).find(asking(q=text, sort=sort), 0, 3, True)
        event.remove(connection.engine, "before_cursor_execute", note)
        asked = [(f"EXPLAIN QUERY PLAN {q}", p) for q, p in statements if q.startswith("SELECT")]
        steps = {(s.detail, q) for q, p in asked for s in connection.exec_driver_sql(q, p)}
    assert not results.total_exact
    scans = [(step, q) for step, q in steps if step.startswith("SCAN") and "VIRTUAL" not in step]
    assert all(step.startswith("SCAN outlines") and "LIMIT" in q for step, q in scans)
    assert not any(
        "ORDER BY" in step and "LIMIT" in q and "json_each" not in q for step, q in steps
    )


@pytest.mark.parametrize("text", ["night", "flood night"])
def test_a_band_does_not_make_a_clip_too_short_for_a_filter(plain, in_bands, text):
    search, request = Search(plain[0], TopicMatcher), asking(q=text, min_duration="4")
    exact = places(search.find(request))
    in_bands()
    assert sorted(places(search.find(request))) == sorted(exact) != []


def test_all_are_counted_on_request(plain):
    search = Search(plain[0], TopicMatcher)
    first, counted = (search.find("flood", 0, 3, True, count_all=every) for every in (False, True))
    assert (counted.total, counted.total_exact) == (search.find("flood").total, True)
    for results, count in ((first, COUNTED), (counted, counted.total)):
        assert sum(results.histogram.bars.values()) + results.histogram.undated == count


span_sets = st.sets(st.integers(0, 40), min_size=1)


@seeded
@given(st.lists(st.tuples(span_sets, span_sets), min_size=1, max_size=3))
def test_runs_of_spans_know_their_shots(videos):
    def as_bits(spans):
        return sum(1 << span for span in spans)

    given = [(i, as_bits(spans), pack(as_bits(cuts))) for i, (spans, cuts) in enumerate(videos)]
    clips = runs_as_clips(given, 1.0)[["video_id", "first", "last", "first_shot", "last_shot"]]
    assert clips.tolist() == [
        (i, run[0], run[-1], *(sum(cut <= span for cut in cuts) for span in (run[0], run[-1])))
        for i, (spans, cuts) in enumerate(videos)
        for run in runs(sorted(spans))
    ]


@seeded
@given(st.dictionaries(st.integers(1, 2**31 - 1), span_sets, max_size=4))
def test_sets_of_spans_become_keys_and_back(videos):
    sets = {i: sum(1 << span for span in spans) for i, spans in videos.items()}
    assert keys_in(sets).tolist() == sorted(i << 32 | s for i in videos for s in videos[i])
    assert sets_of(keys_in(sets)) == sets


@seeded
@given(span_sets | st.just({*range(3, 40), 41}), span_sets)
def test_arithmetic_finds_the_runs_that_touch_some_spans(spans, some):
    bits, touching = (sum(1 << span for span in each) for each in (spans, some))
    kept = [span for run in runs(sorted(spans)) if some.intersection(run) for span in run]
    assert runs_before(bits, ends_of_runs(bits, touching)) == sum(1 << span for span in kept)
