"""A large sweep and an auto-fit, on the server's own workers and on a Dask cluster on loopback.

uv run python -m tests.benchmarks.cluster
"""

from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import psutil

from approxlab.runtime.pool import usable_cores
from tests.benchmarks.bench import level_the_field
from tests.benchmarks.sweeps import VARY
from tests.runtime.test_cluster import Dask, finished, start
from tests.server import Server
from tests.tables import as_csv, beams

REPEATS = 3
SWEEP = {"base": {"stop": {"epochs": 1000}}, "vary": VARY}


def clocks() -> np.ndarray:
    """Seconds on the wall, and of the processor in everything that this has started."""
    everyone = psutil.Process().children(recursive=True)
    return np.array([perf_counter(), sum(sum(each.cpu_times()[:2]) for each in everyone)])


def compare(servers: dict[str, Server]) -> None:
    """The servers take turns, so that other work on the machine weighs on both alike."""
    seconds = defaultdict(list)
    for _ in range(REPEATS):
        for where, server in servers.items():
            table = server.api.post("/datasets?name=beams.csv", content=as_csv(beams(1000))).json()
            for kind, request in (
                ("sweep", SWEEP),
                ("autofit", {"data": {"dataset": table["id"]}}),
            ):
                began = clocks()
                finished(server, start(server, kind, **request))
                seconds[kind, where].append(clocks() - began)
    for (kind, where), each in sorted(seconds.items()):
        wall, processor = np.median(each, axis=0)
        print(f"{kind}, {where}: {wall:.1f} s, and {processor:.1f} s of processor")


def main() -> None:
    level_the_field()
    with TemporaryDirectory() as folder:
        dask = Dask(Path(folder))
        try:
            dask.scheduler()
            dask.worker("worker", threads=usable_cores())
            with (
                Server(Path(folder, "local")) as local,
                Server(Path(folder, "spread"), "--scheduler", dask.address) as spread,
            ):
                compare({"local": local, "Dask": spread})
        finally:
            dask.kill(*dask.processes)


if __name__ == "__main__":
    main()
