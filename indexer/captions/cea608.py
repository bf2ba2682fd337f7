"""Collects CEA-608 codes as they go by, and sorts them into their four channels."""

from array import array
from collections.abc import Iterator
from fractions import Fraction

from catalog.records import Caption
from catalog.timecode import Timecode
from indexer.captions.cues import said_once

SCC_CLOCK = Timecode(Fraction(30000, 1001))
WITHOUT_PARITY = 0x7F7F
SECOND_CHANNEL = 0x0800
VALID = 0b100


class Cea608:
    def __init__(self) -> None:
        self._times = (array("d"), array("d"))
        self._codes = (array("H"), array("H"))

    def add(self, time: float, triplets: bytes) -> None:
        """Takes the cc_data of ATSC A/53: a byte that names the field, then a pair of codes."""
        for offset in range(0, len(triplets) - 2, 3):
            field = (triplets[offset] & 0b111) - VALID
            code = (triplets[offset + 1] << 8 | triplets[offset + 2]) & WITHOUT_PARITY
            if code and field in (0, 1):
                self._times[field].append(time)
                self._codes[field].append(code)

    def captions(self) -> Iterator[Caption]:
        for field in (0, 1):
            for lines in self._channels(field):
                if lines:
                    # Imported here, so that a file without captions does not pay for it.
                    from indexer.captions.broadcast_formats import decode_cea608

                    yield from said_once(decode_cea608(lines))

    def _channels(self, field: int) -> tuple[list[str], list[str]]:
        """Each channel of a field as SCC lines for the first, which is all that ttconv decodes."""
        channels: tuple[list[str], list[str]] = ([], [])
        lines = None
        for time, code in zip(self._times[field], self._codes[field], strict=True):
            if code < 0x1000:
                # Extended data, such as the programme's name, runs until the next control code.
                lines = None
            elif code < 0x2000:
                lines = channels[bool(code & SECOND_CHANNEL)]
                code &= ~SECOND_CHANNEL
                # The second field's general commands start with 0x15 in place of 0x14.
                code -= 0x100 if 0x1520 <= code <= 0x152F else 0
                lines.append(f"{SCC_CLOCK.at(time)}\t{code:04x}")
            elif lines is not None:
                lines[-1] += f" {code:04x}"
        return channels
