"""Reads a sound track on the picture's clock, as an unbroken run of samples."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import takewhile
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from indexer.clock import Clock, without_stray_stamps
from indexer.decoding import VideoFile

SAMPLE_RATE = 48000
SEEK_LEAD = 2.0
# Containers round their timestamps, so sound this near its place is left where it is.
TOLERATED_SAMPLES = SAMPLE_RATE // 50
# One stamp in a broadcast stream times several frames of sound, and all must be outvoted.
WITNESSES = 31

Samples = NDArray[np.float32]
Layout = str | av.AudioLayout


def sound_between(
    track: av.AudioStream, clock: Clock, start: float, end: float, seekable: bool
) -> Iterator[av.AudioFrame]:
    """Stereo frames for an encoder, whose time 0 is `start`."""
    written = 0
    for samples in samples_between(track, clock, start, end, seekable, "stereo"):
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples), "fltp", "stereo")
        frame.sample_rate, frame.time_base = SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
        frame.pts = written
        written += frame.samples
        yield frame


def samples_between(
    track: av.AudioStream, clock: Clock, start: float, end: float, seekable: bool, layout: Layout
) -> Iterator[Samples]:
    """Arrays of (channels, samples). Silence stands in for sound that is lost or broken.

    `clock` is an unused one with the picture's origin. The sound may stop before `end`.
    """
    assert isinstance(track.container, InputContainer)
    if seekable and start > SEEK_LEAD:
        with suppress(av.FFmpegError):
            track.container.seek(round((clock.origin + start - SEEK_LEAD) * av.time_base))
    written = 0
    for time, samples in _decoded(track.container, track, clock, layout):
        if time >= end:
            return
        late = round((time - start) * SAMPLE_RATE) - written
        if written and abs(late) <= TOLERATED_SAMPLES:
            late = 0
        for first in range(0, late, SAMPLE_RATE):
            silence = np.zeros((len(samples), min(SAMPLE_RATE, late - first)), np.float32)
            yield silence
            written += silence.shape[1]
        kept = samples[:, max(0, -late) :]
        kept = kept[:, : round(np.clip((end - start) * SAMPLE_RATE - written, 0, kept.shape[1]))]
        if kept.size:
            yield kept
            written += kept.shape[1]


def _decoded(
    container: InputContainer, track: av.AudioStream, clock: Clock, layout: Layout
) -> Iterator[tuple[float, Samples]]:
    # A resampler takes one kind of sound, and a broadcast changes between stereo and 5.1.
    resamplers: dict[tuple[str, str, int], av.AudioResampler] = {}
    for sound in without_stray_stamps(_frames(container, track), WITNESSES):
        time = clock.time_of(sound.time, sound.samples / sound.sample_rate)
        kind = (sound.format.name, sound.layout.name, sound.sample_rate)
        with suppress(av.FFmpegError):
            if kind not in resamplers:
                # Packed, because PyAV misreads planar sound of eight channels or more.
                resamplers[kind] = av.AudioResampler("flt", layout, SAMPLE_RATE)
            if parts := resamplers[kind].resample(sound):
                rows = [part.to_ndarray().reshape(part.samples, -1) for part in parts]
                yield time, np.vstack(rows, dtype=np.float32).T


def _frames(container: InputContainer, track: av.AudioStream) -> Iterator[av.AudioFrame]:
    # PyAV raises IndexError at the end of a transport stream that has gained a track.
    with suppress(av.FFmpegError, IndexError):
        for packet in container.demux(track):
            with suppress(av.FFmpegError):
                yield from packet.decode()


def picture_origins(
    path: Path, end: float, on_time: Callable[[float], None] = lambda time: None
) -> list[float]:
    """The stream's clock at time 0: at first, and after each jump up to `end`."""
    with VideoFile(path, threads=0) as video:
        origins = [video.clock.origin]
        for frame in takewhile(lambda frame: frame.time < end, video.frames()):
            on_time(frame.time)
            if video.clock.origin != origins[-1]:
                origins.append(video.clock.origin)
        return origins


class SoundClock(Clock):
    """Jumps with the picture. At a splice, sound and picture break off at different moments."""

    def __init__(self, origins: list[float], may_jump: bool) -> None:
        super().__init__(origins[0], may_jump)
        self._later = iter(origins[1:])
        self._pictures_origin = origins[0]

    def time_of(self, stamp: float | None, duration: float) -> float:
        before = self.origin
        time = super().time_of(stamp, duration)
        if self.origin != before:
            self._pictures_origin = next(self._later, self.origin)
        return time + self.origin - self._pictures_origin
