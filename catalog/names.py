"""Shows file names that are not valid text."""

import os
import re

NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def as_text(name: str | os.PathLike[str]) -> str:
    r"""The same name or message, with each byte that is not UTF-8 written as \xNN."""
    return NOT_TEXT.sub(lambda found: f"\\x{ord(found[0]) & 0xFF:02x}", os.fspath(name))
