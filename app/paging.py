"""Which page of a long list a request asks for."""

from dataclasses import dataclass
from typing import Self

from flask import request, url_for


@dataclass(frozen=True)
class Page:
    number: int
    size: int

    @classmethod
    def requested(cls, size: int) -> Self:
        return cls(max(1, request.args.get("page", 1, type=int)), size)

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    def last(self, total: int) -> int:
        return max(1, -(-total // self.size))

    def neighbours(self, total: int) -> list[int]:
        """The pages to link to: the first, the last and those near this one."""
        last = self.last(total)
        return sorted({1, last, *range(max(1, self.number - 2), min(last, self.number + 2) + 1)})

    @staticmethod
    def url(number: int) -> str:
        q, only = request.args.get("q"), request.args.get("only")
        return url_for(request.endpoint or "", q=q, only=only, page=number if number > 1 else None)
