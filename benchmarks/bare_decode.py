"""Decodes files on all cores and does nothing else: the floor for any indexer."""

import sys

import av

for name in sys.argv[1:]:
    with av.open(name) as container:
        track = container.streams.video[0]
        track.thread_type = "AUTO"
        for _ in container.decode(track):
            pass
