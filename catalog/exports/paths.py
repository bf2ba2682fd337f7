"""Where the edit suite finds a file that the server knows under another path."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import quote

DRIVE = re.compile(r"([A-Za-z]:)(?:[\\/](.*))?", re.DOTALL)
SHARE = re.compile(r"[\\/]{2}([^\\/]+)[\\/]([^\\/].*)", re.DOTALL)


@dataclass(frozen=True)
class SuitePath:
    """An absolute POSIX path, or a Windows one on a drive or on a host's share."""

    parts: tuple[str, ...]
    drive: str = ""
    host: str = ""

    @classmethod
    def read(cls, text: str) -> Self:
        if on_drive := DRIVE.fullmatch(text):
            return cls(_split(r"[\\/]", on_drive[2] or ""), drive=on_drive[1])
        if on_share := SHARE.fullmatch(text):
            return cls(_split(r"[\\/]", on_share[2]), host=on_share[1])
        if text.startswith("/"):
            return cls(_split("/", text))
        raise ValueError(
            r"the edit suite's folder must be a full path, such as /Volumes/News, N:\News "
            r"or \\server\share"
        )

    def __str__(self) -> str:
        if self.drive or self.host:
            return "\\".join([self.drive or rf"\\{self.host}", *self.parts])
        return "/".join(["", *self.parts])

    def url(self, final_cut: bool = False) -> str:
        """An RFC 8089 file URL. Final Cut's XML names localhost and escapes the drive's colon."""
        host = _quoted(self.host) or ("localhost" if final_cut else "")
        drive = self.drive.replace(":", "%3a") if final_cut else self.drive
        return "/".join([f"file://{host}", *filter(None, [drive]), *map(_quoted, self.parts)])


class PathMap(NamedTuple):
    server: Path
    suite: SuitePath

    @classmethod
    def read(cls, server: str, suite: str) -> Self:
        if not Path(server).is_absolute():
            raise ValueError("the server's folder must be a full path, such as /mnt/news")
        return cls(Path(server), SuitePath.read(suite))


def in_suite(path: Path, maps: Iterable[PathMap]) -> SuitePath:
    """By the deepest mapped folder that holds the file. Under none, the path stays as it is."""
    holding = [each for each in maps if path.is_relative_to(each.server)]
    if not holding:
        return SuitePath.read(str(path))
    server, suite = max(holding, key=lambda each: len(each.server.parts))
    return SuitePath(suite.parts + path.relative_to(server).parts, suite.drive, suite.host)


def _split(separator: str, text: str) -> tuple[str, ...]:
    return tuple(filter(None, re.split(separator, text)))


def _quoted(name: str) -> str:
    return quote(os.fsencode(name), safe="")
