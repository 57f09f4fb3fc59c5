"""Questions put to a fitted model, in the data's own units and labels."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from approxlab.arrays import Array, Sheets
from approxlab.data.encoding import Cell, Input, read_rows
from approxlab.data.sources import lattice
from approxlab.results.model import Model, Prediction
from approxlab.schema import Reading, Refused, Strict, choose

Level = Annotated[float, Field(gt=0, lt=1, description="The share of new rows to be covered.")]
MOST_LEVELS_SHOWN = 40
MOST_VALUES = 2**18  # raw values of a profile at once; all of them grow with the inputs' square
DOUBT = 1.5
SEARCHES, TRIES, ROUNDS = 24, 24, 30


class Predictions(TypedDict):
    """A row an example, and a column a target. The bounds are null if the model has none."""

    outputs: list[list[Reading]]
    lower: list[list[Reading]] | None
    upper: list[list[Reading]] | None
    extrapolated: list[bool]


class OnePrediction(TypedDict):
    outputs: list[Reading]
    lower: list[Reading] | None
    upper: list[Reading] | None
    extrapolated: bool


class ProfileCurve(Predictions):
    input: str
    values: list[Cell]


class Profiles(OnePrediction):
    at: list[Cell]
    curves: list[ProfileCurve]


class ResponseSurface(TypedDict):
    axes: list[str]
    at: list[Cell]
    grid: list[list[Cell]]
    surfaces: Sheets
    extrapolated: list[list[bool]]


class Optimum(OnePrediction):
    inputs: list[Cell]


class Predict(Strict):
    inputs: list[list[Cell] | dict[str, Cell]] = Field(
        min_length=1, description="A row an example: in the order of the inputs, or by name."
    )
    interval: Level | None = 0.95

    def answer(self, model: Model) -> Predictions:
        rows = [_in_order(model, row) if isinstance(row, dict) else row for row in self.inputs]
        found = model.foresee(read_rows(model.inputs, rows), self.interval)
        for row in np.flatnonzero(~np.isfinite(found.outputs).all(axis=0))[:1]:
            raise Refused(f"inputs: the model's output overflows at row {row}")
        return _shown(found)


class Profile(Strict):
    """A curve for each input, with the others held where they are."""

    at: list[Cell] | None = Field(None, description="By default, a typical training row.")
    interval: Level = 0.95
    points: int = Field(41, ge=2, le=201)

    def answer(self, model: Model) -> Profiles:
        centre = _point(model, self.at)
        together = max(MOST_VALUES // (self.points * len(centre)), 1)
        curves: list[ProfileCurve] = []
        for first in range(0, len(centre), together):
            curves += self._curves(model, centre, slice(first, first + together))
        here = model.foresee(centre, self.interval)
        return {"at": _cells(model, centre), "curves": curves, **_first(here)}

    def _curves(self, model: Model, centre: Array, some: slice) -> list[ProfileCurve]:
        sweeps = [_sweep(column, self.points) for column in model.inputs[some]]
        ends = np.cumsum([*map(len, sweeps)])
        spans = [slice(end - len(sweep), end) for sweep, end in zip(sweeps, ends, strict=True)]
        raw = centre.repeat(ends[-1], axis=1)
        for row, sweep, span in zip(raw[some], sweeps, spans, strict=True):
            row[span] = sweep
        found = model.foresee(raw, self.interval)
        return [
            {
                "input": column.name,
                "values": [column.show(value) for value in sweep.tolist()],
                **_shown(found, span),
            }
            for column, sweep, span in zip(model.inputs[some], sweeps, spans, strict=True)
        ]


class Surface(Strict):
    """The predictions over two inputs, with the others held where they are."""

    axes: list[str] = Field(min_length=2, max_length=2)
    at: list[Cell] | None = None
    points: int = Field(33, ge=2, le=101)

    def answer(self, model: Model) -> ResponseSurface:
        places = [_place(model, name, "axes") for name in self.axes]
        if places[0] == places[1]:
            raise Refused("axes: choose two different inputs")
        sweeps = [_sweep(model.inputs[place], self.points) for place in places]
        centre, plane = _point(model, self.at), lattice(sweeps)
        raw = centre.repeat(plane.shape[1], axis=1)
        raw[places] = plane
        found, shape = model.foresee(raw, None), [len(sweep) for sweep in sweeps]
        columns = [model.inputs[place] for place in places]
        return {
            "axes": self.axes,
            "at": _cells(model, centre),
            "grid": [[c.show(v) for v in sweep] for c, sweep in zip(columns, sweeps, strict=True)],
            "surfaces": found.outputs.reshape(-1, *shape),
            "extrapolated": found.extrapolated.reshape(shape).tolist(),
        }


class Optimise(Strict):
    """The inputs that give the best prediction, among those as near the data as rows are."""

    goal: Literal["maximise", "minimise", "maximize", "minimize"] | float = "maximise"
    target: str | None = Field(None, description="The first by default.")
    fixed: dict[str, Cell] = Field(default_factory=dict)
    interval: Level = 0.95

    def answer(self, model: Model) -> Optimum:
        names = {each.name: index for index, each in enumerate(model.targets)}
        target = 0 if self.target is None else choose(names, self.target, "target")
        places = [_place(model, name, "fixed") for name in self.fixed]
        starts = _anchors(model).copy()
        if places:
            held = [model.inputs[place] for place in places]
            starts[places] = read_rows(held, [list(self.fixed.values())], "fixed")
        best = self._search(model, target, starts, places)
        found = model.foresee(best, self.interval)
        return {"inputs": _cells(model, best), **_first(found)}

    def _search(self, model: Model, target: int, starts: Array, fixed: list[int]) -> Array:
        """Random steps that shrink, from the best of the training rows."""
        inputs, support, rng = model.inputs, model.support, np.random.default_rng(0)
        low, high = np.array([(each.low, each.high) for each in inputs]).T[..., None]
        free = np.array([c.kind != "category" and i not in fixed for i, c in enumerate(inputs)])
        limits = np.array([[support.near if support else 0.0], [1.0]]) + 1e-6

        def excess(raw: Array) -> Array:
            """Above 1 for rows further from the data, or more strained, than its own rows are."""
            if model.region is None:
                return np.zeros(raw.shape[1])
            return np.asarray((model.region.measure(raw) / limits).max(axis=0))

        # If the fixed values are themselves far from the data, stray no further than they must.
        leash = max(1.0, 1.2 * excess(starts).min())

        def costs(raw: Array) -> Array:
            y, disagreement = (each[target] for each in model.consensus(raw))
            if isinstance(self.goal, float):
                cost = np.abs(y - self.goal)
            else:
                # A search finds where a model errs in its favour, so trust only what all agree on.
                cost = (-y if self.goal.startswith("max") else y) + DOUBT * disagreement
            cost[excess(raw) > leash] = np.inf
            return np.where(np.isnan(cost), np.inf, cost)

        points = starts[:, costs(starts).argsort(kind="stable")[:SEARCHES]]
        for size in np.geomspace(0.3, 1e-4, ROUNDS):
            tries = points.repeat(TRIES, axis=1)
            steps = size * (high - low) * rng.standard_normal(tries.shape)
            steps *= rng.random(tries.shape) < 0.6  # so that it can slide along a bound
            steps[:, ::TRIES] = 0
            tries[free] = (tries + steps).clip(low, high)[free]
            scores = costs(tries).reshape(-1, TRIES)
            points = tries[:, scores.argmin(axis=1) + TRIES * np.arange(len(scores))]
        return points[:, [scores.min(axis=1).argmin()]]


def _shown(found: Prediction, rows: slice = slice(None)) -> Predictions:
    return {
        "outputs": found.outputs.T[rows].tolist(),
        "lower": None if found.lower is None else found.lower.T[rows].tolist(),
        "upper": None if found.upper is None else found.upper.T[rows].tolist(),
        "extrapolated": found.extrapolated[rows].tolist(),
    }


def _first(found: Prediction) -> OnePrediction:
    shown = _shown(found, slice(1))
    return {
        "outputs": shown["outputs"][0],
        "lower": shown["lower"][0] if shown["lower"] else None,
        "upper": shown["upper"][0] if shown["upper"] else None,
        "extrapolated": shown["extrapolated"][0],
    }


def _place(model: Model, name: str, where: str) -> int:
    return int(choose({each.name: i for i, each in enumerate(model.inputs)}, name, where))


def _in_order(model: Model, row: dict[str, Cell]) -> list[Cell]:
    for name in row.keys() - {each.name for each in model.inputs}:
        _place(model, name, "inputs")
    return [row.get(each.name) for each in model.inputs]


def _cells(model: Model, point: Array) -> list[Cell]:
    return [column.show(value) for column, value in zip(model.inputs, point[:, 0], strict=True)]


def _anchors(model: Model) -> Array:
    """Training rows with their blanks filled in, or else the one typical row."""
    typical = np.array([[each.typical] for each in model.inputs])
    return np.where(np.isnan(raw := model.support.raw), typical, raw) if model.support else typical


def _point(model: Model, cells: list[Cell] | None) -> Array:
    if cells is not None:
        return read_rows(model.inputs, [cells], "at")
    # The medians together may be a row unlike any real one, so take the real one nearest to them.
    anchors = _anchors(model)
    typical, spans = np.array([(c.typical, c.high - c.low or 1) for c in model.inputs]).T[..., None]
    return anchors[:, [np.abs((anchors - typical) / spans).sum(axis=0).argmin()]]


def _sweep(column: Input, points: int) -> Array:
    if column.kind == "category":
        return np.arange(min(len(column.levels), MOST_LEVELS_SHOWN), dtype=float)
    return np.linspace(column.low, column.high, points)
