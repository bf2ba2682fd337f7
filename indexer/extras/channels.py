"""Reads the channels that may hold a programme's speech, side by side, on the picture's clock."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import av
import numpy as np
from av.stream import Discard, Disposition
from scipy.signal import resample_poly

from detectors.speech.voices import BLOCK_SECONDS, RATE, Samples
from indexer import probing
from indexer.decoding import VideoFile
from indexer.sound import SAMPLE_RATE, SoundClock, picture_origins, samples_between

NOT_THE_PROGRAMME = (
    Disposition.visual_impaired
    | Disposition.descriptions
    | Disposition.comment
    | Disposition.clean_effects
)
# The language codes under which broadcasters send audio description.
DESCRIPTION_CODES = {"nar", "qad"}
DESCRIPTION_TITLE = re.compile(r"audio.?des[ck]ri|descriptive|described|hörfilm|^AD$", re.I)
CENTRE_OF_SURROUND = 2


@dataclass(frozen=True)
class Channel:
    track: int
    """The stream's index."""
    number: int
    pair: tuple[int, int, str | None]
    """The same for the two halves of a pair."""


class Channels:
    """The likeliest first. `only` picks one, counted from 1 over all sound tracks."""

    def __init__(self, path: Path, only: int | None = None) -> None:
        self._path = path
        with VideoFile(path) as video:
            self._origins, self._may_jump = [video.first_stamp], video.clock.may_jump
            tracks = [each for each in video.container.streams.audio if each.codec_context]
            if only is None:
                self._listed = _likeliest_first(_of_the_programme(tracks, video.track))
            elif only <= len(every := _channels(tracks)):
                self._listed = [every[only - 1]]
            else:
                raise probing.UnreadableError(path, f"it has no sound channel {only}")
        self.partners = [self._partner(channel) for channel in self._listed]

    def _partner(self, one: Channel) -> int | None:
        others = enumerate(self._listed)
        return next((n for n, other in others if other.pair == one.pair and other != one), None)

    def follow_splices(self, end: float, on_time: Callable[[float], None]) -> None:
        """For a stream whose clock jumps. It decodes the picture up to `end`."""
        self._origins = picture_origins(self._path, end, on_time)

    def blocks(self, start: float, end: float, seekable: bool) -> Iterator[Samples]:
        """Consecutive arrays of (channels, samples), at the rate that Whisper hears."""
        indexes = list(dict.fromkeys(channel.track for channel in self._listed))
        with ExitStack() as files:
            tracks = [self._track_blocks(files, index, start, end, seekable) for index in indexes]
            for blocks in zip_longest(*tracks):
                of_track = {i: b for i, b in zip(indexes, blocks, strict=True) if b is not None}
                length = max(block.shape[1] for block in of_track.values())
                sound = np.zeros((len(self._listed), length), np.float32)
                for row, channel in zip(sound, self._listed, strict=True):
                    if (block := of_track.get(channel.track)) is not None:
                        row[: block.shape[1]] = block[channel.number]
                yield sound

    def _track_blocks(
        self, files: ExitStack, index: int, start: float, end: float, seekable: bool
    ) -> Iterator[Samples]:
        # Each track is read by itself, so that none waits in memory for another.
        container = files.enter_context(probing.open_container(self._path))
        track = container.streams[index]
        assert isinstance(track, av.AudioStream)
        clock = SoundClock(self._origins, self._may_jump)
        parts: list[Samples] = []
        due = size = BLOCK_SECONDS * SAMPLE_RATE
        for samples in samples_between(track, clock, start, end, seekable, track.layout):
            if not parts:
                # Only now, because a seek goes by the picture's index.
                for other in container.streams:
                    other.discard = Discard.default if other.index == index else Discard.all
            parts.append(samples)
            due -= samples.shape[1]
            if due <= 0:
                sound = np.hstack(parts)
                parts, due = [sound[:, size:].copy()], due + size
                block = _resampled(sound[:, :size])
                del sound
                yield block
        if due < size:
            yield _resampled(np.hstack(parts))


def _resampled(sound: Samples) -> Samples:
    # Data, such as Dolby E, can decode to anything.
    clean = np.nan_to_num(sound, copy=False).clip(-4, 4, out=sound)
    return np.asarray(resample_poly(clean, RATE, SAMPLE_RATE, axis=1), np.float32)


def _of_the_programme(
    tracks: list[av.AudioStream], picture: av.VideoStream
) -> list[av.AudioStream]:
    if picture.container.format.name == "mpegts":
        # A multiplex lists each programme's sound after its picture.
        pictures = [each.index for each in picture.container.streams.video]

        def owner(track: av.AudioStream) -> int:
            return max((index for index in pictures if index < track.index), default=pictures[0])

        tracks = [track for track in tracks if owner(track) == picture.index] or tracks
    return [track for track in tracks if not _is_aside(track)] or tracks


def _is_aside(track: av.AudioStream) -> bool:
    titles = (track.metadata.get(tag, "") for tag in ("title", "name", "handler_name"))
    return bool(
        track.disposition & NOT_THE_PROGRAMME
        or track.language in DESCRIPTION_CODES
        or any(map(DESCRIPTION_TITLE.search, titles))
    )


def _likeliest_first(tracks: list[av.AudioStream]) -> list[Channel]:
    by_index = {track.index: track for track in tracks}

    def rank(channel: Channel) -> tuple[bool, int, bool]:
        track = by_index[channel.track]
        dialogue = track.layout.name.startswith("5.") and channel.number == CENTRE_OF_SURROUND
        return not track.disposition & Disposition.default, track.index, not dialogue

    return sorted(_channels(tracks), key=rank)


def _channels(tracks: list[av.AudioStream]) -> list[Channel]:
    listed: list[Channel] = []
    for track in tracks:
        for number in range(track.channels):
            # MXF keeps each half of a pair in a track of its own.
            pair = (-1, len(listed) // 2) if track.channels == 1 else (track.index, number // 2)
            listed.append(Channel(track.index, number, (*pair, track.language)))
    return listed
