"""Run as `uv run python -m tests.benchmarks.features`.

Each size has a fresh server. A time is the least of up to seven. "First" is the first of them, with
nothing cached, and "held up" is the longest that `/health` had to wait meanwhile.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.bench import fresh_server, level_the_field, show
from tests.benchmarks.features import fits, inputs, pages, runs, targets
from tests.benchmarks.features.timing import measure
from tests.server import Server

TOKEN = "benchmark"
# What grows, the features that it bears on, and the smaller of its two sizes.
GROUPS = {
    "formula": ("rows drawn from formulas", runs.formula_rows, 30_000),
    "inline": ("rows sent in the request", runs.inline_rows, 4_000),
    "epochs": ("epochs in a run", runs.epochs, 40_000),
    "changes": ("changes in a run's log", runs.changes, 2_000),
    "units": ("hidden units in a session", runs.units, 200),
    "stored": ("stored sessions", runs.stored, 300),
    "sweep": ("runs in a sweep", runs.sweep, 1_000),
    "handins": ("hand-ins", runs.handins, 100),
    "rows": ("rows in a table", fits.table_rows, 20_000),
    "columns": ("columns in a table and its model", fits.table_columns, 80),
    "weights": ("hidden units in a model", fits.model_weights, 200),
    "predicted": ("rows for a committee to predict", fits.predicted_rows, 5_000),
    "fitted": ("rows to fit", fits.fitted_rows, 150),
}
FIXED = ("starts", "predictions", "pages")


def timed(group: str, size: int, matching: str) -> Iterator[tuple]:
    options = ("--classroom", "--token", TOKEN) if group == "handins" else ()
    with TemporaryDirectory() as folder, Server(Path(folder, "data"), *options) as started:
        server = started.bearer(TOKEN) if options else started
        server.train(stop={"epochs": 1})  # so that its workers have started
        for feature in GROUPS[group][1](server, size):
            if re.search(matching, feature.name):
                yield feature, *measure(feature, server)
                pages.close_pages()


def compare(group: str, matching: str) -> None:
    what, _, size = GROUPS[group]
    small, large = (list(timed(group, each, matching)) for each in (size, 10 * size))
    rows = []
    for (feature, _, less, _), (_, first, more, held) in zip(small, large, strict=True):
        less_ms, more_ms, *rest = (f"{1e3 * each:,.1f}" for each in (less, more, first, held))
        rows.append(
            [feature.name, less_ms, more_ms, f"{more / less:.1f}", str(feature.needs), *rest]
        )
    header = [
        "Feature",
        f"{size:,}: ms",
        f"{10 * size:,}: ms",
        "Ratio",
        "Needs",
        "First",
        "Held up",
    ]
    show(what.capitalize(), header, rows)


def fixed(part: str) -> list[targets.Row]:
    if part == "starts":
        return list(targets.starts())
    with fresh_server() as server:
        return list((targets.first_loads if part == "pages" else targets.predictions)(server))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*FIXED, *GROUPS], default=[*FIXED, *GROUPS])
    parser.add_argument("--matching", default="", help="a pattern for the features' names")
    parser.add_argument("--seed", type=int, default=0, help="draws the inputs")
    options = parser.parse_args()
    level_the_field()
    inputs.reseed(options.seed)
    with pages.opened:
        if rows := [row for part in FIXED if part in options.only for row in fixed(part)]:
            header = ["What", "Median, ms", "Least", "Target"]
            show("Starting, and one prediction", header, map(targets.cells, rows))
        for group in (each for each in GROUPS if each in options.only):
            compare(group, options.matching)


if __name__ == "__main__":
    main()
