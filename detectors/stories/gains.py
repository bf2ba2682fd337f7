"""What a doubtful span's flood probability gains from its shot and its story."""

from typing import NamedTuple

import numpy as np

from detectors.frames import Mask, Pixels, Scores
from detectors.odds import log_odds, probability
from detectors.stories.grouping import Story
from detectors.stories.material import Material
from detectors.stories.sketches import ROWS
from detectors.stories.subjects import GRAPHIC

FLOOD = 0.5
SURE = 0.9
CEILING = 0.6
"""No gain leads past it, so a raised span ranks below every clear flood."""
# In log-odds.
FIRST_SURE_SHOT, MORE_SURE_SHOTS, FLOOD_WORDS = 0.8, 0.4, 0.4
DARK = 50
LIGHT_SHARE = 0.5
"""Of the gain, for a picture that is not dark: its own score has more to go on."""
FAINTEST = 0.1
MOST_PERSON = 0.35
LEAST_WATER = 0.42
LONGEST_DIP = 6.0


class Gain(NamedTuple):
    span: int
    flood: float
    reason: str


def find_gains(
    material: Material, floods: Scores, stories: list[Story], floor: float
) -> list[Gain]:
    """`floods` are the spans' own scores, and `floor` is where a possible flood begins."""
    found = {gain.span: gain for gain in _dips(material, floods, floor)}
    if subjects := material.subjects:
        scenes = (subjects.person < MOST_PERSON) & (subjects.graphic < GRAPHIC)
        # A story can make a flood of water, but never water of a dry street.
        scenes &= subjects.water >= LEAST_WATER
        mentions = np.array([line.middle for line in material.lines if line.names_flood])
        for story in stories:
            spoken = bool(np.any((mentions >= story.start) & (mentions < story.end)))
            for gain in _from_story(material, floods, scenes, story, spoken):
                if gain.span not in found or gain.flood > found[gain.span].flood:
                    found[gain.span] = gain
    return sorted(found.values())


def _raised(flood: float, sure_shots: int, spoken: bool, sketch: Pixels) -> float:
    """A span's score, given how many other shots of its story are sure floods."""
    gain = FIRST_SURE_SHOT * (sure_shots > 0) + MORE_SURE_SHOTS * (sure_shots > 1)
    gain += FLOOD_WORDS * spoken
    if not (gain and FAINTEST <= flood < FLOOD):
        return flood
    dark = np.median(sketch[:ROWS].max(axis=2)) < DARK
    return min(float(probability(log_odds(flood) + gain * (1 if dark else LIGHT_SHARE))), CEILING)


def _from_story(
    material: Material, floods: Scores, scenes: Mask, story: Story, spoken: bool
) -> list[Gain]:
    first, end = np.searchsorted(material.starts, story)
    spans = first + np.flatnonzero(scenes[first:end])
    sure = set(material.shots[spans[floods[spans] >= SURE]].tolist())
    gains = []
    for span in spans.tolist():
        others = len(sure - {material.shots[span]})
        flood = _raised(float(floods[span]), others, spoken, material.sketches[span])
        if flood > floods[span]:
            gains.append(Gain(span, flood, _reason(others, spoken)))
    return gains


def _reason(sure_shots: int, spoken: bool) -> str:
    shots = "another clear flood shot" if sure_shots == 1 else f"{sure_shots} clear flood shots"
    evidence = [f"has {shots}"] * bool(sure_shots) + ["speaks of a flood"] * spoken
    return f"its story {' and '.join(evidence)}"


def _dips(material: Material, floods: Scores, floor: float) -> list[Gain]:
    """Water does not come and go within seconds of one shot, so a short dip is the score's fault.

    At a shot's edge there is flood on one side only, so it must be sure, and the dip is one span.
    """
    gains = []
    for spans in np.split(np.arange(len(floods)), np.flatnonzero(np.diff(material.shots)) + 1):
        hits = spans[floods[spans] >= FLOOD]
        if not len(hits):
            continue
        for before, after in zip([spans[0] - 1, *hits], [*hits, spans[-1] + 1], strict=True):
            dip = np.arange(before + 1, after)
            seconds, lowest = material.lengths[dip].sum(), floods[dip].min(initial=1)
            if before >= spans[0] and after <= spans[-1]:
                bridged = seconds <= LONGEST_DIP and lowest >= floor / 2
            else:
                sure = floods[before if before >= spans[0] else after] >= SURE
                bridged = sure and seconds <= LONGEST_DIP / 2 and lowest >= 2 * floor
            if bridged:
                reason = "the same shot shows a flood moments away"
                gains += [Gain(span, FLOOD, reason) for span in dip.tolist()]
    return gains
