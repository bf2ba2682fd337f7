"""Finds the pictures that a video comes back to."""

from dataclasses import dataclass

import numpy as np

from detectors.frames import Times
from detectors.stories.material import Material, Numbers
from detectors.stories.sketches import layouts, shared_view

NEIGHBOURHOOD = 1200.0
"""Seconds. A long recording holds many programmes, each with presenters of its own."""
MOST_NEIGHBOURS = 1500
MOST_COMPARED = 6
SAME_VIEW = 0.5
SAME_LAYOUT = 0.35
SAME_SUBJECT = 0.8
# With this cosine, it is the same person in the same place even if the camera has moved.
SAME_PICTURE = 0.94


@dataclass(frozen=True)
class Setup:
    """One camera position, or one piece of footage, wherever it is shown."""

    spans: Numbers
    starts: Times
    """Of each showing: a run of its spans."""
    ends: Times

    @property
    def showings(self) -> int:
        return len(self.starts)

    @property
    def reach(self) -> float:
        return float(self.ends[-1] - self.starts[0])

    @property
    def usual_length(self) -> float:
        return float(np.median(self.ends - self.starts))


def setup_numbers(material: Material) -> Numbers:
    """For each span, the first span of its setup. Time and memory grow in step with the length."""
    sketches, vectors = material.sketches, material.vectors
    layout = layouts(sketches)
    firsts = np.searchsorted(material.starts, material.starts - NEIGHBOURHOOD)
    numbers = np.arange(len(sketches))
    for span in range(1, len(numbers)):
        earlier = slice(max(firsts[span], span - MOST_NEIGHBOURS), span)
        alike = layout[earlier] @ layout[span]
        near = np.argsort(-alike)[:MOST_COMPARED]
        near = near[alike[near] >= SAME_LAYOUT] + earlier.start
        if not len(near):
            continue
        same = shared_view(sketches[span], sketches[near]) >= SAME_VIEW
        if vectors is not None:
            cosines = vectors[near] @ vectors[span]
            same = (same & (cosines >= SAME_SUBJECT)) | (cosines >= SAME_PICTURE)
        if same.any():
            numbers[span] = numbers[near[same.argmax()]]
    return numbers


def setups_of(material: Material, numbers: Numbers) -> list[Setup]:
    order = np.argsort(numbers, kind="stable")
    found = []
    for spans in np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1):
        # A shot that drifts off and back has not been shown again.
        apart = (np.diff(spans) > 1) & (np.diff(material.shots[spans]) > 0)
        firsts, lasts = spans[np.append(True, apart)], spans[np.append(apart, True)]
        found.append(Setup(spans, material.starts[firsts], material.ends[lasts]))
    return found
