"""What the formats that address frames by timecode alone, EDL and ALE, cannot hold."""

from collections import Counter
from fractions import Fraction

from catalog.exports.events import Export, RefusedError, Way
from catalog.exports.options import rate_name

SMPTE_RATES = {Fraction(rate) for rate in (24, 25, 30, 48, 50, 60)} | {
    Fraction(rate * 1000, 1001) for rate in (24, 30, 48, 60)
}
OTIO = Way("Use OpenTimelineIO", "format", "otio")
XML = Way("Use Final Cut 7 XML", "format", "xml")


def check_timecodes(export: Export, kind: str) -> None:
    """`kind` starts a sentence: "An EDL"."""
    rates = Counter(event.rate for event in export.events)
    if len(rates) > 1:
        counted = [(rate_name(rate), rate, count) for rate, count in rates.most_common()]
        listed = ", ".join(f"{count:,} at {name} fps" for name, _, count in counted)
        ways = [
            Way(f"Only the {count:,} at {name} fps", "fps", name)
            for name, rate, count in counted
            if rate in SMPTE_RATES
        ]
        reason = f"{kind} has one frame rate, and these clips differ: {listed}"
        raise RefusedError(reason, [*ways, XML])
    for event in export.events:
        if event.rate not in SMPTE_RATES:
            reason = f"{event.name} runs at {rate_name(event.rate)} fps"
            raise RefusedError(f"{kind} needs a broadcast frame rate, and {reason}", [OTIO])
        # Readers take an out point that is lower than the in point for a negative length.
        if event.timecode_out <= event.timecode_in:
            raise RefusedError(
                f"{kind} cannot hold {event.name}, whose timecode reaches midnight. "
                "Trim it to one side of midnight, or use a format that counts frames",
                [XML, OTIO],
            )
