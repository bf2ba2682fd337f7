from contextlib import suppress
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.description import Period, describe_from_file, description_of
from catalog.description.dates import AmbiguousDateError, DateError, read_date
from catalog.description.from_file import file_texts
from tests.catalog.analyses import store
from tests.catalog.catalogued import describe
from tests.catalog.test_search import seeded

SPELLINGS = {
    "2002-08-13": "2002-08-13|2002/8/13|20020813|13.08.2002|8/13/2002|13/08/02|13-Aug-02|37481"
    "|Tuesday, August 13th, 2002|13. August 2002|13 août 2002|mar. 13 de agosto de 2002"
    "|2002年8月13日|2002-08-13T23:30:00-05:00|8/13/2002 6:00 PM|13.08.2002, 20:00 Uhr",
    "2002-03-03": "3/3/2002|3. März 2002|Mar 3 2002",
    "2002-08": "2002-08|08/2002|Aug 2002|2002-08-00|2002-08-XX|00.08.2002",
    "2002": "2002|2002.0|c. 2002|[2002?]",
    "1990/1999": "1990s|1990-1999|1990 to 1999",
    "2002-08-12/2002-08-17": "2002-08-12/2002-08-17|12\u201317 August 2002|12-17 August 2002",
    "None": "|n/a|unknown|0000-00-00|-|o. D.",
}


@pytest.mark.parametrize("iso", SPELLINGS)
def test_spellings_of_a_date(iso):
    texts = SPELLINGS[iso].split("|")
    assert {text: str(read_date(text)) for text in texts} == dict.fromkeys(texts, iso)


def test_an_ambiguous_date_is_never_guessed():
    with pytest.raises(AmbiguousDateError, match="2002-02-01 or 2002-01-02"):
        read_date("01/02/2002")
    assert str(read_date("01/02/2002", "month-first")) == "2002-01-02"


@pytest.mark.parametrize(
    "text", ["2002-02-30", "soon", "Aug-02", "13 Aug", "42", "2003-2002", "1066"]
)
def test_other_texts_are_refused(text):
    with pytest.raises(DateError):
        read_date(text)


days = st.dates(date(1900, 1, 1), date(2099, 1, 1))


@seeded
@given(days, days)
def test_a_period_is_read_back_from_its_text(one, other):
    period = Period(*sorted([one, other]))
    assert read_date(str(period)) == period


@seeded
@given(st.lists(st.sampled_from([*"0139-/. T:²٣", "2002", "Aug", "99999", "\u2013"])).map("".join))
def test_any_text_is_a_date_or_a_date_error(text):
    with suppress(DateError):
        period = read_date(text)
        assert period is None or period.first <= period.last


@pytest.mark.parametrize(
    ("name", "broadcast"),
    [
        ("news_2002-08-13_1800", "2002-08-13"),
        ("TS20020813200000", "2002-08-13"),
        ("heute 13.08.2002", "2002-08-13"),
        ("news_13aug2002", "2002-08-13"),
        ("news-01-02-2002", "2002"),
        ("dresden_2002", "2002"),
        ("flood 2002-08", "2002-08"),
        ("news_1920x1080_2000k", None),
        ("IMG_2002", None),
        ("tape-1998", None),
        ("A0019981234", None),
    ],
)
def test_dates_in_file_names(name, broadcast):
    assert file_texts(Path(name + ".mp4"), {}).get("broadcast") == broadcast


def test_tags_that_tell_of_digitising_are_left_out():
    written = {"creation_time": "2021-05-04T10:00:00.000000Z", "date": "2021-05-04"}
    noise = {"service_name": "Service01", "location": "+51.05+013.74/", "comment": "Made with X"}
    assert file_texts(Path("a.mov"), written | noise | {"TITLE": "Elbe"}) == {"title": "Elbe"}
    assert file_texts(Path("a 2002.mov"), {"date": "2021-05-04"}) == {"broadcast": "2002"}
    assert file_texts(Path("a 2002.mov"), {"date": "2002-08-13"}) == {"broadcast": "2002-08-13"}


def test_imported_data_outranks_the_file_and_outlives_indexing(archive):
    path = Path("/news_2002-08-13.mp4")
    store(archive, path, [0.9])
    describe(archive, 1, title="Imported")
    store(archive, path, [0.9], [0.1])
    with archive.writing() as connection:
        describe_from_file(connection, 1, path, {"title": "Tagged", "show": "News"})
        about = description_of(connection, [1])[1]
    assert (about.title, about.programme, str(about.broadcast)) == (
        "Imported",
        "News",
        "2002-08-13",
    )
    describe(archive, 1, title="")
    with archive.reading() as connection:
        assert description_of(connection, [1])[1].title == "Tagged"
