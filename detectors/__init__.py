"""Arrays in, arrays out. Detectors know no video files, database or web."""

import os

# ONNX Runtime's official builds report their use to Microsoft unless this is set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
