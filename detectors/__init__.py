"""Arrays in, arrays out. Detectors know no video files, database or web."""

import os

# ONNX Runtime and the model hub's client report their use unless these are set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
