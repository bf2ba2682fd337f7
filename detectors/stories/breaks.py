"""What lies between stories and belongs to none: black, bars, stings and headlines."""

import numpy as np

from detectors.frames import Mask
from detectors.stories.material import Material, Numbers
from detectors.stories.presenters import SHORTEST_INTRODUCTION, reaches_widely
from detectors.stories.setups import Setup
from detectors.stories.sketches import is_blank
from detectors.stories.subjects import GRAPHIC

SHORTEST_BLANK = 0.4
LONGEST_STING = 20.0
LONGEST_HEADLINES = 90.0


def blank_spans(material: Material) -> Mask:
    blank = np.array([is_blank(sketch) for sketch in material.sketches])
    return np.asarray(blank & (material.lengths >= SHORTEST_BLANK))


def sting_spans(material: Material, setups: list[Setup], presenters: Mask) -> Mask:
    """Graphics that lead to a presenter or come back throughout. A report's own do neither."""
    found = np.zeros(len(presenters), bool)
    for setup in setups:
        if setup.usual_length > LONGEST_STING:
            continue
        following = np.setdiff1d(setup.spans + 1, [*setup.spans, len(presenters)])
        leading = int(presenters[following].sum())
        if material.subjects:
            graphic = np.median(material.subjects.graphic[setup.spans]) >= GRAPHIC
            recurs = setup.showings >= 3 and reaches_widely(setup, material)
            found[setup.spans] = graphic and (leading > 0 or recurs)
        elif setup.showings > 1 and setup.usual_length < SHORTEST_INTRODUCTION:
            found[setup.spans] = leading >= setup.showings / 2
    return found


def is_headlines(material: Material, own: Numbers, numbers: Numbers, parts: Numbers) -> bool:
    """Whether most of these spans' pictures are taken from other parts, and not all from one.

    `numbers` and `parts` give each span's setup and part. A report that is repeated has all its
    pictures in one other part.
    """
    if len(own) < 2 or material.lengths[own].sum() > LONGEST_HEADLINES:
        return False
    sources = [set(parts[numbers == numbers[span]].tolist()) - {parts[span]} for span in own]
    reused = [each for each in sources if each]
    mixed = any(one.isdisjoint(other) for one in reused for other in reused)
    return mixed and len(reused) >= 0.6 * len(own)
