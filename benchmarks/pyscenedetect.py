"""Prints the first frame of each shot but the first, by PySceneDetect's adaptive detector."""

import sys

from scenedetect import AdaptiveDetector, detect

print(*(start.frame_num for start, _ in detect(sys.argv[1], AdaptiveDetector())[1:]))
