"""The usual approach: decode, and embed two frames a second in full precision, on all cores."""

import sys

import av

from detectors.encoder import PictureEncoder, prepare
from indexer.workers import usable_cores

FRAMES_A_SECOND = 2

encoder = PictureEncoder(prepare(), usable_cores(), precise=True)
for name in sys.argv[1:]:
    with av.open(name) as container:
        track = container.streams.video[0]
        track.thread_type = "AUTO"
        due = None
        for frame in container.decode(track):
            due = frame.time if due is None else due
            if frame.time >= due:
                due += 1 / FRAMES_A_SECOND
                encoder.encode([frame.to_ndarray(format="rgb24")])
