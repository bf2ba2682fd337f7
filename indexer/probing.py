"""Opens a file, picks its picture track, and reads what it says about itself."""

import re
import stat
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

MAX_PIXELS = 8192 * 8192
STANDARD_RATES = [Fraction(rate) for rate in (24, 25, 30, 48, 50, 60)] + [
    Fraction(rate * 1000, 1001) for rate in (24, 30, 48, 60)
]
# FFmpeg would draw these as video, or follow them to other files.
TEXT_FORMATS = {"adf", "bin", "concat", "dash", "hls", "idf", "tty", "xbin"}
TIMECODE = re.compile(r"(\d\d):(\d\d):(\d\d)([:;.])(\d{2,3})")


class UnreadableError(Exception):
    """A file that gives no picture. The message names the file and the cause."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


def unreadable(path: Path, error: OSError) -> UnreadableError:
    if isinstance(error, FileNotFoundError | PermissionError):
        return UnreadableError(path, (error.strerror or "").lower())
    return UnreadableError(path, f"cannot be read ({error.strerror})")


def open_container(path: Path) -> InputContainer:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError(path, "not a regular file")
        if status.st_size == 0:
            raise UnreadableError(path, "the file is empty")
        # An absolute path cannot be taken for a protocol, as "concat:a.ts" would be.
        container = av.open(str(path.absolute()), metadata_errors="replace")
    except OSError as error:
        raise unreadable(path, error) from error
    except av.FFmpegError as error:
        raise UnreadableError(path, _why_it_will_not_open(path)) from error
    if container.format.name in TEXT_FORMATS:
        container.close()
        raise UnreadableError(path, "not a video file")
    return container


def _why_it_will_not_open(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(8)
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
