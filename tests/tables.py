"""Tables for the tests of fitting, and an auto-fit in the test's own process."""

import csv
import io
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

from approxlab.data.tables import save_table, table_from_columns
from approxlab.results.model import Model
from approxlab.schema import Limits
from approxlab.training.autofit.search import Autofit, AutofitRequest
from approxlab.training.spec import Tasks

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason=f"{SHARED} is absent")
FEW_FOLDS = {"test": 0.3}  # for tests of something other than the errors


def autofit(columns, targets=("y",), order=iter, **settings):
    """The model and the study. `order` may rearrange each round's calls."""
    table = table_from_columns(columns) if isinstance(columns, dict) else columns
    data = {"dataset": "", "table": "0", "targets": list(targets)}
    data |= {name: settings.pop(name) for name in ("inputs", "split") if name in settings}
    study = Autofit(AutofitRequest(data=data, **settings))
    with TemporaryDirectory() as folder:
        save_table(table, Path(folder, "0.table"))
        tasks = Tasks(Limits(), Path(folder))
        for each in study.rounds():
            for call in order(each.calls):
                call.then(call.function(tasks, *call.arguments))
    return Model.parse(study.parts[0]), study


def named(x, **others):
    """Columns x1, x2… from (inputs, rows)."""
    return {f"x{index + 1}": row for index, row in enumerate(x)} | others


def rms(errors):
    return float(np.sqrt(np.mean(np.square(errors))))


def as_csv(columns):
    text = io.StringIO()
    csv.writer(text).writerows([columns, *zip(*columns.values(), strict=True)])
    return text.getvalue().encode()


def beams(rows=60, seed=0):
    """A small table with a counter, a category, blanks, and a known truth."""
    rng = np.random.default_rng(seed)
    load, span = rng.uniform(1, 5, rows).round(3), rng.uniform(2, 4, rows).round(3)
    alloy = rng.choice(["steel", "brass"], rows)
    sag = beam_sag(load, span, alloy) + rng.normal(0, 0.05, rows)
    heat = [None if row % 7 == 0 else float(rng.integers(10, 30)) for row in range(rows)]
    columns = {"run": range(1, rows + 1), "load": load, "span": span, "alloy": alloy}
    return columns | {"heat": heat, "sag": sag.round(4)}


def beam_sag(load, span, alloy):
    return load * np.square(span) / 10 + 2 * (np.asarray(alloy) == "brass")
