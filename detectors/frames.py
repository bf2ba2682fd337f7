"""The small frames that every detector reads."""

import numpy as np
from numpy.typing import NDArray

# Every picture is resampled to this size, whatever its shape, so that a detector's
# cost and its fitted parameters do not depend on the source.
WIDTH = 160
HEIGHT = 96

Pixels = NDArray[np.uint8]
"""RGB, shaped (height, width, 3) for one picture or (count, HEIGHT, WIDTH, 3) for frames."""

Times = NDArray[np.float64]
"""Seconds from a video's first frame."""

Scores = NDArray[np.float32]
Mask = NDArray[np.bool_]
