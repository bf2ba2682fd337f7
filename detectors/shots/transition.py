"""What lies between two shots."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["cut", "dissolve", "fade", "wipe"]
KINDS: tuple[Kind, ...] = ("cut", "dissolve", "fade", "wipe")


@dataclass(frozen=True, slots=True)
class Transition:
    """Frames `first` to `last`, inclusive and 0-based. A cut is the new shot's first frame."""

    first: int
    last: int
    kind: Kind

    @property
    def boundary(self) -> int:
        """The frame at which the new shot begins: the middle of the transition."""
        return (self.first + self.last + 1) // 2
