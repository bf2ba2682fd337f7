"""Decides whether two shots show the same moments.

A studio or a river looks alike on any day, so looks only rule out. The proof is that the cells
change alike at one offset in time.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from detectors.fingerprints.record import RATE, Fingerprint
from detectors.fingerprints.views import CLEAR, CORE, central, narrowed, whole
from detectors.frames import Scores

FEWEST_SHARED = 4
"""Samples. Copies must also share half of the shorter."""
# In grey levels.
CODING_NOISE = 0.3
FAINT_CHANGE = 0.24
STRONG_CHANGE = 1.5
STILL_TOLERANCE = 6.0
STILL_NOISE = 1.0
# Correlations.
SAME_SCENE = 0.8
SAME_LOOK = 0.95
SAME_PLACE = 0.98
SAME_MOVEMENT = 0.87
SAME_JOLTS = 0.3
SAME_DRIFT = 0.38
CONTRADICTING = 0.15
CERTAINTY = 1.4
"""Fisher's z of the jolts, times the root of their number."""
BEYOND_CHANCE, MOST_COUNTED = 5.5, 20
OVERLAID = 3.0
# In choosing an offset: the doubt about a single sample, and the weight of looks beside change.
CHANCE = 1.0
LOOK_WEIGHT = 5.0
LARGEST_SLIP = 0.26
"""How far a steady move may be from the other's, as a share of the way that it goes."""
# What smoothing cuts from each end of a shot.
MARGIN = 0.15

View = Callable[[Scores], Scores]


class Overlap(NamedTuple):
    """The first shot from `start` to `end` is the second, `shift` seconds later in its video."""

    start: float
    end: float
    shift: float


@dataclass(frozen=True)
class _Seen:
    cells: Scores
    still: Scores | None
    features: Scores
    """For each step, a vector whose product with another shot's says how well they agree."""


class Clues:
    """A fingerprint, prepared for comparing in each view as that is first needed."""

    def __init__(self, packed: bytes) -> None:
        self.packed = packed
        self.fingerprint = Fingerprint.unpack(packed)
        self._seen: dict[View, _Seen] = {}

    def seen(self, view: View) -> _Seen:
        if view not in self._seen:
            cells, still = view(self.fingerprint.cells), self.fingerprint.still
            steps, looks = changes(cells), _looks(cells[1:, CORE])
            flat = steps.reshape(len(steps), -1) / steps[0].size ** 0.5
            picture = None if still is None else view(still.astype(np.float32))
            self._seen[view] = _Seen(cells, picture, np.hstack([flat, LOOK_WEIGHT**0.5 * looks]))
        return self._seen[view]


def changes(cells: Scores) -> Scores:
    """From sample to sample. Each row counts alike, so that no banner outweighs the scene."""
    steps = cells[1:] - cells[:-1]
    steps = np.arcsinh(steps - steps.mean(axis=2, keepdims=True))
    return np.asarray(steps / np.sqrt((steps**2).mean(axis=2, keepdims=True) + CODING_NOISE**2))


def overlap(one: Clues, other: Clues) -> Overlap | None:
    """Gives the same answer whichever shot comes first."""
    if one.packed > other.packed:
        found = overlap(other, one)
        return found and Overlap(found.start + found.shift, found.end + found.shift, -found.shift)
    # A frozen picture changes only with its encoder, which proves nothing.
    frozen = one.fingerprint.frozen or other.fingerprint.frozen
    unlike = np.inf
    for ours, theirs in ((whole, whole), (central, narrowed), (narrowed, central)):
        a, b = one.seen(ours), other.seen(theirs)
        if frozen:
            count = min(len(a.cells), len(b.cells))
            if a.still is not None and b.still is not None and _same_still(a.still, b.still):
                return _in_seconds(one.fingerprint, other.fingerprint, 0, count, 0)
            continue
        fewest = max(FEWEST_SHARED, min(len(a.features), len(b.features)) // 2)
        offset = _best_offset(a.features, b.features, fewest)
        first, here, there = _shared(a.cells, b.cells, offset)
        if len(here) < fewest:
            continue
        # A stretch is believed only if it makes them look more alike.
        before, unlike = unlike, min(unlike, 1 - _likeness(here[:, CORE], there[:, CORE]).mean())
        if unlike < before / 2 and _same_moments(here, there):
            return _in_seconds(one.fingerprint, other.fingerprint, first, len(here), offset)
    return None


def _in_seconds(a: Fingerprint, b: Fingerprint, first: int, count: int, offset: float) -> Overlap:
    start, shift = (a.first + first) / RATE, (b.first - a.first + offset) / RATE
    return Overlap(start - MARGIN, start + (count - 1) / RATE + MARGIN, round(shift, 3))


def _looks(cells: Scores) -> Scores:
    flat = cells.reshape(len(cells), -1)
    flat = flat - flat.mean(axis=1, keepdims=True)
    return np.asarray(flat / np.sqrt((flat**2).sum(axis=1, keepdims=True) + 1))


def _likeness(ours: Scores, theirs: Scores) -> Scores:
    return np.asarray((_looks(ours) * _looks(theirs)).sum(axis=1))


def _best_offset(ours: Scores, theirs: Scores, fewest: int) -> float:
    """Our sample n is their n + offset. It falls between samples, unless the cuts are in step."""
    size = len(ours) + len(theirs)
    offsets = np.arange(fewest - len(ours), len(theirs) - fewest + 1)
    if len(ours) * len(theirs) < 1 << 16:
        lags = np.arange(len(theirs)) - np.arange(len(ours))[:, None]
        sums = np.bincount((lags % size).ravel(), (ours @ theirs.T).ravel(), size).astype(float)
    else:
        size = 1 << size.bit_length()
        spectra = np.fft.rfft(ours, size, axis=0).conj() * np.fft.rfft(theirs, size, axis=0)
        sums = np.fft.irfft(spectra.sum(axis=1), size)
    counts = np.minimum(len(ours), len(theirs) - offsets) + np.minimum(offsets, 0)
    # Few samples agree by chance more often.
    means = sums[offsets] / counts - CHANCE / np.sqrt(counts)
    best = int(means.argmax())
    if not 0 < best < len(means) - 1:
        return float(offsets[best])
    before, peak, after = means[best - 1 : best + 2]
    return float(offsets[best] + (after - before) / (4 * peak - 2 * (before + after) + 1e-9))


def _shared(ours: Scores, theirs: Scores, offset: float) -> tuple[int, Scores, Scores]:
    """The longest stretch that looks alike, with its first sample. A missed cut ends it."""
    first = max(0, int(np.ceil(-offset)))
    ours = ours[first : int(len(theirs) - 1 - offset) + 1]
    at = np.arange(first, first + len(ours)) + offset
    before = np.minimum(at.astype(int), len(theirs) - 2)
    share = (at - before).astype(np.float32)[:, None, None]
    theirs = theirs[before] * (1 - share) + theirs[before + 1] * share
    alike = _likeness(ours[:, CORE], theirs[:, CORE]) > SAME_SCENE
    breaks = np.concatenate([[-1], np.flatnonzero(~alike), [len(alike)]])
    longest = int(np.diff(breaks).argmax())
    run = slice(breaks[longest] + 1, breaks[longest + 1])
    return first + int(run.start), ours[run], theirs[run]


def _same_moments(ours: Scores, theirs: Scores) -> bool:
    rows = CLEAR
    look, core = (_likeness(ours[:, each], theirs[:, each]).mean() for each in (CLEAR, CORE))
    # Only an overlay spoils the outer rows so much more than the core.
    if 1 - look > OVERLAID * (1 - core):
        rows, look = CORE, core
    if look < SAME_LOOK or _contradict(ours[:, rows], theirs[:, rows]):
        return False
    a, b = changes(ours), changes(theirs)
    # Speakers sway much alike on any day. Where movement is plain to see, a copy agrees closely.
    power = np.sqrt(np.prod([(np.diff(c[:, CORE], axis=0) ** 2).mean() for c in (ours, theirs)]))
    expected = SAME_MOVEMENT * power / (power + FAINT_CHANGE**2)
    if _correlation(a[:, CORE], b[:, CORE]) < expected and _sureness(ours, theirs) < BEYOND_CHANCE:
        return False
    jolts = _correlation(a - a.mean(axis=0), b - b.mean(axis=0))
    jolts_alike = jolts >= max(SAME_JOLTS, np.tanh(CERTAINTY / len(a) ** 0.5))
    if not (jolts_alike or (look >= SAME_PLACE and _correlation(a, b) >= SAME_DRIFT)):
        return False
    # A steady pan changes alike all along, so it must also be at the same place.
    return abs(_slip(ours[:, rows], theirs[:, rows])) <= LARGEST_SLIP * len(ours)


def _correlation(a: Scores, b: Scores) -> float:
    """A row that a banner hides in one of them counts for neither."""
    sizes = np.sqrt((a**2).sum(axis=(0, 2)) * (b**2).sum(axis=(0, 2))).sum()
    # The constant keeps the faintest flicker from proving anything.
    return float((a * b).sum() / (sizes + 0.01 * a.size))


def _sureness(ours: Scores, theirs: Scores) -> float:
    """Fisher's z of the core's jolts, for as many independent values as they really hold."""
    a, b = (np.diff(cells[:, CORE], axis=0).reshape(len(cells) - 1, -1) for cells in (ours, theirs))
    a, b = a - a.mean(axis=0), b - b.mean(axis=0)
    sizes = float((a**2).sum()) * float((b**2).sum()) + 1e-6
    # Cells that move as one count once, and time counts only so far, as samples are smoothed.
    independent = min(len(a), MOST_COUNTED) * sizes / (((a.T @ a) * (b.T @ b)).sum() + 1e-6)
    return float(np.arctanh(0.999 * (a * b).sum() / sizes**0.5) * independent**0.5)


def _contradict(ours: Scores, theirs: Scores) -> bool:
    """Whether what really moves differs, while a looped wall or an encoder's pulse agrees."""
    a, b = (cells[1:] - cells[:-1] for cells in (ours, theirs))
    a_power, b_power, shared = (a**2).mean(axis=0), (b**2).mean(axis=0), (a * b).mean(axis=0)
    sizes = np.sqrt(a_power * b_power)
    lively = np.minimum(a_power, b_power) > STRONG_CHANGE**2
    if (lively & (shared < CONTRADICTING * sizes)).sum() >= 2:
        return True
    moving = sizes > CODING_NOISE**2
    return bool(shared[moving].sum() < SAME_JOLTS * sizes[moving].sum())


def _slip(ours: Scores, theirs: Scores) -> float:
    """By how many samples the look is ahead, once the levels are made equal."""
    middle = (ours[1:] + ours[:-1]) / 2
    # The other's steps, as our own noise is also in what is to be explained.
    levels, steps = (theirs[1:] + theirs[:-1]) / 2, np.diff(theirs, axis=0)
    return float(_fit(middle, levels, steps)[0][-1])


def _fit(target: Scores, levels: Scores, *more: Scores) -> tuple[Scores, Scores]:
    """Explains `target` by a curve over `levels`, and by `more`. Gives weights, and the rest."""
    level = levels.ravel() / 128 - 1
    terms = np.stack([np.ones_like(level), level, level**2, *(m.ravel() for m in more)], axis=1)
    weights = np.linalg.lstsq(terms, target.ravel())[0]
    return weights, target - (terms @ weights).reshape(target.shape)


def _same_still(ours: Scores, theirs: Scores) -> bool:
    """With no change to go by, every fine cell of the core must agree."""
    a, b = ours[:, 1:-1], theirs[:, 1:-1]
    rest = _fit(a, b)[1]
    # An encoder's noise is no smaller in a pale picture.
    allowed = max(a.std() / 8, min(a.std() / 4, STILL_NOISE))
    return bool(np.abs(rest).max() <= STILL_TOLERANCE + a.std() / 8 and rest.std() < allowed)
