"""Cuts part of any video into an MP4 that every browser plays."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
from av.container import InputContainer, OutputContainer

from indexer import probing
from indexer.decoding import Frame, VideoFile
from indexer.probing import UnreadableError

LONGEST_SIDE = 768
TICK = Fraction(1, 90000)
SAMPLE_RATE = 48000
# Stored times are floats, so a frame's time may differ from them in the last digit.
SLACK = 1e-3
# Some containers seek to the key frame after the one that was asked for.
SEEK_LEADS = (0.0, 2.0, 20.0)
# A seek in a broadcast stream lands inside a packet, and the next few timestamps may be wrong.
SETTLING_SECONDS = 0.5


def cut_preview(path: Path, start: float, end: float, target: Path, seekable: bool) -> None:
    """Writes H.264 and AAC whose time 0 is `start`. Raises UnreadableError."""
    for lead in (*(SEEK_LEADS if seekable else ()), None):
        with VideoFile(path, threads=0) as video:
            from_the_top = lead is None or lead >= start
            frames = video.frames() if from_the_top else _frames_from(video, start, lead or 0)
            if frames is not None:
                _write(video, _between(frames, start, end), start, end, target)
                return


def _frames_from(video: VideoFile, start: float, lead: float) -> Iterator[Frame] | None:
    """The frames after a seek, if it lands early enough."""
    if not video.seek(start - lead):
        return None
    frames = video.frames()
    first = next(frames, None)
    latest = start + SLACK - SETTLING_SECONDS * video.clock.may_jump
    return chain([first], frames) if first is not None and first.time <= latest else None


def _between(frames: Iterator[Frame], start: float, end: float) -> Iterator[Frame]:
    """The frames on screen from `start` to `end`, the first of which may begin earlier."""
    showing = None
    for frame in frames:
        if frame.time >= end - SLACK:
            break
        if showing is not None and frame.time > start + SLACK:
            yield showing
        showing = frame
    if showing is not None:
        yield showing


def _write(
    video: VideoFile, frames: Iterator[Frame], start: float, end: float, target: Path
) -> None:
    first = next(frames, None)
    if first is None or video.end <= start:
        raise UnreadableError(video.path, f"it has no picture at {start:.1f} s")
    width, height = video.view.fitted(LONGEST_SIDE)
    with av.open(str(target), "w", "mp4", container_options={"movflags": "faststart"}) as output:
        options = {"preset": "ultrafast", "crf": "23", "g": "25"}
        picture = output.add_stream("libx264", rate=video.source.rate, options=options)
        picture.width, picture.height, picture.pix_fmt = width, height, "yuv420p"
        picture.codec_context.time_base = TICK
        # The matrix that the encoder converts RGB with; untagged, browsers guess by size.
        picture.codec_context.colorspace = 6
        sound = _encoded_sound(video, video.clock.origin + start, end - start, output)
        for frame in chain([first], frames):
            shown = av.VideoFrame.from_ndarray(video.view.render(frame.coded, width, height))
            shown.pts, shown.time_base = max(0, round((frame.time - start) / TICK)), TICK
            output.mux(picture.encode(shown))
        output.mux(picture.encode(None))
        output.mux(sound)


def _encoded_sound(
    video: VideoFile, stamp: float, seconds: float, output: OutputContainer
) -> list["av.Packet[av.AudioStream]"]:
    """The first sound track from `stamp` on the file's clock. Broken sound is left out."""
    with probing.open_container(video.path) as container:
        tracks = [track for track in container.streams.audio if track.codec_context is not None]
        # After a jump of the clock, one stamp may stand for two moments.
        if not tracks or video.clock.breaks:
            return []
        aac = output.add_stream("aac", rate=SAMPLE_RATE, layout="stereo")
        resampler = av.AudioResampler("fltp", "stereo", SAMPLE_RATE)
        packets = []
        written, wanted = 0, round(seconds * SAMPLE_RATE)
        for decoded in _sound_from(container, tracks[0], stamp):
            if (decoded.time or 0) >= stamp + seconds:
                break
            # The resampler refuses sound whose layout has changed mid-stream.
            with suppress(ValueError):
                for part in resampler.resample(decoded):
                    first = round(((part.time or 0) - stamp) * SAMPLE_RATE)
                    samples = part.to_ndarray()[:, max(0, -first) : max(0, wanted - first)]
                    if samples.size:
                        kept = av.AudioFrame.from_ndarray(samples.copy(), "fltp", "stereo")
                        kept.sample_rate, kept.time_base = SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
                        kept.pts = max(first, written)
                        written = kept.pts + kept.samples
                        packets += aac.encode(kept)
        return packets + aac.encode(None)


def _sound_from(
    container: InputContainer, track: av.AudioStream, stamp: float
) -> Iterator[av.AudioFrame]:
    if stamp > SEEK_LEADS[1]:
        with suppress(av.FFmpegError):
            container.seek(round((stamp - SEEK_LEADS[1]) * av.time_base))
    with suppress(av.FFmpegError):
        for packet in container.demux(track):
            with suppress(av.FFmpegError):
                yield from packet.decode()
