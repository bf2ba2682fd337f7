"""The usual approach: decode, and embed two frames a second in full precision, on all cores.

Usage: python -m benchmarks.embed_baseline VIDEO VECTORS.npz
"""

import sys

import av
import numpy as np

from detectors.encoder import PictureEncoder, prepare
from indexer.workers import usable_cores

FRAMES_A_SECOND = 2

encoder = PictureEncoder(prepare(), usable_cores(), precise=True)
numbers, vectors = [], []
with av.open(sys.argv[1]) as container:
    track = container.streams.video[0]
    track.thread_type = "AUTO"
    due = None
    for number, frame in enumerate(container.decode(track)):
        due = frame.time if due is None else due
        if frame.time >= due:
            due += 1 / FRAMES_A_SECOND
            numbers.append(number)
            vectors.append(encoder.encode([frame.to_ndarray(format="rgb24")]).vectors[0])
np.savez(sys.argv[2], frames=numbers, vectors=vectors)
