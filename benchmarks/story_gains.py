"""What stories' evidence wins and costs, on real pictures by day and darkened."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.real_shots import SIZE, Half, filled, moving_photos, read_photo
from benchmarks.story_cast import Cast
from catalog.clips import HIT, POSSIBLE
from detectors.encoder import PictureEncoder, prepare
from detectors.fitted import locate
from detectors.flood import FILE_NAME, FloodModel
from detectors.frames import Pixels, Scores, resized
from detectors.stories import Line, Material, Prompts, Story, find_gains
from detectors.stories.material import SKETCH_SIZE
from training.news_looks import as_news

PHOTOS_A_GROUP = 50
WET_OR_DAMAGED = ("sea", "typhoon")
DARKNESS = 0.45


@dataclass(frozen=True)
class Group:
    name: str
    sketches: Pixels
    vectors: Scores


def groups(folder: Path, half: Half) -> Iterator[Group]:
    photos, cast = moving_photos(folder, half), Cast.of(folder, half)
    others = [each for each in photos if not each.flood and each.source != "newscast"]
    chosen = {
        "Floods": [each for each in photos if each.flood],
        "Sea or storm damage": [each for each in others if each.source in WET_OR_DAMAGED],
        "Other scenes": [each for each in others if each.source not in WET_OR_DAMAGED],
    }
    pictures = {
        name: [
            filled(read_photo(each.path), SIZE)
            for each in listed[:: len(listed) // PHOTOS_A_GROUP][:PHOTOS_A_GROUP]
        ]
        for name, listed in chosen.items()
    }
    people = [*(footage for footage, _ in cast.presenters), *cast.interviewees]
    pictures["Presenters and interviewees"] = [
        next(person.frames(1, start)) for person in people for start in (0, 2, 3)
    ]
    encoder, random = PictureEncoder(prepare()), np.random.default_rng(0)
    for name, by_day in pictures.items():
        dark = [(as_news(each, "night", random) * DARKNESS).astype(np.uint8) for each in by_day]
        for light, shown in (("as they are", by_day), ("darkened", dark)):
            sketches = np.array([resized(each, *SKETCH_SIZE) for each in shown])
            yield Group(f"{name}, {light}", sketches, encoder.encode(shown).vectors)


def floods_before_and_after(group: Group) -> tuple[int, int]:
    """With the most that a story can give: two sure flood shots, and a flood word."""
    model = FloodModel.load(locate(FILE_NAME, None))
    own = model.score(group.vectors, 0, 0)[1]
    prompts = Prompts.load()
    # Prompts stand in for the pictures of the two sure shots.
    vectors = np.concatenate([group.vectors, model.flood_prompts[:2]])
    sketches = np.concatenate([group.sketches, group.sketches[:2]])
    times = np.arange(len(vectors) + 1.0)
    lines = [Line(0, 1, ["flood"], names_flood=True)]
    shots = np.arange(len(vectors))
    material = Material(
        times[:-1], times[1:], shots, sketches, vectors, prompts.subjects(vectors), lines
    )
    gains = find_gains(material, np.append(own, [1, 1]), [Story(0, times[-1])], POSSIBLE)
    before = int((own >= HIT).sum())
    return before, before + sum(gain.flood >= HIT for gain in gains)
