"""Turns coded frames into the picture that a viewer sees."""

import math
from fractions import Fraction

import numpy as np
from av import VideoFrame
from av.video.reformatter import Interpolation, VideoReformatter

from detectors.frames import Pixels

# IMX (SMPTE 356M) codes 32 lines of vertical blanking above the picture.
BLANKING_LINES = {(720, 608): 32, (720, 512): 32}
IMX_SHAPES = (Fraction(4, 3), Fraction(16, 9))


class View:
    """Square pixels, upright, without blanking lines. Its shape is the first frame's."""

    def __init__(self, first: VideoFrame, pixel_shape: Fraction | None) -> None:
        self._quarter_turns = round(first.rotation / 90) % 4
        self._scalers: dict[tuple[int, int], VideoReformatter] = {}
        blanking = BLANKING_LINES.get((first.width, first.height), 0)
        shape = Fraction(first.width, first.height) * (pixel_shape or 1)
        if blanking:
            shape = min(IMX_SHAPES, key=lambda imx_shape: abs(imx_shape - shape))
        self.height = first.height - blanking
        self.width = max(1, round(self.height * shape))
        if self._quarter_turns % 2:
            self.width, self.height = self.height, self.width

    def fitted(self, longest: int) -> tuple[int, int]:
        """An even width and height of this shape, no larger than the view or `longest`."""
        scale = min(1.0, longest / max(self.width, self.height))
        return max(2, round(self.width * scale / 2) * 2), max(2, round(self.height * scale / 2) * 2)

    def render(self, frame: VideoFrame, width: int, height: int) -> Pixels:
        """RGB at the given size. Averaging over lines also blends an interlaced frame's fields."""
        if self._quarter_turns % 2:
            width, height = height, width
        blanking = BLANKING_LINES.get((frame.width, frame.height), 0)
        cropped = math.ceil(height * blanking / (frame.height - blanking))
        # A scaler keeps its filter tables only while its sizes stay the same.
        if (width, height) not in self._scalers:
            self._scalers[width, height] = VideoReformatter()
        scaled = self._scalers[width, height].reformat(
            frame, width, height + cropped, "rgb24", interpolation=Interpolation.AREA, threads=1
        )
        pixels = scaled.to_ndarray()[cropped:]
        if self._quarter_turns:
            pixels = np.rot90(pixels, self._quarter_turns)
        return np.ascontiguousarray(pixels, dtype=np.uint8)
