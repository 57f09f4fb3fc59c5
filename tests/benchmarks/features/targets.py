"""What has no size: starting, the first load of each page, and one prediction."""

from collections.abc import Iterator
from statistics import median
from time import perf_counter

import approxlab
from tests.benchmarks.bench import fresh_server
from tests.benchmarks.features import inputs
from tests.benchmarks.features.pages import close_pages, lab, library, page
from tests.benchmarks.features.timing import LEVEL, Wire, command, python, seconds
from tests.server import Server

Row = tuple[str, list[float], float | None]  # what, its times, and its target


def starts() -> Iterator[Row]:
    pages, epochs = [], []
    for _ in range(5):
        start = perf_counter()
        with fresh_server() as server:
            server.api.get(f"{server.url}/").raise_for_status()
            pages.append(perf_counter() - start)
            server.train(stop={"epochs": 1})
            epochs.append(perf_counter() - start)
    yield "Start to the first page", pages, 1.5
    yield "Start to the first epoch", epochs, None
    yield "`approxlab --help`", [seconds(command("--help")) for _ in range(7)], 0.3
    yield "Python: start and import", [seconds(python("import approxlab")) for _ in range(3)], None


def predictions(server: Server) -> Iterator[Row]:
    wire, model = Wire(server), inputs.committee(server)
    session, _ = server.train(data=inputs.drawn(400), stop={"epochs": 20})
    row, networks = inputs.typical(server, model), server.call("GET", model)["networks"]
    for name, path, given in (
        ("a session", session, [0.3, 1.2]),
        (f"a committee of {networks}, with its interval", model, row),
    ):
        ask = wire("POST", f"{path}/predict", {"inputs": [given]})
        yield f"REST: one prediction of {name}", [seconds(ask) for _ in range(500)], 0.003
    (file := server.data_dir.with_name("model.json")).write_bytes(wire("GET", f"{model}/export")())
    loaded = approxlab.load(file)
    times = [seconds(lambda: loaded.predict([row])) for _ in range(500)]
    yield "Python: one prediction of that committee", times, None
    script = python(f"import approxlab; approxlab.load({str(file)!r}).predict([{row}])")
    yield "Python: start, import, load and predict", [seconds(script) for _ in range(3)], None


def first_loads(server: Server) -> Iterator[Row]:
    for feature in (
        lab(server, LEVEL, server.train()[0]),
        page(server, "Fit data", LEVEL, "?page=fit", ".document"),
        library(server, LEVEL),
    ):
        times = []
        for _ in range(3):
            feature.before()
            times.append(seconds(feature.act))
        yield feature.name, times, None
    close_pages()


def cells(row: Row) -> list[str]:
    name, times, target = row
    figures = (median(times), min(times), target)
    return [name, *("" if each is None else f"{1e3 * each:,.4g}" for each in figures)]
