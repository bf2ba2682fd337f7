"""Carries context from one block of a stream to the next."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


class Window:
    """Surrounds a stream's rows with `reach` neighbours, repeating the first and last row."""

    def __init__(self, reach: int) -> None:
        self._reach = reach
        self._kept: NDArray[Any] | None = None

    def extend(self, rows: NDArray[Any], final: bool) -> NDArray[Any]:
        """The rows that now have their neighbours, with `reach` more rows on each side."""
        before = np.repeat(rows[:1], self._reach, axis=0) if self._kept is None else self._kept
        window = np.concatenate([before, rows])
        if final:
            window = np.concatenate([window, np.repeat(window[-1:], self._reach, axis=0)])
        self._kept = window[-2 * self._reach :]
        return window
