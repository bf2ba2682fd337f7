"""What each block of a frame looks like (Borges et al., section 2)."""

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.frames import HEIGHT, WIDTH, Pixels, Scores, Times
from detectors.motion import between

BLOCK = 8
ROWS, COLUMNS = HEIGHT // BLOCK, WIDTH // BLOCK
LEVELS = 64
RIPPLE_SECONDS = 0.1

_shares = np.arange(BLOCK * BLOCK + 1) / (BLOCK * BLOCK)
_ENTROPY_OF_COUNT = np.zeros(256, np.float32)
_ENTROPY_OF_COUNT[1 : len(_shares)] = -_shares[1:] * np.log2(_shares[1:])
_BLOCK_OF_PIXEL = np.arange(ROWS * COLUMNS).reshape(ROWS, COLUMNS).repeat(BLOCK, 0).repeat(BLOCK, 1)
_FIRST_BIN = (_BLOCK_OF_PIXEL * LEVELS).astype(np.uint16)


def block_features(frames: Pixels) -> Scores:
    """Mean red, green, blue, saturation (eq. 7) and entropy (eq. 8): (count, ROWS, COLUMNS, 5)."""
    stacked = frames.reshape(-1, WIDTH, 3)
    _, saturation, value = cv2.split(cv2.cvtColor(stacked, cv2.COLOR_RGB2HSV))
    features = np.empty((len(frames), ROWS, COLUMNS, 5), np.float32)
    features[..., :3] = _block_means(stacked).reshape(-1, ROWS, COLUMNS, 3)
    features[..., 3] = _block_means(saturation).reshape(-1, ROWS, COLUMNS)
    for index, levels in enumerate(value.reshape(-1, HEIGHT, WIDTH) // (256 // LEVELS)):
        counts = np.bincount((_FIRST_BIN + levels).ravel(), minlength=ROWS * COLUMNS * LEVELS)
        terms = cv2.LUT(counts.astype(np.uint8), _ENTROPY_OF_COUNT)
        features[index, ..., 4] = terms.reshape(ROWS, COLUMNS, LEVELS) @ np.ones(LEVELS, np.float32)
    return features


def block_ripple(frames: Pixels, times: Times, path: NDArray[np.float32]) -> Scores | None:
    """How much each block changes from frame to frame (contribution iv), or None for a still.

    The paper gives no formula. This is the mean absolute change of grey over a tenth of a
    second, so that the frame rate does not matter, after the camera's motion is undone.
    """
    count = len(frames)
    if count < 2:
        return None
    lag = int(np.clip(round(RIPPLE_SECONDS * (count - 1) / (times[-1] - times[0])), 1, count // 2))
    grey = cv2.cvtColor(frames.reshape(-1, WIDTH, 3), cv2.COLOR_RGB2GRAY).reshape(-1, HEIGHT, WIDTH)
    # The frames of one interval share its measure.
    starts = range(0, count - lag, lag)
    changes = np.empty((len(starts), HEIGHT, WIDTH), np.uint8)
    for change, start in zip(changes, starts, strict=True):
        before, after = grey[start], grey[start + lag]
        moved = cv2.warpAffine(
            before, between(path, start, start + lag), (WIDTH, HEIGHT), after.copy(),
            borderMode=cv2.BORDER_TRANSPARENT,
        )  # fmt: skip
        # Captions stay put while the camera moves.
        np.minimum(cv2.absdiff(moved, after), cv2.absdiff(before, after), out=change)
    means = _block_means(changes.reshape(-1, WIDTH).astype(np.float32)).reshape(-1, ROWS, COLUMNS)
    return np.asarray(means[np.minimum(np.arange(count) // lag, len(starts) - 1)], np.float32)


def _block_means(image: cv2.typing.MatLike) -> cv2.typing.MatLike:
    # OpenCV vectorises halving, but not a reduction by eight.
    for _ in range(3):
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return image
