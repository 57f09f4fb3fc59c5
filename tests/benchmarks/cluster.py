"""A large sweep and an auto-fit, on the server's own workers and on a Dask cluster on loopback.

uv run python -m tests.benchmarks.cluster
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from approxlab.runtime.pool import usable_cores
from tests.benchmarks.bench import level_the_field
from tests.benchmarks.sweeps import VARY
from tests.runtime.test_cluster import Dask, finished, start
from tests.server import Server
from tests.tables import as_csv, beams

REPEATS = 3
SWEEP = {"base": {"stop": {"epochs": 1000}}, "vary": VARY | {"seed": list(range(8))}}


def measure(where: str, server: Server) -> None:
    table = server.api.post("/datasets?name=beams.csv", content=as_csv(beams(1000))).json()
    finished(server, start(server, base={"stop": {"epochs": 5000}}, vary={"seed": [0, 1, 2, 3]}))
    studies = {"sweep": SWEEP, "autofit": {"data": {"dataset": table["id"]}}}
    for kind, request in studies.items():
        seconds = []
        for _ in range(REPEATS):
            began = perf_counter()
            finished(server, start(server, kind, **request))
            seconds.append(perf_counter() - began)
        print(f"{where}, {kind}: {np.median(seconds):.1f} s, of", np.round(seconds, 1), flush=True)


def main() -> None:
    level_the_field()
    with TemporaryDirectory() as folder:
        with Server(Path(folder, "local")) as server:
            measure("Local", server)
        dask = Dask(Path(folder))
        try:
            dask.scheduler()
            dask.worker("worker", threads=usable_cores())
            with Server(Path(folder, "spread"), "--scheduler", dask.address) as server:
                measure("Dask", server)
        finally:
            dask.kill(*dask.processes)


if __name__ == "__main__":
    main()
