"""Finds the voice among a broadcast file's channels, a minute at a time.

The choice is made anew each minute, because a compilation tape changes its layout from item to
item. Channels are never mixed, so a pair in anti-phase cannot cancel.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from faster_whisper.vad import VadOptions, get_speech_timestamps
from numpy.typing import NDArray

RATE = 16000
BLOCK_SECONDS = 60
LONGEST_SECONDS = 28
"""With its padding, an utterance fits Whisper's window."""
PADDING = 0.2
"""Seconds of the pause either side that an utterance includes."""
SILENT_PEAK = 1e-3
SAME_SOUND = 0.98
"""Channels that correlate more than this, either way, are examined once."""
NEARLY_AS_MUCH = 0.7
"""The first channel with this share of the wordiest one's speech is taken for the programme.
Music and effects have less, and a mix with audio description has only a little more."""
SHORTEST_SOUND_BITE = 2 * RATE

Samples = NDArray[np.float32]
Range = tuple[int, int]

_OPTIONS = VadOptions(
    min_speech_duration_ms=250,
    max_speech_duration_s=LONGEST_SECONDS,
    min_silence_duration_ms=400,
    speech_pad_ms=round(1000 * PADDING),
)


class Utterance(NamedTuple):
    start: float
    samples: Samples


def utterances(blocks: Iterable[Samples], partners: Sequence[int | None]) -> Iterator[Utterance]:
    """From consecutive blocks of (channels, samples), with the likeliest channels first.

    `partners` gives the other half of each channel's pair.
    """
    held = np.zeros((len(partners), 0), np.float32)
    passed = 0
    unfinished: list[Utterance] = []
    for block in blocks:
        held = np.hstack([held, block])
        found = _speech(held, partners)
        # What reaches into the last second may go on in the next block.
        cut = max(0, held.shape[1] - RATE)
        cut = min([cut, *(first for first, end, _ in found if end > cut)])
        unfinished = []
        for first, end, channel in found:
            utterance = Utterance((passed + first) / RATE, held[channel, first:end].copy())
            if first < cut:
                yield utterance
            else:
                unfinished.append(utterance)
        held, passed = held[:, cut:], passed + cut
    yield from unfinished


def _speech(sound: Samples, partners: Sequence[int | None]) -> list[tuple[int, int, int]]:
    """The first sample, the end and the channel of each utterance, in order."""
    spoken: dict[int, list[Range]] = {}
    for channel, samples in enumerate(sound):
        peak = np.abs(samples).max()
        if peak > SILENT_PEAK and not any(_same(samples, sound[other]) for other in spoken):
            # The voice detector misses speech that was recorded low.
            found = get_speech_timestamps(samples / peak, _OPTIONS)
            spoken[channel] = [(each["start"], each["end"]) for each in found]
    amounts = {channel: sum(b - a for a, b in ranges) for channel, ranges in spoken.items()}
    if not any(amounts.values()):
        return []
    main = next(c for c in amounts if amounts[c] >= NEARLY_AS_MUCH * max(amounts.values()))
    chosen = [(first, end, main) for first, end in spoken[main]]
    # Split-track tapes have the reporter on one channel and the interviews on the other.
    if (partner := partners[main]) is not None:
        bites = _outside(spoken.get(partner, []), spoken[main])
        chosen += [(a, b, partner) for a, b in bites if b - a >= SHORTEST_SOUND_BITE]
    return sorted(chosen)


def _same(one: Samples, other: Samples) -> bool:
    return bool(abs(one @ other) > SAME_SOUND * np.linalg.norm(one) * np.linalg.norm(other))


def _outside(ranges: list[Range], taken: list[Range]) -> Iterator[Range]:
    for first, end in ranges:
        for taken_first, taken_end in taken:
            if taken_first < end and first < taken_end:
                yield first, taken_first
                first = taken_end
        yield first, end
