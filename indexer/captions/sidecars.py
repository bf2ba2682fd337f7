"""Reads the caption files beside a video. A bad one costs only itself."""

from pathlib import Path

from catalog.records import Caption, Sidecars
from indexer.captions.cues import CaptionError, Sheet
from indexer.captions.finding import Sidecar, signature
from indexer.captions.placing import Picture, place

LARGEST = 10_000_000


def read_sidecars(folder: Path, found: list[Sidecar], picture: Picture) -> Sidecars:
    read, captions, notes = [], [], []
    for sidecar in found:
        try:
            its_captions, remarks = read_sidecar(folder / sidecar.name, picture)
        except OSError as error:
            # It stays out of the signature, so that the next run tries it again.
            notes.append(f"{sidecar.name} was not used: {(error.strerror or '').lower()}")
            continue
        read.append(sidecar)
        captions += its_captions
        notes += remarks
    return Sidecars(signature(read), captions, notes)


def read_sidecar(path: Path, picture: Picture) -> tuple[list[Caption], list[str]]:
    """Its captions, and remarks that name it. Raises OSError."""
    try:
        captions, remarks = place(_sheet(path, picture), picture)
    except CaptionError as error:
        return [], [f"{path.name} was not used: {error}"]
    return captions, [f"{path.name}: {remark}" for remark in remarks]


def _sheet(path: Path, picture: Picture) -> Sheet:
    # Imported here, so that a run over videos without caption files does not load four libraries.
    from indexer.captions.broadcast_formats import read_scc, read_stl
    from indexer.captions.text_formats import read_srt, read_webvtt

    if not path.is_file():
        raise CaptionError("it is not a regular file")
    with path.open("rb") as file:
        data = file.read(LARGEST + 1)
    if not 0 < len(data) <= LARGEST:
        raise CaptionError(f"it is over the limit of {LARGEST:,} bytes" if data else "it is empty")
    suffix = path.suffix.lower()
    try:
        if suffix == ".stl":
            return read_stl(data, picture.timecode.stretches[0].timecode)
        return {".srt": read_srt, ".vtt": read_webvtt, ".scc": read_scc}[suffix](data)
    except CaptionError:
        raise
    except Exception as error:
        # On damaged files the libraries raise whatever their parsers trip over.
        raise CaptionError(f"it is damaged ({type(error).__name__}: {error})") from error
