import unicodedata

import pytest

from catalog.flood_words import split_flood_words

FLOODS = """flood, Floods!, flooding, flooded, floodwaters, flash flood, flash-flooding, the flood,
flood footage, "flood", Hochwasser, Überschwemmung, Ueberschwemmungen, überflutet, Elbehochwasser,
inondation, les inondations, l'inondation, inundación, inundaciones, inundação, alluvione, enchente,
overstroming, översvämning, oversvømmelse, tulva, powódź, powodzie, povodeň, poplava, árvíz,
inundații, наводнение, наводнения, паводок, повінь, повеней, πλημμύρες, sel, su baskını, 洪水,
水害, 홍수, น้ำท่วม, فيضان, الفيضانات, سیلاب, שיטפון, बाढ़, বন্যা, வெள்ளம், banjir, lũ lụt, mafuriko"""  # noqa: RUF001


@pytest.mark.parametrize("text", [text.strip() for text in FLOODS.split(",")])
def test_flood_words_in_any_case_and_form(text):
    for variant in (text, text.upper(), unicodedata.normalize("NFD", text)):
        assert split_flood_words(variant) == (True, False)


@pytest.mark.parametrize("text", ["uberschwemmung", "powodz", "inundacion", "oversvommelse", "बाढ"])
def test_accents_may_be_left_out(text):
    assert split_flood_words(text) == (True, False)


@pytest.mark.parametrize(
    "text",
    ["floodlight", "flood lights", "flood-lit pitch", "Flutlicht", "flute", "river", "the", "🔥"],
)
def test_other_words_are_no_floods(text):
    assert split_flood_words(text) == (False, True)


@pytest.mark.parametrize(
    "text", ["flood at night", "flooded street", "夜の洪水", "Hochwasser nachts"]
)
def test_a_flood_with_more(text):
    assert split_flood_words(text) == (True, True)
