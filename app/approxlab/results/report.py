"""How good a model is, judged on rows that it had not seen, and what to beware of."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import starmap

import numpy as np

from approxlab.arrays import Array, Indices
from approxlab.data.encoding import Input
from approxlab.data.observations import Observations
from approxlab.data.scaling import varies
from approxlab.results.band import Band
from approxlab.results.model import Model, Target
from approxlab.results.support import Support
from approxlab.schema import Json

MOST_POINTS = 2000
SURE = 2.0  # standard errors by which one model must beat another
OBVIOUS = 0.5  # or the share of the other's squared error that it must get below
TELLING = 0.995  # the R² above which one input is said to give the target away
STRAY = 10  # times the range of the other values
UNSEEN = {"random": "rows it has not seen", "time": "later rows", "group": "new groups"}


@dataclass(frozen=True)
class HeldOut:
    """One target's predictions for rows that the predicting model was not fitted to."""

    actual: Array
    predicted: Array
    disagreement: Array
    linear: Array  # what a linear fit to the same training rows predicted
    mean: Array  # and their mean
    blocks: Indices  # which rows were held out together
    units: Indices  # which rows are too alike to count as separate evidence


def rmse(errors: Array) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))


def beats(errors: Array, rival: Array, units: Indices) -> bool:
    """Whether these errors are smaller beyond chance. The rows of a unit count as one."""
    own, other = np.square(errors), np.square(rival)
    gains = np.bincount(units, other - own)[np.unique(units)]
    sure = len(gains) > 1 and gains.mean() > SURE * gains.std(ddof=1) / len(gains) ** 0.5
    return bool(sure or own.mean() < OBVIOUS * other.mean())


def metrics(actual: Array, predicted: Array) -> Json:
    errors, spread = actual - predicted, float(actual.std())
    r2 = 1 - (rmse(errors) / spread) ** 2 if varies(actual[None])[0] else None
    return {"rmse": rmse(errors), "mae": float(np.abs(errors).mean()), "r2": r2}


def _standard_error(held: HeldOut) -> float:
    """Of the RMSE: from how the squared errors scatter over rows or, if more, over blocks."""
    errors = held.actual - held.predicted
    if not (size := rmse(errors)):
        return 0.0
    squares = (errors / size) ** 2
    blocks = np.array([squares[held.blocks == block].mean() for block in np.unique(held.blocks)])
    scatters = [each.std(ddof=1) / len(each) ** 0.5 for each in (squares, blocks) if len(each) > 1]
    return float(size * max(scatters, default=1.0) / 2)


def importance(model: Model, raw: Array) -> Array:
    """(targets, inputs): how far each input alone moves a prediction, as a standard deviation.

    It is the total effect of sensitivity analysis: the input is swapped with another row's.
    """
    rng = np.random.default_rng(0)
    count = min(max(20_000 // len(raw), 20), 1000)
    sample, donors = (raw[:, rng.integers(raw.shape[1], size=count)] for _ in range(2))
    swapped = np.repeat(sample[:, None], len(raw) + 1, axis=1)
    swapped[range(len(raw)), range(len(raw))] = donors
    # A swap between inputs that go together makes an unreal row, whose prediction may be wild.
    low, high = np.array([(each.low, each.high) for each in model.targets]).T[..., None]
    outputs = model.predict(swapped.reshape(len(raw), -1)).clip(low, high)
    outputs = outputs.reshape(-1, len(raw) + 1, count)
    return np.asarray(np.sqrt(np.square(outputs[:, :-1] - outputs[:, -1:]).mean(axis=2) / 2))


def _explained(x: Array, y: Array) -> float:
    """The R² of the best curve in x alone, from how y differs between neighbours in x."""
    known = ~np.isnan(x)
    if known.sum() < 20 or not varies(y[None, known])[0]:
        return 0.0
    ties = np.random.default_rng(0).random(known.sum())  # the table's order must not help
    ordered = y[known][np.lexsort((ties, x[known]))]
    return float(1 - (rmse(np.diff(ordered)) / ordered.std()) ** 2 / 2)


def _stray(column: Input, values: Array) -> str | None:
    """A value so far from all the others that it squeezes them together."""
    distinct = np.unique(values[~np.isnan(values)])
    if column.kind != "number" or len(distinct) < 10:
        return None
    for end, rest in ((distinct[-1], distinct[:-1]), (distinct[0], distinct[1:])):
        if np.abs(rest - end).min() > STRAY * np.ptp(rest):
            return (
                f"In {column.name!r}, {end:g} is far from every other value, and spoils the fit. "
                "If it is a mistake or marks a missing value, correct it and fit again."
            )
    return None


def _giveaways(data: Observations) -> list[str]:
    name, y, rows = data.targets[0].name, data.y[0], slice(None, None, -(-data.rows // 20_000))
    return [
        f"{column.name!r} alone nearly determines {name!r}. If it is worked out from "
        "the target, or will not be known beforehand, leave it out."
        for column, x in zip(data.inputs, data.raw, strict=True)
        if len(data.inputs) > 1 and _explained(x[rows], y[rows]) > TELLING
    ]


class Checked:
    """A table, and what to beware of in it whatever the model."""

    def __init__(self, data: Observations) -> None:
        self.data = data
        constant = (
            each.name for each in data.inputs if each.low == each.high and not each.may_be_blank
        )
        self.cautions = [f"Input {name!r} is the same in every row." for name in constant]
        columns = zip((*data.inputs, *data.targets), (*data.raw, *data.y), strict=True)
        self.cautions += filter(None, starmap(_stray, columns))
        # None for a target that is constant.
        self._giveaways = [
            _giveaways(own) if varies(own.y)[0] else None
            for own in map(data.of_target, range(len(data.targets)))
        ]

    def of_target(self, index: int, held: HeldOut | None) -> list[str]:
        name, giveaways = self.data.targets[index].name, self._giveaways[index]
        if giveaways is None:
            return [f"Target {name!r} is the same in every row."]
        if held and not beats(held.actual - held.predicted, held.actual - held.mean, held.units):
            return [
                f"The model predicts {name!r} no better than its mean does, beyond chance. These "
                "inputs may say nothing about it.",
                *giveaways,
            ]
        return giveaways


def _judged(target: Target, held: HeldOut | None, way: str) -> tuple[Target, Json]:
    if held is None:
        return target, {
            "summary": f"No rows were held out, so the error in {target.name} is unknown."
        }
    errors = held.actual - held.predicted
    periods = held.blocks if way == "time" else None
    band = Band.calibrate(held.predicted, errors, held.disagreement, periods)
    usual = float(f"{band.half_width(held.predicted, held.disagreement, 0.95).mean():.2g}")
    shown = np.linspace(0, len(errors) - 1, min(len(errors), MOST_POINTS)).round().astype(int)
    unit = f" {target.unit}" if target.unit else ""
    findings: Json = {
        "summary": f"Predicts {target.name} to about ±{usual:,g}{unit} on {UNSEEN[way]}.",
        **metrics(held.actual, held.predicted),
        "rmse_se": _standard_error(held),
        "rows": len(errors),
        "linear": metrics(held.actual, held.linear),
        "mean": metrics(held.actual, held.mean),
        "actual": held.actual[shown].tolist(),
        "predicted": held.predicted[shown].tolist(),
    }
    return target.model_copy(update={"rmse": rmse(errors), "band": band}), findings


def assessed(model: Model, checked: Checked, held: Sequence[HeldOut | None], facts: Json) -> Model:
    """The model with its errors, intervals, support and report.

    `facts` go into the report: `split` with its `by` and `description`, `notes`, and any others.
    """
    targets: list[Target] = []
    findings: list[Json] = []
    data, cautions = checked.data, list(checked.cautions)
    for index, effects in enumerate(importance(model, data.raw).tolist()):
        target, found = _judged(model.targets[index], held[index], facts["split"]["by"])
        ranked = sorted(
            zip(effects, (each.name for each in data.inputs), strict=True), reverse=True
        )
        found["importance"] = [{"input": name, "effect": effect} for effect, name in ranked]
        targets.append(target)
        findings.append({"name": target.name, "unit": target.unit} | found)
        cautions += checked.of_target(index, held[index])
    report = {
        "summary": " ".join(each["summary"] for each in findings),
        "rows": data.rows,
        "weights": model.size,
        "networks": len(model.members),
        "targets": findings,
        "warnings": cautions,
    }
    support = model.support or Support.of(data.inputs, data.raw)
    return model.model_copy(
        update={"targets": targets, "support": support, "report": report | facts}
    )


def targets_of(data: Observations) -> list[Target]:
    return [Target(name=t.name, unit=t.unit, low=t.low, high=t.high) for t in data.targets]
