"""Arrays in, arrays out. Detectors know no video files, database or web."""
