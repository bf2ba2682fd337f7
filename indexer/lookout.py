"""Paces the looks of a watch."""

import time
from collections.abc import Callable, Container
from pathlib import Path

from indexer.planning import Plan

LEAST_PAUSE_SECONDS = 2.0
PAUSE_PER_LOOK = 10
"""A watch rests for this many times as long as its last look took, to spare a large share."""


class Lookout:
    def __init__(self, plan: Callable[[Container[Path]], Plan]) -> None:
        """`plan` looks at all files besides those that it is given."""
        self._plan = plan
        self._next = time.monotonic() + LEAST_PAUSE_SECONDS

    def seconds_to_rest(self) -> float:
        return max(0.0, self._next - time.monotonic())

    def look(self, besides: Container[Path] = ()) -> Plan:
        began = time.monotonic()
        plan = self._plan(besides)
        took = time.monotonic() - began
        self._next = began + took + max(LEAST_PAUSE_SECONDS, PAUSE_PER_LOOK * took)
        return plan
