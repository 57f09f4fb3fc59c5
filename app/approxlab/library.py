"""Fitting and predicting from Python, with no server. The command line goes through here too."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import numpy as np

from approxlab.arrays import Array, Flags
from approxlab.data.encoding import read_rows
from approxlab.data.tables import Table, save_table, table_from_columns, table_from_xy
from approxlab.results import exports
from approxlab.results.explore import Optimise, Optimum
from approxlab.results.model import Model
from approxlab.results.tabular import read_columns
from approxlab.schema import Json, Limits, parse
from approxlab.schema import Refused as Refused
from approxlab.training.study import Progress

CELLS = {float, int, str, type(None)}


class Fitted:
    """A fitted model. Rows are examples, in the data's own units and labels."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def __repr__(self) -> str:
        return f"<ApproxLab model. {self.report.get('summary', '')}>"

    @cached_property
    def inputs(self) -> list[str]:
        return [each.name for each in self.model.inputs]

    @cached_property
    def targets(self) -> list[str]:
        return [each.name for each in self.model.targets]

    @property
    def report(self) -> Json:
        """Its errors on unseen rows, each input's importance, and what to beware of."""
        return self.model.report or {}

    def predict(self, X: Any) -> Array:
        """One value a row; or, for several targets, a row of them."""
        return self._shaped(self.model.predict(self._raw(X)))

    def interval(self, X: Any, level: float = 0.95) -> tuple[Array, Array]:
        """Lower and upper bounds that hold this share of new rows."""
        found = self.model.foresee(self._raw(X), level)
        if found.lower is None or found.upper is None:
            raise Refused("This model was never judged on unseen rows, so it has no intervals.")
        return self._shaped(found.lower), self._shaped(found.upper)

    def extrapolated(self, X: Any) -> Flags:
        """Which rows lie outside the training rows' ranges, or far from them all."""
        return self.model.foresee(self._raw(X), None).extrapolated

    def optimise(
        self, goal: str | float = "maximise", target: str | None = None, fixed: Json | None = None
    ) -> Optimum:
        """The inputs, near the data, that maximise or minimise a target or give it this value."""
        question = {"goal": goal, "target": target, "fixed": fixed or {}}
        return parse(Optimise, question).answer(self.model)

    def export(self, format: str) -> bytes:
        return exports.export(self.model, format).content

    def save(self, path: str | os.PathLike[str]) -> None:
        with replacing(Path(path)) as file:
            file.write(self.model.dump())

    def _shaped(self, values: Array) -> Array:
        return values[0] if len(values) == 1 else values.T

    def _plain(self, X: Any) -> Array | None:
        """Rows that need none of a table's reading, which takes far longer than predicting one."""
        inputs = self.model.inputs
        if type(X) is np.ndarray and X.dtype.kind in "fiu":
            flat = X.ndim == 1 and len(inputs) in (1, X.size)
            rows = X.reshape(-1, len(inputs)) if flat else X
            fits = rows.size and rows.shape[1:] == (len(inputs),) and np.isfinite(rows).all()
            return rows.T.astype(float, order="C") if fits and self._numeric else None
        if type(X) is list and X:
            lists = X if type(X[0]) is list else [X]
            if {*map(type, lists)} == {list} and {*map(type, chain(*lists))} <= CELLS:
                with suppress(Refused, OverflowError):
                    return read_rows(inputs, lists)
        return None

    @cached_property
    def _numeric(self) -> bool:
        return all(each.kind == "number" for each in self.model.inputs)

    def _raw(self, X: Any) -> Array:
        """Columns are matched by name if they have names, and otherwise by position."""
        if (plain := self._plain(X)) is not None:
            return plain
        fields = getattr(getattr(X, "dtype", None), "names", None)
        if len(self.inputs) > 1 and not fields and np.ndim(X) == 1:  # one row
            labelled = hasattr(X, "items") and all(isinstance(name, str) for name, _ in X.items())
            X = {name: [cell] for name, cell in X.items()} if labelled else [list(X)]
        labels = fields or getattr(X, "column_names", getattr(X, "columns", ()))
        named = isinstance(X, Mapping) or any(isinstance(label, str) for label in labels)
        table = table_from_columns(X)
        # A model of an array takes a data frame by position, unless it has any of the same names.
        strangers = _numbered(self.inputs) and not any(name in table for name in self.inputs)
        raw, faults = read_columns(self.model, table, named and not strangers)
        if faults:
            raise Refused(f"Row {min(faults)}, {faults[min(faults)]}")
        return raw


def _numbered(names: list[str]) -> bool:
    """Whether these are the names that an array's columns get."""
    return names in (["x"], [f"x{place + 1}" for place in range(len(names))])


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write. An earlier one stays as it is unless the new one is written in full."""
    if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    if not path.parent.is_dir():
        raise Refused(f"There is no folder {path.parent}.")
    with TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, "draft")
        with draft.open("wb") as file:
            yield file
        draft.replace(path)


def load(path: str | os.PathLike[str]) -> Fitted:
    return Fitted(Model.parse(Path(path).read_bytes()))


def fit(
    X: Any,
    y: Any,
    seed: int = 0,
    *,
    seconds: float | None = None,
    split: Json | None = None,
    log_target: bool | None = None,
    scheduler: str | None = None,
) -> Fitted:
    """Find a good model of `y` from `X`: arrays, data frames, or columns by name.

    `split` says how to hold rows out, such as {"by": "time"}; by default that is worked out.
    `scheduler` is the address of a Dask scheduler, whose workers then do the searching.
    """
    table, inputs, targets = table_from_xy(X, y)
    settings = {"seed": int(seed), "seconds": seconds, "log_target": log_target}
    return fit_table(table, inputs, targets, split, settings, scheduler=scheduler)[0]


def fit_table(
    table: Table,
    inputs: Sequence[str] | None,
    targets: Sequence[str] | None,
    split: Json | None,
    settings: Json,
    watch: Callable[[int, int, Progress], None] | None = None,
    scheduler: str | None = None,
) -> tuple[Fitted, Progress]:
    """The model and the leaderboard. `watch` is told the calls done, their total and the rest."""
    from approxlab.runtime.local import run_study  # predicting needs none of this
    from approxlab.training.autofit.search import Autofit, AutofitRequest

    columns = {"inputs": inputs and list(inputs), "targets": targets and list(targets)}
    data = {"dataset": "", "table": "0", "split": split} | columns
    study = Autofit(parse(AutofitRequest, settings | {"data": data}))
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        save_table(table, Path(folder, "0.table"))
        run_study(
            study,
            Limits(),
            Path(folder),
            lambda: watch(study.done, study.total, study.progress()) if watch else None,
            scheduler,
        )
    return Fitted(Model.parse(study.parts[0])), study.progress()
