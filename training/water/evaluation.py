"""Section 5: the paper's tables, on clips and photo sources left out of fitting."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from detectors.frames import Mask
from detectors.motion import camera_path
from detectors.water import Water, WaterModel, is_water
from detectors.water.cells import COLUMNS, ROWS
from detectors.water.features import HYBRID, SPATIAL, TEMPORAL
from detectors.water.forest import Forest, fuse
from training.folder import LabelledFolder, Photo
from training.tables import Table
from training.water.filming import Take, camera, film
from training.water.fitting import (
    SEED,
    TEXTURE_LEAVES,
    Examples,
    early_fusion,
    gather,
    grow,
    photo_origin,
)
from training.water.footage import SIZE, Clip, Scene, read_clips, read_photo, usable_photos

FOLDS = 3
PASSAGE = 4.0  # seconds, as the indexer cuts them
MASK_INTERVAL = 0.5
SHIPPED = "Early + cues"
VARIANTS = ["Temporal", "Spatial", "Late fusion", "Early fusion", SHIPPED]
KINDS = {"water": "Water", "other": "Non-water", "news": "Dry news"}


@dataclass(frozen=True)
class Condition:
    seconds: float = PASSAGE
    pan: float = 0.0
    compensated: bool = True


CONDITIONS = {
    "Still camera, 4 s": Condition(),
    "Still camera, 1 s": Condition(1.0),
    "Still camera, 0.5 s": Condition(0.5),
    "One frame (texture only)": Condition(0.0),
    "Moving camera, 2 s, compensated": Condition(2.0, 0.12),
    "Moving camera, 2 s, not compensated": Condition(2.0, 0.12, compensated=False),
}


@dataclass(frozen=True)
class Outcome:
    """One clip's masks, with its moving part as the same frames show it."""

    clip: Clip
    unsmoothed: Mask
    masks: Mask
    subject: Mask

    def fit(self, field: bool = True) -> float:
        """Equations 9 and 10, over a water clip's moving part or a dry clip's whole picture."""
        masks = self.masks if field else self.unsmoothed
        return float((masks[self.subject] if self.clip.kind == "water" else ~masks).mean())


def evaluate(data: LabelledFolder, effort: float = 1.0) -> list[Table]:
    """`effort` scales the number of augmented takes, as in `fit`."""
    clips, photos = read_clips(data), usable_photos(data)
    clip_folds = _deal([(clip.kind, clip.name) for clip in clips])
    photo_folds = _deal([(str(photo.flood), photo_origin(photo)) for photo in photos])
    if sum(clip.kind == "water" for clip in clips) < 2:
        raise ValueError(f"{data.root}: leaving clips out needs two or more in texture/water")
    if len({photo.source for photo in photos if photo.flood}) < 2:
        raise ValueError(f"{data.root}: leaving sources out needs flood masks in two or more")
    ripples, textures = gather(clips, photos, effort)

    by_variant, by_condition = defaultdict(list), defaultdict(list)
    stills: list[tuple[Photo, Mask, Mask]] = []
    for names, sources in zip(clip_folds, photo_folds, strict=True):
        texture = early_fusion(textures.without(sources), TEXTURE_LEAVES)
        forests = _variants(ripples.without(names | sources))
        models = {name: WaterModel(forest, texture) for name, forest in forests.items()}
        for clip in (clip for clip in clips if clip.name in names):
            for name, model in models.items():
                by_variant[name].append(_run(model, clip, Condition()))
            for name, condition in CONDITIONS.items():
                by_condition[name].append(_run(models[SHIPPED], clip, condition))
        stills += [_run_still(models[SHIPPED], p) for p in photos if photo_origin(p) in sources]
    return [
        _detection_table(by_variant),
        _selection_table(by_variant),
        _clip_table(by_variant),
        _condition_table(by_condition),
        _still_table(stills),
    ]


def _deal(members: list[tuple[str, str]]) -> list[set[str]]:
    """Deals (kind, name) pairs into folds, so that each kind is spread over them."""
    names = list(dict.fromkeys(name for _, name in sorted(members, reverse=True)))
    return [set(names[fold::FOLDS]) for fold in range(FOLDS)]


def _variants(examples: Examples) -> dict[str, Forest]:
    temporal, spatial, hybrid = (grow(examples, each) for each in (TEMPORAL, SPATIAL, HYBRID))
    papers = [[temporal], [spatial], [temporal, spatial], [hybrid]]
    forests = [fuse(parts, examples.features.shape[1]) for parts in papers]
    return dict(zip(VARIANTS, [*forests, early_fusion(examples)], strict=True))


def _takes(scene: Scene, condition: Condition) -> Iterator[Take]:
    """The clip cut into passages, each filmed afresh."""
    rng = np.random.default_rng(SEED)
    step = max(condition.seconds, MASK_INTERVAL)
    for start in np.arange(0, max(scene.times[-1] - step / 2, step / 2), step):
        first, end = np.searchsorted(scene.times, [start, start + condition.seconds])
        part = slice(first, max(end, first + 1))
        passage = replace(scene, planes=scene.planes[part], times=scene.times[part])
        crop, shake = (0.75, 0.4) if condition.pan else (1, 0)
        yield film(passage, camera(rng, passage.times, crop, condition.pan, shake))


def _detect(model: WaterModel, take: Take, compensated: bool = True) -> tuple[Water, list[int]]:
    path = camera_path(take.frames, take.times)
    if not compensated:
        path[:] = np.eye(2, 3)
    wanted = np.arange(take.times[0] + MASK_INTERVAL / 2, take.times[-1], MASK_INTERVAL)
    at = np.searchsorted(take.times, wanted).tolist() or [0]
    return model.detect(take.frames, take.times, path, at), at


def _run(model: WaterModel, clip: Clip, condition: Condition) -> Outcome:
    subject = cv2.resize(clip.subject.astype(np.float32), SIZE, interpolation=cv2.INTER_NEAREST)
    parts = []
    for take in _takes(clip.scene, condition):
        water, at = _detect(model, take, condition.compensated)
        selected = np.stack([take.cells(np.asarray(subject, np.float32), i) > 0.5 for i in at])
        parts.append((water.probability > 0.5, water.masks, selected))
    return Outcome(clip, *map(np.concatenate, zip(*parts, strict=True)))


def _run_still(model: WaterModel, photo: Photo) -> tuple[Photo, Mask, Mask]:
    scene = read_photo(photo)
    take = next(_takes(scene, Condition(0.0)))
    return photo, _detect(model, take)[0].masks[0], take.cells(scene.water, 0) > 0.5


def _percent(values: Sequence[float]) -> str:
    return f"{100 * np.mean(values):.1f}" if values else "-"


def _fits(outcomes: list[Outcome], field: bool = True) -> list[str]:
    """Water, non-water, their average, and dry news."""
    water, other, news = (
        [each.fit(field) for each in outcomes if each.clip.kind == kind] for kind in KINDS
    )
    average = [float(np.mean(water)), float(np.mean(other))]
    return [_percent(each) for each in (water, other, average, news)]


_FIT_NAMES = ["Water", "Non-water", "Average", "Dry news"]
_LEFT_OUT = f"Each clip is scored by forests fitted without it ({FOLDS} folds)."


def _detection_table(outcomes: dict[str, list[Outcome]]) -> Table:
    rows = [
        [name, "with" if field else "without", *fits]
        for field in (False, True)
        for name, *fits in zip(
            _FIT_NAMES, *(_fits(outcomes[variant], field) for variant in VARIANTS), strict=True
        )
    ]
    method = (
        "Share of cells labelled rightly, averaged over clips: the moving part of a water clip, "
        f"the whole picture of any other. '{SHIPPED}' is what `train` fits. {_LEFT_OUT}"
    )
    return Table("Water detection, % (Table 1)", ["Clips", "Field", *VARIANTS], rows, method)


def _selection_table(outcomes: dict[str, list[Outcome]]) -> Table:
    def right(variant: str, kind: str) -> str:
        verdicts = [
            is_water(each.masks, each.subject) == (kind == "water")
            for each in outcomes[variant]
            if each.clip.kind == kind
        ]
        return f"{sum(verdicts)} of {len(verdicts)}"

    rows = [[name, *(right(each, kind) for each in VARIANTS)] for kind, name in KINDS.items()]
    method = f"Clips classed rightly, with each clip's moving part selected. {_LEFT_OUT}"
    return Table("Water classification by selection (Table 3)", ["Clips", *VARIANTS], rows, method)


def _clip_table(outcomes: dict[str, list[Outcome]]) -> Table:
    rows = []
    for same_clip in zip(*(outcomes[variant] for variant in VARIANTS), strict=True):
        clip = same_clip[0].clip
        if clip.kind == "water":
            rows.append([clip.name, "moving part", *(_percent([e.fit()]) for e in same_clip)])
        if clip.true_mask is not None:
            truth = cv2.resize(clip.true_mask, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA) > 0.5
            fits = [_percent([(each.masks == truth).mean()]) for each in same_clip]
            rows.append([clip.name, "true mask", *fits])
    method = f"With the field. A true mask is compared over the whole picture. {_LEFT_OUT}"
    return Table("Water clips one by one, %", ["Clip", "Against", *VARIANTS], sorted(rows), method)


def _condition_table(outcomes: dict[str, list[Outcome]]) -> Table:
    rows = [[name, *_fits(each)] for name, each in outcomes.items()]
    method = (
        f"'{SHIPPED}' with the field, on the clips cut into shots of the given length. The moving "
        f"camera is a synthetic, shaking pan of 0.12 widths a second over a crop. {_LEFT_OUT}"
    )
    return Table("Water in short shots and moving cameras, %", ["Shot", *_FIT_NAMES], rows, method)


def _still_table(stills: list[tuple[Photo, Mask, Mask]]) -> Table:
    groups = defaultdict(list)
    for photo, mask, truth in stills:
        groups[photo.source, "flood" if photo.flood else "other"].append((mask, truth))
    rows = []
    for (source, label), pairs in sorted(groups.items()):
        masks, truths = map(np.stack, zip(*pairs, strict=True))
        overlap = [(masks & truths).sum() / (masks | truths).sum()] if truths.any() else []
        fit = _percent([(masks == truths).mean()])
        rows.append([source, label, str(len(pairs)), fit, _percent(overlap)])
    columns = ["Source", "Class", "Photos", "Fit", "IoU"]
    method = "Texture only, with the field. Each source is scored by a forest fitted without it."
    return Table("Water in still photos, %", columns, rows, method)
