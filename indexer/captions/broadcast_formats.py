"""Scenarist SCC and EBU STL (Tech 3264), whose times are timecodes."""

import logging
import re
from collections.abc import Iterator
from fractions import Fraction

from ttconv import model
from ttconv.scc import reader as scc_reader
from ttconv.stl.datafile import DataFile

from catalog.records import Caption
from catalog.timecode import Timecode
from indexer.captions.cues import CaptionError, Sheet
from indexer.captions.text_formats import text_lines

NTSC = Fraction(30000, 1001)
SCC_LINE = re.compile(r"(\d\d[:;]\d\d[:;]\d\d([:;.,])\d\d)((?:\s+[0-9a-fA-F]{4})*)")
STL_HEADER = 1024
STL_BLOCK = 128
COMMENT_FLAG = 15

# Its remarks are about layout and styles, and would be printed without the file's name.
logging.getLogger("ttconv").addHandler(logging.NullHandler())


def read_scc(data: bytes) -> Sheet:
    lines, drop_frame = [], False
    for number, line in enumerate(text_lines(data), 1):
        if parts := SCC_LINE.fullmatch(line):
            lines.append(f"{parts[1]}\t{' '.join(parts[3].split())}")
            drop_frame = parts[2] != ":"
        elif line and not line.startswith("Scenarist_SCC"):
            raise CaptionError(f"line {number} is not a timecode followed by four-digit codes")
    return Sheet(decode_cea608(lines), Timecode(NTSC, drop_frame))


def decode_cea608(scc_lines: list[str]) -> list[Caption]:
    """The first caption channel of codes written as in an SCC file."""
    return list(_paragraphs(scc_reader.to_model("\n".join(scc_lines))))


def read_stl(data: bytes, picture: Timecode) -> Sheet:
    """The format does not say whether frames are dropped, so that is taken from the picture."""
    if len(data) < STL_HEADER or data[3:6] != b"STL":
        raise CaptionError("it is not EBU STL, or its header is cut off")
    file = DataFile(data[:STL_HEADER])
    labels = Timecode(Fraction(Timecode(file.fps).base))
    counting = Timecode(file.fps)
    if picture.base % labels.base == 0:
        counting = Timecode(picture.rate * labels.base / picture.base, picture.drop_frame)
    # At a whole rate, ttconv's seconds can be turned back into the labels.
    file.fps = labels.rate

    def seconds(nominal: float) -> float:
        frame = counting.frame_of(labels.label_of(round(nominal * labels.base)))
        return float(frame / counting.rate)

    for offset in range(STL_HEADER, len(data) - STL_BLOCK + 1, STL_BLOCK):
        if not data[offset + COMMENT_FLAG]:
            # Otherwise ttconv drops all that follows midnight, or a jump back in the timecode.
            file.last_end_time = None
            file.process_tti_block(data[offset : offset + STL_BLOCK])
    captions = [Caption(seconds(s), seconds(e), t) for s, e, t in _paragraphs(file.get_document())]
    start = file.gsi.TCP
    first_frame = (
        counting.frame_of(":".join(re.findall("..", start.decode()))) if start.isdigit() else None
    )
    return Sheet(
        captions,
        counting,
        programme_start=None if first_frame is None else float(first_frame / counting.rate),
        remarks=["it is cut off; read up to there"] if len(data) % STL_BLOCK else [],
    )


def _paragraphs(document: model.ContentDocument) -> Iterator[Caption]:
    for paragraph in document.get_body().dfs_iterator():
        if not isinstance(paragraph, model.P):
            continue
        parts = list(paragraph.dfs_iterator())
        text = "".join(
            part.get_text() if isinstance(part, model.Text) else "\n"
            for part in parts
            if isinstance(part, model.Text | model.Br)
        )
        # A cumulative subtitle has its times on its first part.
        timed = next((part for part in parts if part.get_begin() is not None), None)
        if timed is not None:
            yield Caption(float(timed.get_begin()), float(timed.get_end() or 0), text)
