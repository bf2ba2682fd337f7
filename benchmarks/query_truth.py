"""Queries, and the labelled photos that each should find.

Patterns match `SOURCE/LABEL/STEM`. `objects` and the folders carry their makers' labels; the
newscast's numbers, and the choice of patterns, are model-labelled.
"""

from dataclasses import dataclass
from itertools import chain


@dataclass(frozen=True)
class Topic:
    phrasings: list[str]
    shown_in: str | None = None
    """Photos that show it, or None when no photo does."""
    perhaps_in: str | None = None
    """Photos that nobody labelled for it and that may show it, which count neither way."""


def _news(phrasings: str, numbers: str, perhaps_in: str | None = None) -> Topic:
    spans = [span.split("-") for span in numbers.split()]
    frames = chain.from_iterable(range(int(span[0]), int(span[-1]) + 1) for span in spans)
    return _topic(phrasings, "|".join(f"newscast/other/{n:04d}" for n in frames), perhaps_in)


def _topic(phrasings: str, shown_in: str, perhaps_in: str | None = None) -> Topic:
    return Topic(phrasings.split(", "), shown_in, perhaps_in)


_PRESENTERS = (
    "2-3 12-17 28-30 40-42 55-57 63-65 75-76 94-95 102-103 114-115 125-127 141-144 157-159 "
    "168-171 185-186 194-197 207-209 225-226 234-236"
)
_WILDFIRES = "(?i)^fire/.*(wildfire|forest_fire|fires_cross)"
_DOGS = r"objects/other/n0(208[5-9]|209|210|211[0-3])"

# Neighbours are alike, because odd rows choose the calibration and even rows report on it.
SCENES = [
    _topic("fire, flames, Feuer, incendie", "^fire/", "fire|volcano|match"),
    _topic("wildfire, forest fire, Waldbrand, incendio forestal", _WILDFIRES, "^fire/|volcano"),
    _topic("flooded street, cars in flood water", "^roadway/", "/flood/|^typhoon"),
    _topic("flood, Hochwasser, inondation, 洪水", "/flood/", "^typhoon"),
    _topic("fallen tree, uprooted tree, umgestürzter Baum", "other/tree_", "^typhoon"),
    _topic("storm damage, damage after a typhoon", "^typhoon/other", "/flood/|^fire/"),
    _topic("sea, ocean, la mer", "^sea/", "^everyday|^objects|/006[01]|/flood/"),
    _topic("dog, Hund, a dog sitting or standing", _DOGS, "coyote|hyena|fox"),
    _topic("bird, oiseau", r"other/n0(15|16[0-2]|17[9]|18[0-6]|20[0-5])", "^sea/|birdhouse"),
    _topic("monkey, Affe", "baboon|monkey|titi", "gibbon|indri|sloth"),
    _topic("snake, serpiente", "_snake|mamba|sidewinder", "lizard"),
    _topic("living room, Wohnzimmer", "(?i)^everyday/.*living_room", "^everyday|^fire|entertain"),
    _topic("airport, airport terminal", "(?i)airport|aeroport", "^everyday|airliner"),
    _topic("meeting room, conference table", "(?i)meeting|conference|boardroom", "^everyday|^news"),
    _topic("sunset, coucher de soleil", "(?i)sunset", "^everyday|^sea|^newscast|^fire"),
    _topic("northern lights, aurora", "(?i)northern_lights", "^everyday"),
    _news("football match, soccer, Fußball", "11 228-230 232-233", "/0231|football|rugby"),
    _news("news presenter, news anchor, Nachrichtensprecher", _PRESENTERS, "^newscast"),
    _news("cave, people exploring a cave", "7-8 34-39", "/0033|^everyday|cliff"),
    _news("pottery, clay pots", "10 44 49-51", "/00(09|43|45|46)|^objects"),
    _news("police officer, police questioning a suspect", "106-107 110 112 130-133", "/0(09|1)"),
    _news("bread, baguette, bakery", "139-140 174 176-177 181", "/0(17|18|20)|pretzel|potpie"),
    _news("laboratory, scientist in a lab", "69 138 146-147 149 151", "/00(68|7)|/015|Petri"),
    _news("factory, factory workers", "79-80 86-89", "/00[89]|/020"),
    _news("beauty pageant, beauty queen", "213 218-219 223-224", "/02[12]"),
    _news("truck, lorry on a motorway", "162 166", "/016|truck|/flood/|^fire|^typhoon"),
    _news("audience, people applauding", "19 178-179 182-183", "/00(06|21)|/021|^everyday"),
    _news("museum, paintings in a gallery", "189 193", "/01(8[6-9]|9)|^everyday"),
    _news("interview, man being interviewed", "78 83-84 148 150 152-153 165 215 217", "^news"),
    _news("politician, man in a suit giving a speech", "47-48", "^newscast|^everyday"),
    _topic("animal, animals", "objects/other/n0(1|2[0-5])", "^(?!newscast)"),
    _topic("food", "objects/other/n07", "^everyday|^objects|^newscast"),
    _topic("tree, trees", "other/tree_", "^(?!newscast)|/00[3-5]"),
    _topic("water", "^sea/|/flood/", "^(?!newscast)|/006[01]"),
    _topic("house, building", "(?i)^everyday/.*house", "^(?!objects)"),
    _topic("room, interior", "(?i)^everyday/.*room", "^everyday|^fire|^newscast|^objects"),
    _topic("road, street", "^roadway/", "^(?!objects)"),
    _topic("car, vehicle", "_cab$|minivan|beach_wagon|Mustang|berlinetta", "^(?!sea)"),
    _news("man", "78 83-84 148 150 152-153 165 215 217", "^(?!sea)"),
    _news("woman", "63-65 94-95 114-115 129 190 192 218-221", "^(?!sea)"),
    _news("people, crowd", "6 19 21 53 178-179 182-183 211 216", "^(?!sea)"),
    _news("logo", "1 137", "^newscast|^objects|/ad_"),
]

_ABSENT = (
    "helicopter rescue, giraffe, ice hockey, sumo wrestling, camel in the desert, Hubschrauber, "
    "penguins, boxing match, astronaut on the moon, tank in battle, ballet dancers, chess, "
    "basketball game, elephant, pyramids of Giza, wind turbines, horse racing, submarine, "
    "rodeo, pope, Skispringen, combat de taureaux, hot air balloon, open heart surgery, "
    "weather map, stock market chart, roller coaster, dinosaur skeleton, golf, sushi, "
    "riot police with tear gas, marathon runners, solar eclipse, nuclear power plant, "
    "avalanche, Formula One race, parachute, Statue of Liberty, cows, oil spill on a bird"
)
_NONSENSE = (
    "asdfghjkl, xqzvwk, zzzzzz, qwerty uiop, blorf gnarp, 8f3a9c1e, ???, lorem ipsum dolor, "
    "the of and, flibbertigibbet, jjjj kkkk, 12345, xyzzy, foo bar baz, wubba snork, ..., "
    "aaaa, zxqj vbnm plok, nothingmatchesthis, qqq, kjhsdf iuwer, zzqx, hmm, test123, "
    "colourless green ideas, glorptastic, ---, sdfsdf, xkcdqq 77, vrrmp tlk"
)
ABSENT = [Topic([text]) for text in _ABSENT.split(", ")]
NONSENSE = [Topic([text]) for text in _NONSENSE.split(", ")]

_ASKED_OF_NEWS = (
    "flood at night, aerial view of a flooded town, rescue boat, sandbags, people wading in water, "
    "collapsed bridge, mudslide, firefighters, burning house, smoke over a city, heavy rain, "
    "press conference, traffic jam, fishing boats in a harbour, children at school, "
    "überflutete Straße, Feuerwehr im Einsatz, Luftaufnahme einer Stadt, Sturmschäden, "
    "voiture dans l'eau, maison en feu, plage au coucher du soleil, manifestation dans la rue, "
    "calle inundada, barco de rescate, rueda de prensa, alluvione in città, albero caduto, "
    "enchente na cidade, overstroomde weilanden, powódź, наводнение, лесной пожар, sel baskını, "  # noqa: RUF001
    "فيضان, बाढ़, lũ lụt, banjir, 台風の被害, 火灾, 新闻主播, 홍수"
)
SEARCHED = [text for topic in SCENES + ABSENT for text in topic.phrasings]
SEARCHED += _ASKED_OF_NEWS.split(", ")
"""What the speed and recall of picture search are measured with."""
