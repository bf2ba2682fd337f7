"""Decodes a video once, in order, as far as it will go."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Self

import av
import numpy as np
from av.format import Flags
from av.stream import Discard

from catalog.records import Source
from detectors.frames import HEIGHT, WIDTH, Pixels, Times
from indexer import probing
from indexer.captions.embedded import EmbeddedCaptions
from indexer.clock import Clock, CodingOrder, without_stray_stamps
from indexer.coded_checks import damage_check
from indexer.coded_timecode import CodedTimecode
from indexer.source_file import SourceFile, UnreadableError
from indexer.timecode_breaks import TimecodeBreaks, first_label
from indexer.truncation import FileBytes
from indexer.viewing import BLANKING_LINES, View

# Up to standard definition, one thread decodes as fast as the detectors work.
QUICK_PIXELS = 1024 * 576
MOST_DEMUXER_ERRORS = 1000


class DamageInHasteError(Exception):
    """Decode again plainly: threads conceal damage by chance, and rough decoding not at all."""


@dataclass(frozen=True, slots=True)
class Frame:
    time: float
    coded: av.VideoFrame


class VideoFile:
    """An open video. Raises UnreadableError if it gives no picture, and ReadError at any time.

    `end`, `damage`, `cut_off`, `timecode_breaks`, `captions` (if asked for) and `progress` (the
    share of the file's bytes) describe what `frames()` has decoded so far.

    If `repeatable`, it gives what one thread would, or else raises DamageInHasteError.
    If `rough`, its pictures are only good for small frames, `source` may understate their size,
    and damage may raise that error too.
    """

    def __init__(
        self,
        path: Path,
        threads: int = 1,
        with_captions: bool = False,
        repeatable: bool = False,
        rough: bool = False,
    ) -> None:
        self.path = path
        self.notes: list[str] = []
        self.end = 0.0
        self.progress = 0.0
        self.cut_off = False
        self._damaged: list[float] = []
        self._last_packet = range(0)
        self._sought = self._must_be_whole = False
        with ExitStack() as files:
            source = files.enter_context(SourceFile(path))
            self.container = files.enter_context(probing.container_of(source))
            self._size = source.size
            self._bytes = FileBytes(source, self.container)
            self.captions = EmbeddedCaptions(self.container) if with_captions else None
            self._start(threads, repeatable, rough)
            self._files = files.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._files.close()

    def _start(self, threads: int, repeatable: bool, rough: bool) -> None:
        self.track = self._choose_track()
        self._demuxed = [self.track, *(self.captions.tracks if self.captions else [])]
        for other in self.container.streams:
            if other not in self._demuxed:
                other.discard = Discard.all
        if repeatable and (
            self.track.width * self.track.height <= QUICK_PIXELS or self._bytes.lacks_its_end()
        ):
            threads = 1
        decoder = self.track.codec_context
        decoder.thread_count, decoder.thread_type = threads, "AUTO"
        shortcuts = _shortcuts(self.track) if rough else {}
        decoder.options = {"max_pixels": str(probing.MAX_PIXELS), **shortcuts}
        self._shows_damage = damage_check(decoder.codec.canonical_name)
        self._coded_timecode = CodedTimecode(self.track)
        self._coded = self._decode()
        first = next(self._coded, None)
        if shortcuts and self._damaged:
            raise DamageInHasteError
        if first is None:
            cut_off = self._bytes.is_cut_off(0, self._last_packet)
            cause = "cut off before its first picture" if cut_off else "no picture could be decoded"
            raise UnreadableError(self.path, cause)
        # A recording that starts between key frames is whole, though its first packets are lost.
        self._damaged.clear()
        self._must_be_whole = bool(shortcuts) or (repeatable and threads != 1)
        self._coded = without_stray_stamps(chain([first], self._coded))
        # The first stamp, too, is checked before it is used.
        self._coded = chain([next(self._coded)], self._coded)
        may_jump = Flags.ts_discont in Flags(self.container.format.flags)
        self.first_stamp = first.time or 0.0
        self.clock = Clock(self.first_stamp, may_jump)
        self.view = View(first, self.track.sample_aspect_ratio)
        rate = probing.frame_rate(self.track)
        coded_label = first_label(rate, self._coded_timecode.of_first(first))
        timecode, reel = probing.timecode_and_reel(self.container, self.track, coded_label)
        self.timecode_breaks = TimecodeBreaks(rate, timecode)
        self.source = Source(
            codec=self.track.codec_context.codec.canonical_name,
            track=self.track.index,
            width=self.view.width,
            height=self.view.height,
            rate=rate,
            timecode=timecode,
            reel=reel,
            sound_channels=probing.sound_channels(self.container),
            tags=dict(self.container.metadata),
        )

    def _choose_track(self) -> av.VideoStream:
        if probing.is_still_picture(self.container):
            raise UnreadableError(self.path, "a still picture, not a video")
        tracks = probing.picture_tracks(self.container)
        if not tracks:
            undecodable = any(track.codec_context is None for track in self.container.streams.video)
            cause = "its picture is in an unknown codec" if undecodable else "it has no picture"
            raise UnreadableError(self.path, cause)
        track = tracks[0]
        size = f"{track.width}x{track.height}"
        if track.width * track.height > probing.MAX_PIXELS:
            raise UnreadableError(self.path, f"its picture of {size} is over the 8192x8192 limit")
        if (count := len(self.container.streams.video)) > 1:
            self.notes.append(f"analysed track {track.index} ({size}) of {count} picture tracks")
        return track

    def _decode(self) -> Iterator[av.VideoFrame]:
        order = CodingOrder(self.track)
        for packet in chain(self._packets(), [None]):
            order.add(None if packet is None else packet.dts)
            try:
                frames = self.track.codec_context.decode(packet)
            except MemoryError:
                raise
            except av.FFmpegError:
                self._note_damage()
                continue
            for frame in frames:
                frame.time_base = self.track.time_base
                order.restamp(frame)
                if frame.is_corrupt:
                    self._note_damage()
                yield frame

    def _note_damage(self) -> None:
        if self._must_be_whole:
            raise DamageInHasteError
        # Only the first and the last are reported.
        self._damaged = [*self._damaged[:1], self.end]

    def _packets(self) -> Iterator["av.Packet[Any]"]:
        for packet in self._demux():
            if self.captions and packet.stream is not self.track:
                self.captions.add_packet(packet)
                continue
            if packet.is_corrupt or (packet.size and self._shows_damage(memoryview(packet))):
                self._note_damage()
            if packet.size:
                self.progress = max(self.progress, (packet.pos or 0) / self._size)
                self._last_packet = range(packet.pos or 0, (packet.pos or 0) + packet.size)
                self._coded_timecode.mark(packet)
                yield packet

    def _demux(self) -> Iterator["av.Packet[Any]"]:
        """After a packet that it cannot read, a demuxer may well read the next."""
        for _ in range(MOST_DEMUXER_ERRORS):
            try:
                yield from self.container.demux(self._demuxed)
            except av.FFmpegError:
                # Even its lack of memory, which means a packet of an absurd stated size.
                self._note_damage()
                continue
            except IndexError:
                # After the last packet, PyAV can trip over a track that a stream added late.
                pass
            return

    def frames(self) -> Iterator[Frame]:
        nominal = float(1 / self.source.rate)
        tick = float(self.track.time_base or 0)
        for coded in self._coded:
            stated = (coded.duration or 0) * tick
            # Containers round durations to their clock's tick.
            duration = stated if stated and abs(stated - nominal) > tick else nominal
            time = self.clock.time_of(coded.time, duration)
            if time > self.end + duration / 2:
                self._look_for_a_break(self._last_packet.stop)
            self.end = time + duration
            if reading := self._coded_timecode.of(coded):
                self.timecode_breaks.add(time, reading)
            if self.captions:
                self.captions.add_frame(time, coded)
            yield Frame(time, coded)
        self.cut_off = self._bytes.is_cut_off(self.end, self._last_packet)
        if not self.container.duration or self._bytes.states_more_than(self.end + 2 * nominal):
            self._look_for_a_break(self._size)

    def _look_for_a_break(self, position: int) -> None:
        """Pictures are missing here. Only the file's bytes tell if they were ever there."""
        if not self._sought and self._bytes.is_broken_before(position):
            self._note_damage()

    def seek(self, time: float) -> bool:
        """Makes `frames()` start at a key frame near `time`, if the container can seek."""
        assert self.track.time_base is not None
        stamp = round((time + self.clock.origin) / self.track.time_base)
        try:
            self.container.seek(stamp, stream=self.track)
        except av.FFmpegError:
            return False
        self._coded = without_stray_stamps(self._decode())
        self._sought = True
        return True

    def small(self, frame: Frame) -> Pixels:
        return self.view.render(frame.coded, WIDTH, HEIGHT)

    @property
    def damage(self) -> str | None:
        if self.cut_off:
            return f"cut off after {self.end:.1f} s; read up to there"
        if not self._damaged:
            return None
        first, last = f"{self._damaged[0]:.1f}", f"{self._damaged[-1]:.1f}"
        where = f"at {first} s" if first == last else f"between {first} s and {last} s"
        return f"damaged {where}; read as far as it decodes"


def _shortcuts(track: av.VideoStream) -> dict[str, str]:
    """Their errors build up between key frames, but stay far below what marks a transition."""
    codec, size = track.codec_context.codec.canonical_name, (track.width, track.height)
    quarter_is_enough = track.width >= 4 * WIDTH and track.height >= 4 * HEIGHT
    # Blanking lines are known by the picture's size, so that must stay.
    if codec == "mpeg2video" and quarter_is_enough and size not in BLANKING_LINES:
        # At this size the decoder marks no frame as corrupt, so it has to fail instead.
        return {"lowres": "2", "err_detect": "explode"}
    if codec == "h264" and track.width * track.height > QUICK_PIXELS:
        return {"skip_loop_filter": "all"}
    return {}


def read_small_frames(path: Path) -> tuple[Pixels, Times]:
    """A short clip's frames and their times, all in memory."""
    with VideoFile(path) as video:
        small, times = zip(
            *((video.small(each), each.time) for each in video.frames()), strict=True
        )
    return np.stack(small), np.array(times)
