"""Times searches: python -m benchmarks.searching FOLDER [SHOTS]... [--pictures DATA]

FOLDER gets a synthetic archive of each size in SQLite and in PostgreSQL, which are kept for the
next run. Each search is timed as the page makes it, with the count, the histogram and the reasons,
by turns at page 1 and at the last page up to 100.
"""

import gc
import re
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path
from urllib.parse import parse_qsl

import click
import numpy as np

from app.results import PAGE_SIZE
from benchmarks.query_truth import SEARCHED
from catalog.archive import Archive
from catalog.description.statements import known_names
from catalog.search import Results, Search, SearchRequest
from commands.search import matcher_loader
from tests.postgresql_server import PostgresqlServer

LAST_PAGE = 100
WITHOUT_PICTURES = (
    "q=flood",
    "q=flood&sort=newest",
    "q=flood&min_duration=8&min_water=0.3",
    "q=flood&rights=cleared",
    "q=flood&verdict=none&channel=One",
    "q=flood&broadcast_from=2002&broadcast_to=2005",
    "q=flood Dresden 2002",
    "q=flood Dresden&rights=cleared",
    "q=flood Grimma",
    'q=flood "barrier"',
    'q=flood "the"',
    'q=flood -"minister"',
    "q=Dresden",
    'q="pontoon"',
    'q="barrier"',
    'q="barrier"&sort=oldest&channel=One',
    'q="minister"',
    'q="minister"&rights=cleared',
    'q="minister" -"the"',
    'q="the"',
    'q="the minister"',
    'q="of the"',
)
WITH_PICTURES = (
    "q={}",
    "q={}&sort=newest",
    "q={}&rights=cleared&channel=One",
    "q={} Dresden",
    "q=flood {}",
    'q=flood -pictures:"{}"',
    "like={video}@60",
)


@dataclass(frozen=True)
class Place:
    shots: int
    database: str
    folder: Path
    url: str

    def open(self) -> Archive:
        return Archive.open(self.folder, create=True, url=self.url)


def built(server: PostgresqlServer, folder: Path, shots: int, data: Path | None) -> list[Place]:
    from benchmarks.derived_vectors import DerivedVectors
    from benchmarks.synthetic_archive import add_vectors, fill

    name, own = f"shots_{shots}", folder / str(shots)
    places = [
        Place(shots, "SQLite", own / "sqlite", ""),
        Place(shots, "PostgreSQL", own / "postgresql", server.url(name)),
    ]
    fresh = not (own / "built").exists()
    if fresh:
        for place in places:
            shutil.rmtree(place.folder, ignore_errors=True)
        server.execute(f"DROP DATABASE IF EXISTS {name}")
        server.execute(f"CREATE DATABASE {name}")
    with ExitStack() as stack:
        archives = [stack.enter_context(place.open()) for place in places]
        if fresh:
            fill(archives, shots)
            (own / "built").touch()
        for archive in archives if data else ():
            add_vectors(archive, DerivedVectors.of(data, folder / "real.npz"))
    server.execute("VACUUM", server.url(name))
    return places


def timed(place: Place, addresses: list[str], runs: int) -> tuple[dict[str, str], float]:
    """A cell for each search, and this process's peak memory in MB."""
    # More than the matcher remembers, so each has to be encoded.
    texts = cycle([*SEARCHED, *(f"{text} outdoors" for text in SEARCHED)])
    cells = {}
    with place.open() as archive:
        search = Search(archive, matcher_loader(None))
        # As `serve` does.
        gc.freeze()

        def page(address: str, number: int) -> tuple[Results, float]:
            began = time.perf_counter()
            request = SearchRequest.from_params(dict(parse_qsl(address)))
            results = search.find(request, (number - 1) * PAGE_SIZE, PAGE_SIZE, explain=True)
            with archive.reading() as connection:
                for field in ("programme", "channel"):
                    known_names(connection, field)
            return results, 1000 * (time.perf_counter() - began)

        for address in addresses:
            # The first runs load the encoder and compile the statements.
            total = page(address.format("bridge", video=1), LAST_PAGE)[0].total
            last = LAST_PAGE if "{" in address else max(1, min(LAST_PAGE, -(-total // PAGE_SIZE)))
            page(address.format("bridge", video=1), last)
            times = [
                page(address.format(next(texts), video=run + 2), (1, last)[run % 2])[1]
                for run in range(runs)
            ]
            cells[address] = "{:.0f} / {:.0f}".format(*np.percentile(times, [50, 95]))
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return cells, int(peak[1]) / 1024 if peak else np.nan


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.argument("sizes", type=int, nargs=-1)
@click.option("--pictures", "data", type=click.Path(exists=True, path_type=Path))
@click.option("--runs", default=40)
@click.option("--only", default="", help="Searches that match this regular expression.")
def main(folder: Path, sizes: tuple[int, ...], data: Path | None, runs: int, only: str) -> None:
    """--pictures names a labelled folder, from which vectors are derived."""
    addresses = [*WITHOUT_PICTURES, *(WITH_PICTURES if data else ())]
    addresses = [address for address in addresses if re.search(only, address)]
    folder.mkdir(parents=True, exist_ok=True)
    columns = {}
    with PostgresqlServer(folder / "server", shared_buffers="1GB", max_wal_size="4GB") as server:
        places = [p for shots in sizes or [100_000] for p in built(server, folder, shots, data)]
        for place in sorted(places, key=lambda place: place.database, reverse=True):
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                columns[place] = process.submit(timed, place, addresses, runs).result()
    headings = (f"{place.database}, {place.shots:,} shots" for place in columns)
    print("| Median / 95th percentile, ms |", " | ".join(headings), "|")
    print("|---" * (len(columns) + 1) + "|")
    for address in addresses:
        shown = address.format("TEXT", video="VIDEO")
        print(f"| `{shown}` |", " | ".join(cells[address] for cells, _ in columns.values()), "|")
    print("| Peak memory, MB |", " | ".join(f"{peak:.0f}" for _, peak in columns.values()), "|")


if __name__ == "__main__":
    main()
