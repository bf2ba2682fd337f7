"""Times Whisper in `transformers` for benchmarks/extras.py.

Usage: PYTHON benchmarks/whisper_reference.py REPOSITORY REVISION WINDOWS.npz BATCH
It imports nothing of the project, since PYTHON is an environment of its own.
"""

import json
import sys
import time

import numpy as np
import torch
from transformers import WhisperForConditionalGeneration, WhisperProcessor

if __name__ == "__main__":
    repository, revision, windows_file, batch = sys.argv[1:]
    torch.set_num_threads(1)
    processor = WhisperProcessor.from_pretrained(repository, revision=revision)
    model = WhisperForConditionalGeneration.from_pretrained(
        repository, revision=revision, dtype=torch.float32
    )
    windows, texts = list(np.load(windows_file).values()), []
    began = time.process_time()
    for first in range(0, len(windows), int(batch)):
        samples = windows[first : first + int(batch)]
        features = processor(samples, sampling_rate=16000, return_tensors="pt").input_features
        with torch.inference_mode():
            tokens = model.generate(features, language="en", task="transcribe", num_beams=1)
        texts += processor.batch_decode(tokens, skip_special_tokens=True)
    print(json.dumps({"seconds": time.process_time() - began, "text": " ".join(texts)}))
