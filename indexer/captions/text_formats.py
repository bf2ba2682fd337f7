"""SubRip and WebVTT, whose times count from the first frame."""

import html

import chardet
import pysubs2
import webvtt
from pysubs2.time import TIMESTAMP

from catalog.records import Caption
from indexer.captions.cues import CaptionError, Sheet


def text_lines(data: bytes) -> list[str]:
    """Without the blanks around them, which mean nothing in any caption format."""
    encoding = chardet.detect(data, max_bytes=len(data))["encoding"]
    if encoding is None:
        raise CaptionError("it is not text")
    return [line.strip() for line in data.decode(encoding, "replace").splitlines()]


def read_srt(data: bytes) -> Sheet:
    lines = text_lines(data)
    for number, line in enumerate(lines, 1):
        # pysubs2 would take such a line, and its caption, for more of the caption before.
        if "-->" in line and line[:1].isdigit() and len(TIMESTAMP.findall(line)) != 2:
            raise CaptionError(f"line {number} does not have two times like 00:01:02,500")
    # It drops a caption's last line if that is a number, so the last caption needs one to spare.
    events = pysubs2.SSAFile.from_string("\n".join([*lines, "", "0"]), "srt")
    return Sheet(
        [Caption(e.start / 1000, e.end / 1000, html.unescape(e.plaintext)) for e in events]
    )


def read_webvtt(data: bytes) -> Sheet:
    lines = text_lines(data)
    text = "\n".join(lines).lstrip()
    if not text.startswith("WEBVTT"):
        raise CaptionError("it does not begin with WEBVTT")
    cues = webvtt.from_string(text).captions
    if unread := sum("-->" in line and line[:1].isdigit() for line in lines) - len(cues):
        raise CaptionError(f"{unread} of its cues do not have two times like 00:01:02.500")
    return Sheet(
        [
            Caption(
                cue.start_time.in_milliseconds() / 1000,
                cue.end_time.in_milliseconds() / 1000,
                html.unescape(cue.text),
            )
            for cue in cues
        ]
    )
