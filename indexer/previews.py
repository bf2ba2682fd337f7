"""Turns any video, or part of it, into an MP4 that every browser plays, frame for frame."""

import math
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

import av

from catalog.fixity import digest
from catalog.whole_files import whole_or_absent
from indexer import probing
from indexer.decoding import VideoFile
from indexer.seeking import frames_between
from indexer.sound import SAMPLE_RATE, sound_between

LONGEST_SIDE = 768
TICK = Fraction(1, 90000)
# Frequent key frames and no reordering keep frame steps and reverse play quick.
PREVIEW = {"preset": "ultrafast", "crf": "23", "g": "25"}
PROXY = {"preset": "veryfast", "crf": "26", "g": "25", "bf": "0"}
FRAMES_A_REPORT = 25

Progress = Callable[[float], None]


def cut_preview(path: Path, start: float, end: float, target: Path, seekable: bool) -> None:
    """Writes H.264 and AAC whose time 0 is `start`. Raises UnreadableError."""
    _encode(path, start, end, target, seekable, PREVIEW, 0, lambda share: None)


def write_proxy(
    path: Path,
    target: Path,
    on_progress: Progress = lambda share: None,
    check: Callable[[], None] = lambda: None,
) -> None:
    """The whole video as one preview, on one thread. Raises UnreadableError and OSError.

    It is kept only if `check`, which runs last, raises nothing.
    """
    target.parent.mkdir(exist_ok=True)
    with whole_or_absent(target) as unfinished:
        _encode(path, 0, math.inf, unfinished, False, PROXY, 1, on_progress)
        check()


def proxy_path(archive_folder: Path, content: str) -> Path:
    """Named after the video's content, so that a changed file never shows old pictures."""
    return archive_folder / "proxies" / f"{content}.mp4"


def preview_name(content: str, start: float, end: float) -> str:
    return f"{content}-{digest(repr((start, end)).encode())}.mp4"


def _encode(
    path: Path,
    start: float,
    end: float,
    target: Path,
    seekable: bool,
    options: dict[str, str],
    threads: int,
    on_progress: Progress,
) -> None:
    with VideoFile(path) as unplayed:
        clock = unplayed.clock
    with (
        frames_between(path, start, end, seekable, threads) as (video, frames),
        probing.open_container(path) as sound_source,
        av.open(str(target), "w", "mp4", container_options={"movflags": "faststart"}) as output,
    ):
        width, height = video.view.fitted(LONGEST_SIDE)
        picture = output.add_stream("libx264", rate=video.source.rate, options=options)
        picture.width, picture.height, picture.pix_fmt = width, height, "yuv420p"
        picture.codec_context.time_base = TICK
        picture.codec_context.thread_count = threads
        # The matrix that the encoder converts RGB with; untagged, browsers guess by size.
        picture.codec_context.colorspace = 6

        tracks = [track for track in sound_source.streams.audio if track.codec_context is not None]
        aac = output.add_stream("aac", rate=SAMPLE_RATE, layout="stereo") if tracks else None
        sound = sound_between(tracks[0], clock, start, end, seekable) if tracks else iter(())
        heard = 0.0

        def add_sound(until: float) -> None:
            nonlocal heard
            while aac and heard < until and (part := next(sound, None)):
                heard += part.samples / SAMPLE_RATE
                output.mux(aac.encode(part))

        packets: list[av.Packet[av.VideoStream]] = []
        for number, frame in enumerate(frames):
            shown = av.VideoFrame.from_ndarray(video.view.render(frame.coded, width, height))
            shown.pts, shown.time_base = max(0, round((frame.time - start) / TICK)), TICK
            packets += picture.encode(shown)
            output.mux(packets[:-1])
            del packets[:-1]
            add_sound(frame.time - start)
            if number % FRAMES_A_REPORT == 0:
                on_progress(video.progress)
        packets += picture.encode(None)
        # Only its own duration says how long the last frame is held, as on a variable-rate file.
        length = min(end, video.end) - start
        packets[-1].duration = max(1, round(length / TICK) - (packets[-1].pts or 0))
        output.mux(packets)
        add_sound(length)
        if aac:
            output.mux(aac.encode(None))
