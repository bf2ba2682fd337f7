"""Turns a stream's timestamps into seconds from its first picture."""

# Broadcast streams restart their clock at splices. FFmpeg's own tools allow the same gap.
LONGEST_REAL_GAP = 10.0


class Clock:
    """Keeps real gaps, such as dropped frames, and closes jumps of the stream's clock."""

    def __init__(self, origin: float, may_jump: bool) -> None:
        self.origin = origin
        self.breaks = False
        self.may_jump = may_jump
        self._previous: float | None = None
        self._step = 0.0

    def time_of(self, stamp: float | None, duration: float) -> float:
        """The time of the next frame shown. Times always rise."""
        if self._previous is None:
            time = 0.0 if stamp is None else stamp - self.origin
        else:
            time = self._previous + self._step
            if stamp is not None:
                gap = stamp - self.origin - self._previous
                if gap < -1 or (self.may_jump and gap > LONGEST_REAL_GAP):
                    self.origin = stamp - time
                    self.breaks = True
                elif gap > 0:
                    time = stamp - self.origin
                else:
                    # A repeated or misordered stamp must not push the frames after it late.
                    time = self._previous + 1e-4
        self._previous, self._step = time, duration
        return time
