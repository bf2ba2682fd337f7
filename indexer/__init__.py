"""Finding files, decoding them, and running the detectors over each video."""
