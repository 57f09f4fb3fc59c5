"""From the user's columns to the numbers that a network takes.

Raw values are an (inputs, rows) array: a number, a date as days since 1970, or the index of a
category's level, with NaN for a blank.
"""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property
from math import inf, isfinite, isnan, nan
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from approxlab.arrays import Array, Flags
from approxlab.schema import Refused, Strict

Cell = float | str | None

MOST_LEVELS = 40  # of a category that get a feature each; rarer ones share the absence of all
FEW_ROWS = 16  # are read faster cell by cell
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
DAYS = -719_162, 2_932_896  # the years 1 to 9999


class Input(Strict):
    """A column that a model reads, as its training rows showed it."""

    name: str
    kind: Literal["number", "date", "category"] = "number"
    unit: str | None = None
    low: float
    high: float
    typical: float  # the median, or the commonest level
    levels: list[str] = Field(default_factory=list)
    # Only if training rows had blanks here has the model learnt what one means.
    may_be_blank: bool = False

    @model_validator(mode="after")
    def _can_be_shown(self) -> Self:
        least, most = {"category": (0, len(self.levels) - 1), "date": DAYS}.get(
            self.kind, (-inf, inf)
        )
        if not least <= self.low <= self.typical <= self.high <= most:
            raise ValueError(f"low, typical and high must rise, from {least} to {most} at most")
        return self

    @cached_property
    def codes(self) -> dict[str, int]:
        return {level: code for code, level in enumerate(self.levels)}

    def read(self, cell: Cell) -> float:
        """A cell's raw value. Raises ValueError, saying why, if it has none."""
        if isinstance(cell, str):
            cell = cell.strip()
        if cell is None or cell == "" or (isinstance(cell, float) and isnan(cell)):
            if not self.may_be_blank:
                raise ValueError("it is blank, and no training row was")
            return nan
        if self.kind == "category":
            label = cell if isinstance(cell, str) else f"{cell:.15g}"
            if label not in self.codes:
                known = ", ".join(self.levels[:8]) + ", …" * (len(self.levels) > 8)
                raise ValueError(f"{label[:40]!r} is not one of {known}")
            return self.codes[label]
        if isinstance(cell, str) and self.kind == "date":
            try:
                moment = datetime.fromisoformat(cell)
            except ValueError:
                raise ValueError(f"{cell[:40]!r} is not a date such as 2024-12-31") from None
            return (moment.replace(tzinfo=moment.tzinfo or UTC) - EPOCH) / timedelta(days=1)
        if isinstance(cell, str) or not isfinite(cell):
            raise ValueError(f"{str(cell)[:40]!r} is not a finite number")
        return cell

    def show(self, value: float) -> Cell:
        """The cell that reads as this raw value."""
        if isnan(value):
            return None
        if self.kind == "date":
            moment = EPOCH + timedelta(seconds=round(value * 86_400))
            return moment.replace(tzinfo=None).isoformat()
        return self.levels[int(value)] if self.kind == "category" else float(value)


def read_rows(
    inputs: Sequence[Input], rows: Sequence[Sequence[Cell]], where: str = "inputs"
) -> Array:
    """Raw values from rows of cells, or a refusal that names the first bad one."""
    raw = np.empty((len(inputs), len(rows)))
    for index, row in enumerate(rows):
        if len(row) != len(inputs):
            names = ", ".join(each.name for each in inputs[:20])
            raise Refused(
                f"{where}: row {index} has {len(row)} value(s), not {len(inputs)} ({names})"
            )
    for place, (column, cells) in enumerate(zip(inputs, zip(*rows, strict=True), strict=False)):
        if len(cells) > FEW_ROWS and column.kind == "number" and {*map(type, cells)} == {float}:
            raw[place] = cells
            if np.isfinite(raw[place]).all():
                continue
        values = []
        try:
            for cell in cells:
                values.append(column.read(cell))
        except ValueError as error:
            raise Refused(f"{where}: row {len(values)}, {column.name}: {error}") from None
        raw[place] = values
    return raw


class Feature(Strict):
    """One input of a network: (g(x) − offset) / spread, where x is a raw value and g is

    value: x          log: ln(max(x + shift, floor))
    level: 1 if x is `level`, else 0          blank: 1 if x is blank, else 0

    For `value` and `log`, a blank x stands for the input's typical value.
    """

    input: int = Field(ge=0)
    kind: Literal["value", "log", "level", "blank"] = "value"
    level: int = Field(0, ge=0)
    shift: float = 0.0
    floor: float = Field(1e-300, gt=0)
    offset: float = 0.0
    spread: float = Field(1.0, gt=0)

    def label(self, inputs: Sequence[Input]) -> str:
        column = inputs[self.input]
        if self.kind == "level":
            return f"{column.name} = {column.levels[self.level]}"
        return {"value": "{}", "log": "ln {}", "blank": "{} is blank"}[self.kind].format(
            column.name
        )


class Encoder:
    """(inputs, rows) to (features, rows), in a few NumPy calls however many features there are."""

    def __init__(self, inputs: Sequence[Input], features: Sequence[Feature]) -> None:
        def column(name: str) -> Array:
            return np.array([getattr(each, name) for each in features], float)[:, None]

        def where(test: Callable[[Feature], bool]) -> Flags | None:
            flags = np.array([test(each) for each in features], bool)[:, None]
            return flags if flags.any() else None

        self._sources = np.array([each.input for each in features], int)
        self._typical = np.array([inputs[each.input].typical for each in features])[:, None]
        self._level, self._shift, self._floor = map(column, ("level", "shift", "floor"))
        self._offset, self._spread = map(column, ("offset", "spread"))
        self._filled = where(lambda f: f.kind in ("value", "log") and inputs[f.input].may_be_blank)
        self._levels = where(lambda feature: feature.kind == "level")
        self._blanks = where(lambda feature: feature.kind == "blank")
        self._logs = where(lambda feature: feature.kind == "log")

    def __call__(self, raw: Array) -> Array:
        x = raw.take(self._sources, axis=0).astype(float, copy=False)
        if self._filled is not None:
            np.copyto(x, self._typical, where=np.isnan(x) & self._filled)
        if self._levels is not None:
            np.copyto(x, x == self._level, where=self._levels)
        if self._blanks is not None:
            np.copyto(x, np.isnan(x), where=self._blanks)
        if (logs := self._logs) is not None:
            np.add(x, self._shift, out=x, where=logs)
            np.maximum(x, self._floor, out=x, where=logs)
            np.log(x, out=x, where=logs)
        x -= self._offset
        x /= self._spread
        return x


def encode(inputs: Sequence[Input], features: Sequence[Feature], raw: Array) -> Array:
    return Encoder(inputs, features)(raw)


def plain_features(inputs: Sequence[Input], raw: Array) -> list[Feature]:
    """Each number as it is, a flag for each common level, and a flag for blanks. Unscaled."""
    features = []
    for index, (column, values) in enumerate(zip(inputs, raw, strict=True)):
        if column.kind == "category":
            counts = np.bincount(values[~np.isnan(values)].astype(int))
            common = np.argsort(-counts, kind="stable")[
                : min(MOST_LEVELS, np.count_nonzero(counts))
            ]
            # Of two levels and no blanks, one flag says it all.
            flagged = common[:1] if len(column.levels) == 2 and not column.may_be_blank else common
            features += [Feature(input=index, kind="level", level=int(k)) for k in sorted(flagged)]
        else:
            features.append(Feature(input=index))
            if np.isnan(values).any():
                features.append(Feature(input=index, kind="blank"))
    return features


def rescaled(features: Sequence[Feature], offset: Array, spread: Array) -> list[Feature]:
    """Unscaled features, scaled."""
    scalings = zip(features, offset.tolist(), spread.tolist(), strict=True)
    return [each.model_copy(update={"offset": o, "spread": s}) for each, o, s in scalings]
