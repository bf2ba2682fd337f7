"""Section 4.1: samples labelled cells from augmented footage, and grows the forests."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from sklearn.ensemble import ExtraTreesClassifier

from detectors.frames import Mask
from detectors.motion import camera_path, grey
from detectors.water import WaterModel
from detectors.water.cells import Floats
from detectors.water.features import EVERYTHING, activity, ripple_features, texture_features
from detectors.water.forest import Forest, fuse
from detectors.water.window import LENGTH, MIN_LENGTH, Passage
from training.folder import LabelledFolder, Photo
from training.water.filming import animate, excerpt, random_take
from training.water.footage import Clip, Scene, read_clips, read_photo, usable_photos

SEED = 0
CLIP_TAKES = 1500
PHOTO_TAKES = 2500
STILL_TAKES = 3000
CELLS_PER_TAKE = 24
TREES = 32
LEAVES = 1000
TEXTURE_LEAVES = 200  # more would learn the few sources that have masks


@dataclass(frozen=True)
class Examples:
    features: Floats
    water: Mask
    origin: NDArray[np.str_]
    """The clip or the photo source of each row."""

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        columns = zip(*((part.features, part.water, part.origin) for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def without(self, origins: Collection[str]) -> "Examples":
        kept = ~np.isin(self.origin, list(origins))
        return Examples(self.features[kept], self.water[kept], self.origin[kept])


def fit(data: LabelledFolder, effort: float = 1.0) -> WaterModel:
    """`effort` scales the number of augmented takes."""
    ripples, textures = gather(read_clips(data), usable_photos(data), effort)
    return WaterModel(early_fusion(ripples), early_fusion(textures, TEXTURE_LEAVES))


def early_fusion(examples: Examples, leaves: int = LEAVES) -> Forest:
    return fuse([grow(examples, EVERYTHING, leaves)], examples.features.shape[1])


def grow(
    examples: Examples, columns: slice, leaves: int = LEAVES
) -> tuple[ExtraTreesClassifier, slice]:
    """A forest on some of the features, with the two classes weighted equally.

    Its thresholds are drawn at random, which carries over better from a few clips to others.
    """
    if examples.water.all() or not examples.water.any():
        raise ValueError("the labelled footage must show both water and something else that moves")
    forest = ExtraTreesClassifier(
        TREES,
        max_leaf_nodes=leaves,
        min_samples_leaf=5,
        max_features=0.25,
        class_weight="balanced",
        random_state=SEED,
    )
    return forest.fit(examples.features[:, columns], examples.water), columns


def gather(clips: list[Clip], photos: list[Photo], effort: float) -> tuple[Examples, Examples]:
    """Examples for the ripple forest, and for the texture forest."""
    rng = np.random.default_rng(SEED)
    stills = [(photo_origin(photo), read_photo(photo)) for photo in photos]
    ripples = [
        _ripple_examples(rng, scene, origin)
        for origin, scene in _moving_scenes(rng, clips, stills, effort)
    ]
    textures = [
        _texture_examples(rng, scene, origin)
        for origin, scene in _draw(rng, stills, round(STILL_TAKES * effort), wet_share=0.4)
    ]
    return Examples.joined([each for each in ripples if each]), Examples.joined(textures)


def photo_origin(photo: Photo) -> str:
    return f"photos/{photo.source}"


def _draw(
    rng: Generator, scenes: list[tuple[str, Scene]], count: int, wet_share: float
) -> list[tuple[str, Scene]]:
    wet = np.array([scene.water.any() for _, scene in scenes])
    chances = np.where(wet, wet_share / max(wet.sum(), 1), (1 - wet_share) / max((~wet).sum(), 1))
    return [scenes[index] for index in rng.choice(len(scenes), count, p=chances / chances.sum())]


def _moving_scenes(
    rng: Generator, clips: list[Clip], stills: list[tuple[str, Scene]], effort: float
) -> Iterator[tuple[str, Scene]]:
    def length() -> int:
        return LENGTH if rng.random() < 0.7 else int(rng.integers(MIN_LENGTH, LENGTH))

    scenes = [(clip.name, clip.scene) for clip in clips]
    for origin, scene in _draw(rng, scenes, round(CLIP_TAKES * effort), wet_share=0.5):
        yield origin, excerpt(rng, scene, length())
    for origin, still in _draw(rng, stills, round(PHOTO_TAKES * effort), wet_share=0.4):
        # From the same source, so that leaving a source out leaves all of it out.
        others = [scene for source, scene in stills if source == origin]
        yield origin, animate(rng, still, others[rng.integers(len(others))], length())


def _ripple_examples(rng: Generator, scene: Scene, origin: str) -> Examples | None:
    take = random_take(rng, scene, moving=rng.random() < 0.5)
    at = int(rng.integers(len(take.times)))
    window = Passage(take.frames, take.times, camera_path(take.frames, take.times)).window(at)
    if len(window.planes) < MIN_LENGTH:
        return None
    active = activity(window)
    features = ripple_features(window, active.change)
    return _sample(rng, features, active.moving, take.cells(scene.water, at), origin)


def _texture_examples(rng: Generator, scene: Scene, origin: str) -> Examples:
    take = random_take(rng, scene, moving=False)
    features, textured = texture_features(grey(take.frames, [0])[0])
    return _sample(rng, features, textured, take.cells(scene.water, 0), origin)


def _sample(rng: Generator, features: Floats, usable: Mask, water: Floats, origin: str) -> Examples:
    """Some of the cells that the forest would be asked about, among those with a clear label."""
    clear = usable & (np.abs(water - 0.5) > 0.4)
    chosen = rng.permutation(int(clear.sum()))[:CELLS_PER_TAKE]
    return Examples(
        features[clear][chosen], water[clear][chosen] > 0.5, np.full(len(chosen), origin)
    )
