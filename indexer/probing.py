"""Opens a file, picks its picture track, and reads what it says about itself."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from indexer.source_file import ReadError as ReadError
from indexer.source_file import SourceFile
from indexer.source_file import UnreadableError as UnreadableError

MAX_PIXELS = 8192 * 8192
READ_BYTES = 256 * 1024
STANDARD_RATES = [Fraction(rate) for rate in (24, 25, 30, 48, 50, 60)] + [
    Fraction(rate * 1000, 1001) for rate in (24, 30, 48, 60)
]
# FFmpeg would draw these as video, or read them as lists of other files.
TEXT_FORMATS = {"adf", "bin", "concat", "dash", "hls", "idf", "tty", "xbin"}
TIMECODE = re.compile(r"(\d\d):(\d\d):(\d\d)([:;.])(\d{2,3})")


@contextmanager
def open_container(path: Path) -> Iterator[InputContainer]:
    with SourceFile(path) as source, container_of(source) as container:
        yield container


def container_of(source: SourceFile) -> InputContainer:
    try:
        container: InputContainer = av.open(
            source,
            "r",
            # With no protocol allowed, a playlist or a reference leads to no other file or host.
            container_options={"protocol_whitelist": "none"},
            metadata_errors="replace",
            buffer_size=READ_BYTES,
        )
    except av.FFmpegError as error:
        raise UnreadableError(source.path, _why_it_will_not_open(source.read_at(0, 8))) from error
    if container.format.name in TEXT_FORMATS:
        container.close()
        raise UnreadableError(source.path, "not a video file")
    return container


def _why_it_will_not_open(head: bytes) -> str:
    if head[4:] in (b"ftyp", b"mdat", b"moov", b"wide"):
        return "cut off or damaged: its index of frames is missing"
    if head[:4] in (b"\x1a\x45\xdf\xa3", b"\x06\x0e\x2b\x34", b"RIFF", b"\x30\x26\xb2\x75"):
        return "cut off or damaged: its header is incomplete"
    return "not a video file"


def is_still_picture(container: InputContainer) -> bool:
    return container.format.name == "image2" or container.format.name.endswith("_pipe")


def picture_tracks(container: InputContainer) -> list[VideoStream]:
    """The tracks that hold moving pictures, the likeliest main one first."""
    cover_art = Disposition.attached_pic | Disposition.timed_thumbnails
    tracks = [
        track
        for track in container.streams.video
        if track.codec_context is not None and not track.disposition & cover_art
    ]
    return sorted(
        tracks,
        key=lambda track: (
            track.frames == 1,
            -track.width * track.height,
            not track.disposition & Disposition.default,
        ),
    )


def frame_rate(track: VideoStream) -> Fraction:
    """The nominal rate, with roundings such as 2997/100 put right."""
    stated = (track.guessed_rate, track.average_rate, track.codec_context.framerate)
    # Variable-rate files state their clock's resolution, such as 1000, in place of a rate.
    rate = next((Fraction(rate) for rate in stated if rate and 0.001 <= rate <= 300), Fraction(25))
    nearest = min(STANDARD_RATES, key=lambda standard: abs(standard - rate))
    return nearest if abs(nearest / rate - 1) < 0.0003 else rate.limit_denominator(1001)


def timecode_and_reel(
    container: InputContainer, track: VideoStream, coded_label: str | None
) -> tuple[str | None, str | None]:
    """From the picture track, a timecode track, the container or the coded picture, in turn."""
    places = [track.metadata, *(data.metadata for data in container.streams.data)]
    tags: dict[str, str] = {}
    for place in (*places, container.metadata, {"timecode": coded_label or ""}):
        for name, value in place.items():
            if value.strip():
                tags.setdefault(name.lower(), value.strip())
    timecode = None
    if parts := TIMECODE.fullmatch(tags.get("timecode", "")):
        hours, minutes, seconds, separator, frames = parts.groups()
        timecode = f"{hours}:{minutes}:{seconds}{':' if separator == ':' else ';'}{frames}"
    return timecode, tags.get("reel_name")


def sound_channels(container: InputContainer) -> int:
    tracks = container.streams.audio
    return sum(track.channels for track in tracks if track.codec_context is not None)
