"""Reading the official weights, one tensor at a time."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from detectors.encoder.model import Floats


@dataclass(frozen=True)
class Affine:
    """`x @ weight + bias` for a linear layer, and `x * weight + bias` for a layer norm."""

    weight: Floats
    bias: Floats

    def outputs(self, chosen: slice | NDArray[np.intp]) -> Self:
        return type(self)(self.weight[..., chosen], self.bias[chosen])

    def outputs_divided(self, divisors: Floats) -> Self:
        return type(self)(self.weight / divisors, self.bias / divisors)

    def inputs_multiplied(self, factors: Floats) -> Self:
        return type(self)(self.weight * factors[:, None], self.bias)


@dataclass(frozen=True)
class Weights:
    path: Path
    prefix: str = ""

    def under(self, name: str) -> Self:
        return type(self)(self.path, f"{self.prefix}{name}.")

    def tensor(self, name: str, rows: slice = slice(None)) -> Floats:
        # The file is mapped afresh each time, so the pages read do not add up in memory.
        with safe_open(self.path, "numpy") as file:
            return np.asarray(file.get_slice(self.prefix + name)[rows], np.float32)

    def affine(self, name: str) -> Affine:
        return Affine(self.tensor(f"{name}.weight").T, self.tensor(f"{name}.bias"))
