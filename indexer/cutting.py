"""Cuts an event out of its source as ProRes 422 with PCM sound, timecode and reel."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer
from av.filter import Graph

from catalog.exports.events import Event, Export, RefusedError
from catalog.names import as_text
from indexer import probing
from indexer.decoding import Frame, VideoFile
from indexer.probing import UnreadableError
from indexer.seeking import SLACK, frames_between
from indexer.sound import SAMPLE_RATE, Samples, SoundClock, picture_origins, samples_between
from indexer.viewing import BLANKING_LINES

# FFmpeg's numbers for colour matrices and field orders.
RGB, BT709, UNSTATED, BT601 = 0, 1, 2, 6
FIELD_ORDERS = {2: "tff", 3: "bff", 4: "tff", 5: "bff"}
TALLEST_SD = 608
PIXEL_FORMAT = "yuv422p10le"


def cut_event(export: Export, event: Event, target: Path) -> None:
    """Raises RefusedError for a source that cannot be read, and OSError for a full disk."""
    try:
        _cut(export, event, target)
    except UnreadableError as error:
        raise RefusedError(f"The source of {event.name} cannot be cut: {error.cause}") from error
    except av.FFmpegError as error:
        if isinstance(error, OSError):
            raise
        raise RefusedError(f"The source of {event.name} cannot be cut: {error.strerror}") from error


def _cut(export: Export, event: Event, target: Path) -> None:
    path, seekable = event.video.path, not event.video.clock_breaks
    with ExitStack() as files:
        video, frames = files.enter_context(frames_between(path, event.start, event.end, seekable))
        output = files.enter_context(av.open(str(target), "w", "mov"))
        about = event.about
        tags = {"title": about.title, "comment": "\n".join(about.notes)}
        tags["copyright"] = f"Rights: {about.rights_in_words}"
        output.metadata.update({name: as_text(text) for name, text in tags.items() if text})
        first = next(frames)
        picture = _Picture(output, video, first.coded, event.rate)
        picture.track.metadata.update(timecode=event.timecode_in, reel_name=export.reel(event))
        sounds = list(_sounds(files, output, video, event, export.options.sound))
        for number, frame in enumerate(_at_a_steady_rate(chain([first], frames), event)):
            picture.write(frame.coded, number)
            for sound in sounds:
                sound.write_until(round((number + 1) * SAMPLE_RATE / event.rate))
        if video.end < event.end - 1 / event.rate:
            raise UnreadableError(path, f"its picture stops at {video.end:.1f} s")
        for track in output.streams:
            if isinstance(track, av.VideoStream | av.AudioStream):
                output.mux(track.encode(None))


def _at_a_steady_rate(frames: Iterator[Frame], event: Event) -> Iterator[Frame]:
    """For each frame of the clip, the one on screen in its middle. The ends are the range's own."""
    showing, coming = next(frames), next(frames, None)
    for number in range(event.frames):
        middle = event.start + (number + 0.5) / event.rate
        moment = event.start + SLACK if number == 0 else middle
        while coming is not None and (coming.time <= moment or 0 < number == event.frames - 1):
            showing, coming = coming, next(frames, None)
        yield showing


def _filters(like: av.VideoFrame, steps: Sequence[tuple[str, str]]) -> Graph:
    graph = Graph()
    source = graph.add_buffer(
        width=like.width, height=like.height, format=like.format, time_base=like.time_base
    )
    graph.link_nodes(source, *(graph.add(*step) for step in steps), graph.add("buffersink"))
    graph.configure()
    return graph


def _first_field(frame: av.VideoFrame, stated: int) -> str | None:
    """tff or bff, as the track states it. DV says so only in its frames, which a filter reads."""
    if stated in FIELD_ORDERS or not frame.interlaced_frame:
        return FIELD_ORDERS.get(stated)
    only_top_first = _filters(frame, [("select", "eq(interlace_type,TOPFIRST)")])
    only_top_first.vpush(frame)
    try:
        only_top_first.vpull()
    except av.BlockingIOError:
        return "bff"
    return "tff"


class _Picture:
    """Keeps the source's size, pixel shape, rotation, fields and colours; drops blanking lines."""

    def __init__(
        self, output: OutputContainer, video: VideoFile, first: av.VideoFrame, rate: Fraction
    ) -> None:
        self._output, self._tick = output, 1 / rate
        track = output.add_stream("prores_aw", rate=rate, options={"profile": "2"})
        assert isinstance(track, av.VideoStream)
        self.track = track
        blanking = BLANKING_LINES.get((first.width, first.height), 0)
        # 4:2:2 needs an even width.
        width, height = first.width + first.width % 2, first.height - blanking
        fields = _first_field(first, video.track.codec_context.field_order)
        matrix = first.colorspace
        if matrix in (RGB, UNSTATED):
            matrix = BT709 if first.height > TALLEST_SD else BT601
        coder = self.track.codec_context
        coder.width, coder.height, coder.pix_fmt = width, height, PIXEL_FORMAT
        coder.time_base, coder.thread_type, coder.thread_count = self._tick, "AUTO", 0
        coder.colorspace = matrix
        coder.color_primaries, coder.color_trc = first.color_primaries, first.color_trc
        shape = video.track.sample_aspect_ratio
        coder.sample_aspect_ratio = (
            Fraction(video.view.width, width) if blanking else shape or Fraction(1)
        )
        if fields:
            coder.options |= {"flags": "+ildct", "field_order": "tb" if fields == "tff" else "bt"}
        if first.rotation:
            self.track.set_display_rotation(first.rotation)
        # Telling the scaler that its input has this matrix already keeps it from converting.
        tagged = "" if first.format.is_rgb else f":colorspace={matrix}"
        self._steps = [
            ("setparams", f"field_mode={fields or 'prog'}{tagged}"),
            ("scale", f"{width}:{first.height}:interl=-1:out_range=tv:out_color_matrix={matrix}"),
            ("format", PIXEL_FORMAT),
            ("crop", f"{width}:{height}:0:{blanking}"),
        ]
        self._kind: tuple[object, ...] = ()

    def write(self, coded: av.VideoFrame, number: int) -> None:
        # A broadcast may change its size mid-stream, and a filter takes one kind of picture.
        if (kind := (coded.width, coded.height, coded.format.name)) != self._kind:
            self._kind, self._graph = kind, _filters(coded, self._steps)
        self._graph.vpush(coded)
        frame = self._graph.vpull()
        frame.pts, frame.time_base, frame.duration = number, self._tick, 1
        self._output.mux(self.track.encode(frame))


class _Sound:
    """Channels of one source track: two become a stereo track, and any other number mono ones."""

    def __init__(
        self, output: OutputContainer, samples: Iterator[Samples], channels: list[int]
    ) -> None:
        self._output, self._samples, self._channels = output, samples, channels
        self._layout, count = ("stereo", 1) if len(channels) == 2 else ("mono", len(channels))
        self._tracks = [
            output.add_stream("pcm_s24le", rate=SAMPLE_RATE, layout=self._layout)
            for _ in range(count)
        ]
        self._held = np.zeros((len(channels), 0), np.float32)
        self._written = 0

    def write_until(self, end: int) -> None:
        """Silence makes up for sound that stops before the picture."""
        wanted = end - self._written
        while self._held.shape[1] < wanted:
            more = next(self._samples, None)
            silence = np.zeros((len(self._channels), wanted), np.float32)
            self._held = np.hstack([self._held, silence if more is None else more[self._channels]])
        due, self._held = self._held[:, :wanted], self._held[:, wanted:]
        for track, samples in zip(self._tracks, np.split(due, len(self._tracks)), strict=True):
            frame = av.AudioFrame.from_ndarray(samples.copy(), "fltp", self._layout)
            frame.sample_rate, frame.time_base = SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
            frame.pts = self._written
            self._output.mux(track.encode(frame))
        self._written = end


def _sounds(
    files: ExitStack,
    output: OutputContainer,
    video: VideoFile,
    event: Event,
    chosen: Sequence[int] | None,
) -> Iterator[_Sound]:
    """The chosen channels, or all, counted from 1 through the file's tracks."""
    origins = (
        picture_origins(event.video.path, event.end)
        if event.video.clock_breaks
        else [video.clock.origin]
    )
    before = 0
    for listed in video.container.streams.audio:
        count = listed.channels if listed.codec_context is not None else 0
        channels = [each for each in range(count) if chosen is None or before + each + 1 in chosen]
        before += count
        if channels:
            # Each track is read by itself, so that none waits in memory for another.
            container = files.enter_context(probing.open_container(video.path))
            track = container.streams[listed.index]
            assert isinstance(track, av.AudioStream)
            clock = SoundClock(origins, video.clock.may_jump)
            end = event.start + float(event.frames / event.rate)
            samples = samples_between(
                track, clock, event.start, end, not event.video.clock_breaks, track.layout
            )
            yield _Sound(output, samples, channels)
