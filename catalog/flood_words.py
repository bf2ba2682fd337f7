"""The words that ask for a flood, as regular expressions over folded text."""

# ruff: noqa: RUF001 (other alphabets are the point here)

import re
import unicodedata

from catalog.description.terms import fold

WORDS = {
    "English": r"(flash ?)?flood(s|ed|ings?)?( ?waters?)?(?! (light\w*|lit|lamps?)\b)"
    r"|inundat(ed|ions?)|deluges?",
    "German": r"\w*hochwasser[ns]?|\w*ue?ber(schwemmung|flutung)(en)?"
    r"|ue?ber(schwemmt|flutet)(e[mnrs]?)?|(sturz|sturm|jahrhundert)?flut(en)?"
    r"|(hochwasser|flut)katastrophen?",
    "French": r"inondations?|inondee?s?|crues?",
    "Spanish": r"inundacion(es)?|inundad[ao]s?|riadas?|anegad[ao]s?",
    "Portuguese": r"enchentes?|inundac(ao|oes)|alagamentos?|alagad[ao]s?|cheias",
    "Italian": r"alluvion(e|i|at[aeio])|(in|es)ondazion[ei]|inondat[aeio]|allaga(ment[io]|t[aeio])",
    "Catalan, Romanian": r"inundacio(ns)?|inundati(a|e|ei|i|ile|ilor)",
    "Dutch": r"overstroming(en)?|overstroomde?|hoogwater|watersnood(ramp)?",
    "Danish, Norwegian, Swedish": r"oversv[oa]m(melse|ning|met|mad)\w{0,4}|flom(men|mer|mene)?",
    "Finnish": r"tulv(a|at|an|aa|ia|ien|assa|issa)",
    "Polish": r"powodz(i|ia|ie|iach|iami|iom)?|podtopieni(a|e|ach|ami)",
    "Czech, Slovak": r"povod(en|ne|ni|nich|nemi|nou)|zaplav(a|y|e|u|ou|ach|ami)?",
    "Croatian, Serbian, Slovene": r"poplav(a|e|i|u|om|ama)|поплав(а|е|и|у|ом|ама)",
    "Hungarian": r"arviz(ek|et|i)?|aradas(ok)?",
    "Russian, Bulgarian": r"(наводнени|(за|под)топлени)(е|я|ю|и|ем|ям|ях|ями|ето|ята)"
    r"|павод(ок|к(а|у|е|и|ом|ов|ам|ах|ами))",
    "Ukrainian": r"пов(інь|інню|ен(і|еи|ям|ях|ями))",
    "Greek": r"πλημμυρ(α|ασ|εσ|ων)",
    "Turkish": r"sel(ler|i|de)?( (baskini|baskinlari|felaketi))?|su baskin(i|lari)|taskin(lar)?",
    "Arabic": r"(ال)?(فيضان(ات)?|سيول)",
    "Persian, Urdu": r"س[یي]ل(اب)?( ?ها)?",
    "Hebrew": r"ה?(שי?טפו(ן|נות)|הצפ(ה|ות))",
    "Hindi": r"बाढ(ों|ें)?|सैलाब",
    "Bengali": r"বনযা(র|য)?",
    "Tamil": r"வெளளம",
    "Indonesian, Malay": r"(ke)?banjir(an)?( bandang)?",
    "Filipino": r"(pag)?baha",
    "Swahili": r"mafuriko",
    "Vietnamese": r"(lu|ngap) lut|lut|lu quet",
}
# These scripts put no space between a word and its neighbour or its particle.
UNSPACED = {
    "Chinese": "洪水|洪灾|洪災|水灾|水災|洪涝|洪澇|淹水|山洪",
    "Japanese": "水害|浸水|冠水|氾濫",
    "Korean": "홍수(가|는|를|의|로)?|침수",
    "Thai": "น้ำท่วม|อุทกภัย",
}
# Beside a flood word, these say nothing more about the picture.
FILLER = (
    "a|an|the|of|or|and|footage|videos?|clips?|shots?|pictures?"
    "|der|die|das|ein|eine|le|la|les|l|une?|des|el|los|las|una|o|os|as|uma|il|de|het|een"
)


def _without_accents(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text)
    return "".join(letter for letter in decomposed if not unicodedata.combining(letter))


FLOOD = re.compile(
    rf"(?<!\S)({'|'.join(WORDS.values())})(?!\S)|{_without_accents('|'.join(UNSPACED.values()))}"
)


def split_flood_words(text: str) -> tuple[bool, bool]:
    """Whether the text asks for a flood, and whether it asks for anything else."""
    rest, floods = FLOOD.subn(" ", fold(text))
    others = [word for word in rest.split() if not (floods and re.fullmatch(FILLER, word))]
    return floods > 0, bool(others)
