"""Measured results, ready to print."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[str]
    rows: list[list[str]]
    method: str
    """What was measured on what, and what was left out of fitting."""
