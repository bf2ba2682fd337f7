"""The fitted detectors that an analysis runs."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar

from detectors import classic_flood, patch_score, shots, water
from detectors.fitted import locate
from indexer.settings import Settings

Model = TypeVar("Model")


@dataclass(frozen=True)
class Models:
    version: str
    shots: shots.ShotModel
    patch: patch_score.PatchModel
    water: water.WaterModel
    classic_flood: classic_flood.ClassicFlood

    @classmethod
    def load(cls, settings: Settings) -> Self:
        def read(load: Callable[[Path], Model], name: str) -> Model:
            path = locate(name, settings.parameters)
            try:
                return load(path)
            except (KeyError, TypeError, ValueError) as error:
                raise ValueError(f"{path}: not a file that `floodreel train` wrote") from error

        return cls(
            settings.version(),
            read(shots.ShotModel.load, shots.FILE_NAME),
            read(patch_score.PatchModel.load, patch_score.FILE_NAME),
            read(water.WaterModel.load, water.FILE_NAME),
            read(classic_flood.ClassicFlood.load, classic_flood.FILE_NAME),
        )
