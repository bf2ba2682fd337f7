"""SMPTE timecode for moments of a video."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

MINUTES_A_DAY = 24 * 60


@dataclass(frozen=True)
class Timecode:
    """A video's timecode track. It counts frames, so it cannot drift from them."""

    rate: Fraction
    drop_frame: bool = False
    first_frame: int = 0

    @classmethod
    def of_source(cls, rate: Fraction, first_label: str | None) -> Self:
        """A file without timecode counts from 00:00:00:00, non-drop."""
        base = cls(rate).base
        if first_label is None:
            # A rate such as 12.5 has no timecode of its own: keep the labels on the clock.
            return cls(rate if base in (rate, rate * Fraction(1001, 1000)) else Fraction(base))
        # Drop-frame counting exists only for multiples of 30.
        drop_frame = ";" in first_label and base % 30 == 0
        return cls(rate, drop_frame, cls(rate, drop_frame).frame_of(first_label))

    @property
    def base(self) -> int:
        """Labels in a second."""
        return max(1, int(self.rate + Fraction(1, 2)))

    @property
    def _dropped(self) -> int:
        """Labels skipped at the start of each minute, except every tenth."""
        return self.base // 15 if self.drop_frame else 0

    def _frames_in(self, minutes: int) -> int:
        return minutes * 60 * self.base - self._dropped * (minutes - minutes // 10)

    def frame_of(self, label: str) -> int:
        """Frames since midnight."""
        hours, minutes, seconds, frames = map(int, re.split("[:;]", label))
        return self._frames_in(hours * 60 + minutes) + seconds * self.base + frames

    def label_of(self, frame: int) -> str:
        frame %= self._frames_in(MINUTES_A_DAY)
        tens, rest = divmod(frame, self._frames_in(10))
        short_minutes = max(0, rest - self._dropped) // self._frames_in(1)
        seconds, frames = divmod(frame + self._dropped * (9 * tens + short_minutes), self.base)
        separator = ";" if self.drop_frame else ":"
        clock = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        return f"{clock}{separator}{frames:02}"

    def at(self, seconds: float) -> str:
        """The label of the frame that starts nearest to `seconds` after the first."""
        return self.label_of(self.first_frame + round(seconds * self.rate))
