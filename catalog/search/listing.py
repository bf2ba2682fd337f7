"""Takes clips in order until there are enough for the page and the count."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from catalog.search.clip_arrays import NO_CLIPS, Clips, some, together
from catalog.search.folding import Folding
from catalog.search.pace import CLIPS_AT_ONCE, CLIPS_KEPT, Pace


@dataclass(frozen=True)
class Listing:
    clips: Clips
    complete: bool
    folded: int
    """How many repeats were left out on the way."""

    @classmethod
    def of(cls, found: Iterable[Clips], pace: Pace, folding: Folding | None) -> Self:
        taken, folded, sizes = [NO_CLIPS], 0, pace.sizes(CLIPS_KEPT, CLIPS_AT_ONCE)
        for rest in found:
            while len(rest):
                clips, rest = np.split(rest, [next(sizes)])
                repeats = folding.repeats(clips) if folding else np.zeros(len(clips), bool)
                new = np.flatnonzero(~repeats)[: pace.lacking]
                taken.append(some(clips, new))
                pace.found += len(new)
                if not pace.lacking:
                    return cls(together(*taken), False, folded + int(repeats[: new[-1]].sum()))
                folded += int(repeats.sum())
        return cls(together(*taken), True, folded)
