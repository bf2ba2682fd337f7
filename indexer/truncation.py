"""Tells whether a file's end is missing.

A stated duration may be false in a whole file, so sizes are used where the format has them.
"""

from pathlib import Path

import av
from av.container import InputContainer

MATROSKA_SEGMENT = b"\x18\x53\x80\x67"
ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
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
            return size < int.from_bytes(_head(path)[4:8], "little") < 0xFFFFFFFF
        case "asf":
            return _asf_size(path) > size
        case "mxf" | "flv":
            return (container.duration or 0) / av.time_base > decoded_seconds + 0.5
    return False


def _matroska_size(path: Path) -> int:
    """The size that the Segment element claims (RFC 8794, section 4), or 0 if it is unknown."""
    head = _head(path)
    start = head.find(MATROSKA_SEGMENT) + len(MATROSKA_SEGMENT)
    length = 9 - head[start].bit_length()
    unknown = (1 << 7 * length) - 1
    size = int.from_bytes(head[start : start + length], "big") & unknown
    return 0 if size == unknown else start + length + size


def _asf_size(path: Path) -> int:
    """The size in the File Properties object, which follows that object's own size and an id."""
    _, _, properties = _head(path).partition(ASF_FILE_PROPERTIES)
    return int.from_bytes(properties[24:32], "little")


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(16384)
