"""Tells whether a file's end is missing.

A stated duration may be false in a whole file, so sizes are used where the format has them.
"""

from pathlib import Path

from av.container import InputContainer

from indexer.probing import stated_duration

MATROSKA_SEGMENT = b"\x18\x53\x80\x67"
TRANSPORT_PACKET_SIZES = (188, 192, 204)


def is_cut_off(path: Path, container: InputContainer, decoded_seconds: float) -> bool:
    size = path.stat().st_size
    match container.format.name.split(",")[0]:
        case "mov":
            last_samples = [
                track.index_entries[-1] for track in container.streams if len(track.index_entries)
            ]
            return any(sample.pos + sample.size > size for sample in last_samples)
        case "matroska":
            return _matroska_size(path) > size
        case "mpegts":
            return all(size % packet for packet in TRANSPORT_PACKET_SIZES)
        case "avi":
            with path.open("rb") as file:
                riff_size = int.from_bytes(file.read(8)[4:], "little")
            return size < riff_size < 0xFFFFFFFF
        case "mxf" | "asf" | "flv":
            return (stated_duration(container) or 0) > decoded_seconds * 1.01 + 1
    return False


def _matroska_size(path: Path) -> int:
    """The size that the Segment element claims (RFC 8794, section 4), or 0 if it is unknown."""
    with path.open("rb") as file:
        head = file.read(1024)
    start = head.find(MATROSKA_SEGMENT) + len(MATROSKA_SEGMENT)
    length = 9 - head[start].bit_length()
    unknown = (1 << 7 * length) - 1
    size = int.from_bytes(head[start : start + length], "big") & unknown
    return 0 if size == unknown else start + length + size
