"""Where a session's rows come from, and which of them it may train on."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import isqrt
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import ConfigDict, Field, PrivateAttr, model_validator

from approxlab.arrays import Array
from approxlab.data import formulas
from approxlab.data.encoding import Encoder, Feature, encode, plain_features
from approxlab.data.observations import LARGEST, Observations, numbers, observe
from approxlab.data.problems import PROBLEMS, Problem
from approxlab.data.splits import Split, alike, clock
from approxlab.data.suggestions import usual_inputs, usual_targets
from approxlab.data.tables import Table, load_table
from approxlab.schema import (
    Json,
    Like,
    Limits,
    Matrix,
    Refused,
    Seed,
    Strict,
    choose,
    parse,
    setting,
)

LEAST_TO_SPLIT = 20  # rows
Value = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]
Interval = Annotated[list[Value], Field(min_length=2, max_length=2)]


@dataclass(frozen=True)
class Examples:
    """Rows in the data's own units, a column an example."""

    x: Array
    y: Array
    domain: Array  # (inputs, 2): the range to plot
    titles: list[str]
    truth: Callable[[Array], Array] | None = None  # the noiseless targets anywhere, if known
    classes: bool = False
    dataset: Observations | None = None  # the columns that x encodes, if it came from a table

    @classmethod
    def measured(cls, x: Array, y: Array, dataset: Observations | None = None) -> Self:
        domain = np.column_stack([x.min(axis=1), x.max(axis=1)])
        titles = [each.name for each in dataset.targets] if dataset else _names("y", len(y))
        classes = bool(((y == 0) | (y == 1)).all() and y.min() < y.max())
        return cls(x, y, domain, titles, None, classes, dataset)

    @cached_property
    def observations(self) -> Observations:
        if self.dataset:
            return self.dataset
        inputs = [numbers(name, row) for name, row in zip(self.inputs, self.x, strict=True)]
        targets = [numbers(name, row) for name, row in zip(self.outputs, self.y, strict=True)]
        return Observations(inputs, targets, self.x, self.y)

    @cached_property
    def features(self) -> list[Feature]:
        return plain_features(self.observations.inputs, self.observations.raw)

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.observations.inputs, self.features)

    @property
    def inputs(self) -> list[str]:
        if self.dataset:
            return [feature.label(self.dataset.inputs) for feature in self.features]
        return _names("x", len(self.x))

    @property
    def outputs(self) -> list[str]:
        return self.titles if self.dataset else _names("y", len(self.y))


def _names(letter: str, count: int) -> list[str]:
    return [letter] if count == 1 else [f"{letter}{index + 1}" for index in range(count)]


class Source(Strict):
    split: Split | None = None
    scale: bool | None = setting(
        None, "Scale", "Train on inputs and targets brought to unit size by the training rows."
    )

    @property
    def is_lecture(self) -> bool:
        return False

    @property
    def is_users(self) -> bool:
        """Whether it is the user's own, and so gets the defaults that guard against overfitting."""
        return True

    @property
    def wants_scaling(self) -> bool:
        return True

    @abstractmethod
    def size(self, limits: Limits) -> tuple[int, int, int]:
        """Rows, inputs and outputs, found without making them. Checks its own limits."""

    @abstractmethod
    def make(self) -> Examples: ...

    @cached_property
    def examples(self) -> Examples:
        return self.make()

    def observations(self) -> Observations:
        return self.examples.observations

    def usual_split(self) -> Split | None:
        """Too few different rows cannot spare any."""
        data = self.examples.observations
        if alike(np.vstack([data.raw, data.y])).max() + 1 < LEAST_TO_SPLIT:
            return None
        return Split(test=0.15, by="time" if clock(data) else None)


class Sampled(Source):
    """Rows drawn from formulas."""

    samples: int = setting(400, "Samples", "How many rows to draw.", ge=1)
    noise: float = setting(
        0.0, "Noise", "The standard deviation added to the targets.", ge=0, le=LARGEST
    )
    seed: Seed = setting(0, "Data seed", "Draws the sample points and the noise.")

    @abstractmethod
    def definition(self) -> Problem: ...

    def usual_split(self) -> Split | None:
        return Split(test=0.15) if self.is_users and self.samples >= LEAST_TO_SPLIT else None

    def size(self, limits: Limits) -> tuple[int, int, int]:
        problem = self.definition()
        limits.check("max_formula_variables", len(problem.domain), "variables")
        limits.check("max_formula_length", max(map(len, problem.formulas)), "characters")
        return self.samples, len(problem.domain), len(problem.formulas)

    def make(self) -> Examples:
        problem = self.definition()
        domain = np.array(problem.domain)
        functions = [formulas.read(text, len(domain)) for text in problem.formulas]

        def truth(x: Array) -> Array:
            with np.errstate(all="ignore"):
                return np.array([function(x) for function in functions], dtype=float)

        rng = np.random.default_rng([self.seed, 1])
        x = _points(domain, self.samples, rng, regular=not problem.classes)
        y = truth(x)
        for output, row in np.argwhere(~(np.abs(y) <= LARGEST))[:1]:
            where = ", ".join(f"{value:.6g}" for value in x[:, row])
            raise Refused(
                f"The formula {problem.formulas[output][:60]!r} has no finite value below "
                f"{LARGEST:g} at ({where}). Choose a domain without that point."
            )
        if self.noise and problem.classes:  # blur the boundary, so that the labels stay 0 and 1
            y = truth(x + rng.normal(0, self.noise, x.shape))
        elif self.noise:
            y += rng.normal(0, self.noise, y.shape)
        named = zip(_names("y", len(y)), problem.formulas, strict=True)
        titles = list(problem.labels) or [f"{name} = {text}" for name, text in named]
        return Examples(x, y, domain, titles, truth, problem.classes)


def _points(domain: Array, samples: int, rng: np.random.Generator, regular: bool) -> Array:
    """An even grid for one input, or for two and a square number; otherwise uniform points."""
    side = {1: samples, 2: isqrt(samples)}.get(len(domain), 0)
    if regular and side ** len(domain) == samples:
        return lattice([np.linspace(low, high, side) for low, high in domain])
    return rng.uniform(domain[:, :1], domain[:, 1:], (len(domain), samples))


def lattice(axes: list[Array]) -> Array:
    """Every combination of the coordinates, the last varying fastest: (len(axes), points)."""
    return np.array([axis.ravel() for axis in np.meshgrid(*axes, indexing="ij")])


class BuiltIn(Sampled):
    """One of the problems in `GET /problems`."""

    problem: str = Field("fap2d", json_schema_extra={"enum": [*PROBLEMS]})

    @property
    def is_lecture(self) -> bool:
        return self.problem == "fap2d"

    @property
    def is_users(self) -> bool:
        return False

    @property
    def wants_scaling(self) -> bool:
        return self.definition().scale

    def definition(self) -> Problem:
        return PROBLEMS[self.problem]


class Typed(Sampled):
    """Formulas in x1 … xn, one an output."""

    formula: list[str] = Field(min_length=1)
    domain: list[Interval] = Field(min_length=1, description="[low, high] for each input.")

    @model_validator(mode="after")
    def _rising(self) -> Self:
        if any(low >= high for low, high in self.domain):
            raise ValueError("each range in domain must be [low, high] with low < high")
        return self

    def definition(self) -> Problem:
        domain = tuple((low, high) for low, high in self.domain)
        return Problem("", "", tuple(self.formula), domain, self.samples)


class Rows(Source):
    """Numbers given outright, a row an example."""

    x: list[list[Value]] = Field(min_length=1)
    y: list[list[Value]] = Field(min_length=1)

    @model_validator(mode="after")
    def _rectangular(self) -> Self:
        if len(self.x) != len(self.y):
            raise ValueError(f"x has {len(self.x)} rows but y has {len(self.y)}")
        _require_width(self.x, len(self.x[0]) or 1, "x")
        _require_width(self.y, len(self.y[0]) or 1, "y")
        return self

    def size(self, limits: Limits) -> tuple[int, int, int]:
        rows, inputs, outputs = len(self.x), len(self.x[0]), len(self.y[0])
        limits.check("max_inline_cells", rows * (inputs + outputs), "values in x and y")
        return rows, inputs, outputs

    def make(self) -> Examples:
        return Examples.measured(np.array(self.x).T, np.array(self.y).T)


class Uploaded(Source):
    """Columns of a dataset."""

    model_config = ConfigDict(json_schema_extra={"required": ["dataset"]})

    dataset: str
    table: str = Field(
        pattern=r"^[0-9a-f-]+$",
        description="Which reading of the dataset. The server fills in the present one.",
    )
    inputs: list[str] | None = None
    targets: Annotated[list[str], Field(min_length=1)] | None = None
    _table: Table = PrivateAttr()
    _notes: list[str] = PrivateAttr()

    def opened(self, folder: Path) -> Self:
        """With its table, and the usual choice of any columns that were not named."""
        table = load_table(folder / f"{self.table}.table")
        targets = self.targets or usual_targets(table, self.inputs or ())
        usual, reasons = usual_inputs(table, targets)
        inputs = usual if self.inputs is None else self.inputs
        source = self.model_copy(update={"inputs": inputs, "targets": targets})
        source._table = table
        source._notes = [
            f"{name!r} is not an input: {why}."
            for name, why in reasons.items()
            if name not in inputs
        ]
        return source

    def size(self, limits: Limits) -> tuple[int, int, int]:
        return self._observed.rows, len(self._features), len(self._observed.targets)

    def observations(self) -> Observations:
        return self._observed

    @cached_property
    def _observed(self) -> Observations:
        return self._observe(every_target=False)

    @cached_property
    def _features(self) -> list[Feature]:
        return plain_features(self._observed.inputs, self._observed.raw)

    def _observe(self, every_target: bool) -> Observations:
        data = observe(self._table, self.inputs or [], self.targets or [], every_target)
        data.notes.extend(self._notes)
        return data

    def make(self) -> Examples:
        data, features = self._observed, self._features
        if np.isnan(data.y).any():  # one network for all the targets needs all of them in a row
            data = self._observe(every_target=True)
            features = plain_features(data.inputs, data.raw)
        return Examples.measured(encode(data.inputs, features, data.raw), data.y, data)


DataSettings = Annotated[Json, Like(BuiltIn | Typed | Rows | Uploaded)]


def _require_width(rows: Matrix, width: int, name: str) -> None:
    if set(map(len, rows)) != {width}:
        index = next(index for index, row in enumerate(rows) if len(row) != width)
        raise Refused(f"{name}: row {index} has {len(rows[index])} value(s), not {width}")


def read_source(given: Json, limits: Limits, tables: Path) -> Source:
    """Check a request's `data`, and fill in its defaults. `tables` is where datasets are kept."""
    source: Source
    if "dataset" in given:
        source = parse(Uploaded, given, "data").opened(tables)
    elif "formula" in given or "domain" in given:
        source = parse(Typed, given, "data")
    elif "x" in given or "y" in given:
        source = parse(Rows, given, "data")
    else:
        problem = choose(PROBLEMS, given.get("problem", "fap2d"), "data.problem")
        source = parse(BuiltIn, {"samples": problem.samples} | given, "data")
    rows, inputs, outputs = source.size(limits)
    columns = inputs + outputs
    limits.check("max_rows", rows, "rows")
    limits.check("max_columns", columns, "columns")
    limits.check("max_cells", rows * columns, "values in the table")
    defaults: Json = {"scale": True} if source.scale is None and source.wants_scaling else {}
    if "split" not in given:
        defaults["split"] = source.usual_split()
    return source.model_copy(update=defaults)
