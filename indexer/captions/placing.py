"""Sets the times in a caption file against the video's own."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from catalog.records import Caption
from catalog.timecode import TapeTimecode, Timecode
from indexer.captions.cues import CaptionError, Sheet, said_once, within

WALL_CLOCK = Timecode(Fraction(25))


@dataclass(frozen=True)
class Picture:
    """What captions are set against."""

    timecode: TapeTimecode
    duration: float


def place(sheet: Sheet, picture: Picture) -> tuple[list[Caption], list[str]]:
    """The captions in seconds from the first frame, and what an archivist should know."""
    captions = said_once(sheet.captions)
    if not captions:
        raise CaptionError("it has no captions")
    counting = sheet.counting or WALL_CLOCK
    by_timecode = _by_timecode(captions, counting, picture)
    placed, origin = by_timecode, None
    if sheet.counting is None:
        placed = within(captions, picture.duration)
        if by_timecode and not placed:
            placed, origin = by_timecode, picture.timecode.at(0)
    else:
        for start in _other_origins(sheet, counting, picture, bool(by_timecode)):
            shifted = within(_moved(captions, start, counting), picture.duration)
            if len(shifted) > len(placed):
                placed, origin = shifted, counting.at(start)
    if not placed:
        first, last = counting.at(captions[0].start), counting.at(captions[-1].end)
        raise CaptionError(
            f"its captions, from {first} to {last}, "
            f"lie outside the video's {picture.duration:.1f} s from {picture.timecode.at(0)}"
        )
    remarks = list(sheet.remarks)
    if origin:
        remarks.append(f"took its {origin} for the first frame")
    if (left_out := len(captions) - len(placed)) > 0:
        remarks.append(f"left out {left_out} of {len(captions)} captions as outside the video")
    return placed, remarks


def _other_origins(sheet: Sheet, counting: Timecode, picture: Picture, fits: bool) -> list[float]:
    """Where the first frame may lie among the captions' times, if its timecode does not tell."""
    if picture.timecode.stretches[0].timecode.first_frame:
        return [] if fits else [0.0]
    # A copy has often lost its master's timecode, and masters start on the hour.
    hour = float(counting.frame_of("01:00:00:00") / counting.rate)
    hours = sorted({caption.start // hour * hour for caption in sheet.captions})
    return [sheet.programme_start, *hours] if sheet.programme_start else hours


def _by_timecode(captions: list[Caption], counting: Timecode, picture: Picture) -> list[Caption]:
    tape = picture.timecode
    edges = [*(float(stretch.first / tape.rate) for stretch in tape.stretches), picture.duration]
    placed = []
    for stretch, (start, end) in zip(tape.stretches, pairwise(edges), strict=True):
        # The same label, counted as the captions count: they may differ in rate or in dropping.
        label = stretch.label(stretch.first)
        part_second = Fraction(int(label[9:]), stretch.timecode.base)
        origin = (
            counting.frame_of(f"{label[:8]}:00") + part_second * counting.base
        ) / counting.rate
        shown = within(_moved(captions, float(origin), counting), end - start)
        placed += [Caption(start + c.start, start + c.end, c.text) for c in shown]
    return sorted(within(placed, picture.duration))


def _moved(captions: list[Caption], origin: float, counting: Timecode) -> list[Caption]:
    """Counted from `origin`, past midnight too."""
    day = float(counting.frames_a_day / counting.rate)
    moved = []
    for start, end, text in captions:
        # It is the end that wraps, so that a caption already showing at the origin is kept.
        new_end = round(end - origin, 3) % day
        moved.append(Caption(new_end - (end - start), new_end, text))
    return moved
