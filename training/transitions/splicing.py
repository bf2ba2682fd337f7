"""Joins generated shots into a reel."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from detectors.frames import Pixels
from detectors.shots import Kind, Transition
from training.transitions.camera import Scene, choose_scene, film
from training.transitions.distractors import add_noise, brand, disturb_shot, held_frames
from training.transitions.drawing import Size, pick, spread
from training.transitions.effects import EFFECTS
from training.transitions.material import Material

_MENU: list[Kind] = [*["cut"] * 8, *["dissolve"] * 8, *["fade"] * 2, *["wipe"] * 2]
_LENGTHS = {"dissolve": (3, 50), "fade": (6, 60), "wipe": (5, 40)}
_SAME_SCENE = 0.15
_LEAST_JUMP = 7
"""Mean difference in grey levels. Two shots that are closer have no transition to be seen."""


@dataclass(frozen=True)
class Reel:
    frames: Pixels
    transitions: list[Transition]


def splice(rng: Generator, material: Material, size: Size, shots: int = 8) -> Reel:
    """Shots from `material`, joined by random transitions and beset with distractors."""
    kinds = [pick(rng, _MENU) for _ in range(shots - 1)]
    overlaps = [0, *(_length(rng, kind) for kind in kinds), 0]
    graphics = 1 if rng.random() < 0.08 else 0.04
    parts: list[Pixels] = []
    transitions: list[Transition] = []
    scene: Scene | None = None
    for number, (lead_in, lead_out) in enumerate(pairwise(overlaps)):
        # Very short shots come only between cuts.
        alone = int(spread(rng, 12 if lead_in or lead_out or not number else 5, 110))
        while True:
            if scene is None or not scene.real or rng.random() > _SAME_SCENE:
                scene = choose_scene(rng, material, graphics)
            shot = disturb_shot(rng, film(rng, scene, material, lead_in + alone + lead_out, size))
            if not parts or _differ(parts[-1][-1], shot[max(0, lead_in - 1)]):
                break
        if parts:
            kind, first = kinds[number - 1], sum(map(len, parts)) - lead_in
            transitions.append(Transition(first, first + max(0, lead_in - 1), kind))
            if lead_in:
                parts[-1][-lead_in:] = EFFECTS[kind](rng, parts[-1][-lead_in:], shot[:lead_in])
        parts.append(shot[lead_in:])
    return _broadcast(rng, Reel(np.concatenate(parts), transitions))


def _length(rng: Generator, kind: Kind) -> int:
    if kind == "cut":
        return 0
    low, high = _LENGTHS[kind]
    return round(pick(rng, [spread(rng, low, high), spread(rng, 8, 30)]))


def _differ(one: Pixels, other: Pixels) -> bool:
    return bool(np.abs(one.astype(np.int16) - other).mean() > _LEAST_JUMP)


def _broadcast(rng: Generator, reel: Reel) -> Reel:
    """What happens after editing: mixed fields, a change of rate, dressing and noise."""
    frames, transitions = reel.frames, reel.transitions
    if rng.random() < 0.15:
        # A cut between two fields, or a blending rate converter, leaves one mixed frame.
        for at in (each.first for each in transitions if each.kind == "cut"):
            share = rng.uniform(0.5, 0.85)
            frames[at] = frames[at] * share + frames[at - 1] * (1 - share)
    if rng.random() < 0.15:
        shown = held_frames(len(frames), pick(rng, [5 / 6, 5 / 6, 0.8, 0.5]))
        frames = frames[shown]
        spans = np.searchsorted(shown, [(each.first, each.last) for each in transitions]).tolist()
        transitions = [
            Transition(first, last, each.kind)
            for (first, last), each in zip(spans, transitions, strict=True)
        ]
    if rng.random() < 0.6:
        brand(rng, frames)
    if rng.random() < 0.5:
        add_noise(rng, frames)
    return Reel(frames, transitions)
