"""CPU time a picture on one thread, fast and precise: `python -m benchmarks.encoder_speed`."""

import statistics
import time

from detectors.encoder import PictureEncoder, prepare
from detectors.encoder.cards import draw_cards


def main() -> None:
    files = prepare()
    encoders = {"default": PictureEncoder(files), "precise": PictureEncoder(files, precise=True)}
    seconds: dict[str, list[float]] = {name: [] for name in encoders}
    # Taking turns exposes both to the same load on the machine.
    for card in [*draw_cards()] * 3:
        for name, encoder in encoders.items():
            start = time.process_time()
            encoder.encode([card])
            seconds[name].append(time.process_time() - start)
    for name, times in seconds.items():
        print(f"{name}: {statistics.median(times) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
