"""From the trials to a committee, a leaderboard, and a model file for each of its rows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from approxlab.arrays import Array
from approxlab.data.splits import Split, clock
from approxlab.data.tables.table import quoted
from approxlab.results.exports import cell_formula
from approxlab.results.model import Model, pooled
from approxlab.results.report import Checked, HeldOut, assessed, rmse, targets_of
from approxlab.results.support import Support
from approxlab.schema import Json, Refused
from approxlab.training.autofit.candidates import Candidate
from approxlab.training.autofit.ground import Ground, ground
from approxlab.training.autofit.stacking import shares
from approxlab.training.autofit.survey import Survey
from approxlab.training.autofit.trials import Fit, Trial
from approxlab.training.spec import Tasks
from approxlab.training.study import Progress, Smallest, Standing

NEARLY = 1.1  # times the best error: what the small model may have


@dataclass(frozen=True)
class Verdict:
    """On one target. `held` has the committee's held-out predictions, then each candidate's."""

    shares: Array
    held: list[HeldOut]


@dataclass(frozen=True)
class Entry:
    """A row of the leaderboard. For each target: its fits with their shares, and its evidence."""

    name: str
    fits: list[list[tuple[Fit, float]]]
    held: list[HeldOut | None]


def judge(
    tasks: Tasks,
    data: bytes,
    split: Split,
    target: int,
    tried: Sequence[tuple[Candidate, Array]],
    positive: bool,
) -> Verdict:
    """`tried` has each candidate's held-out predictions, fold after fold; the baselines first.

    The shares that predict a fold are chosen on the other folds, so that the committee's error
    owes nothing to having picked the winners.
    """
    table = ground(tasks, data)
    tests = [fold.test for fold in table.folds(target, split)]
    actual = table.targets[target].y[0, np.concatenate(tests)]
    blocks = np.repeat(np.arange(len(tests)), [len(rows) for rows in tests])
    units = np.arange(len(actual)) if split.by == "random" else blocks
    predicted = np.array([values for _, values in tried])
    simple = np.array([each.role in ("mean", "linear", "simple") for each, _ in tried])
    allowed = np.isfinite(predicted).all(axis=1)
    allowed &= [not (positive and each.role == "linear") for each, _ in tried]
    errors, committee = actual - predicted, np.empty((2, len(actual)))
    with np.errstate(all="ignore"):
        for block in range(len(tests)):
            own = blocks == block
            say = shares(errors[:, ~own], simple, allowed, units[~own])
            committee[:, own] = pooled(say[say > 0], predicted[say > 0][:, own])
        final = shares(errors, simple, allowed, units)
    each = [(committee[0], committee[1]), *((values, 0 * actual) for values in predicted)]
    return Verdict(
        final, [HeldOut(actual, p, d, predicted[1], predicted[0], blocks, units) for p, d in each]
    )


def second_opinion(
    tasks: Tasks, data: bytes, split: Split, target: int, trials: Sequence[Sequence[Trial]]
) -> float:
    """The RMSE of some candidates' average, on the folds of another split."""
    table = ground(tasks, data)
    rows = np.concatenate([fold.test for fold in table.folds(target, split)])
    average = np.mean([np.concatenate([t.predicted for t in folds]) for folds in trials], axis=0)
    return rmse(table.targets[target].y[0, rows] - average)


def _description(table: Ground, split: Split, folds: int) -> str:
    if not folds:
        return "There are too few different rows to hold any out."
    if split.by == "time":
        name = split.time or clock(table.data)
        order = f"by {name!r}" if name else "in the table's order"
        return f"Measured on the last {folds} blocks {order}, each predicted from earlier rows."
    units = f"groups that agree in {quoted(split.group, 8)}" if split.group else "random rows"
    return f"Cross-validated on {folds} folds of {units}."


def _facts(table: Ground, survey: Survey, others: list[float], refitted: bool) -> Json:
    split, notes = survey.split, list(table.data.notes)
    description = f"{survey.reason} {_description(table, split, max(survey.folds))}".strip()
    if not refitted:
        notes.append(
            "The search was cut short, so not every model was tried, and some networks were not "
            "refitted on all the rows."
        )
    other = None
    if survey.other and others:
        other = {
            "split": survey.other.model_dump(include={"by", "group"}, exclude_none=True),
            "description": _description(table, survey.other, max(survey.other_folds)),
            "rmse": others,
        }
    shown = split.model_dump(include={"by", "group", "time"}) | {"description": description}
    return {"split": shown, "other_split": other, "notes": notes}


def _model(table: Ground, name: str, entry: Entry) -> Model:
    members = [fit.member(share) for fits in entry.fits for fit, share in fits]
    used = sorted({member.encoding for member in members})
    return Model(
        name=name,
        inputs=table.data.inputs,
        targets=targets_of(table.data),
        encodings=[table.encodings[index] for index in used],
        members=[m.model_copy(update={"encoding": used.index(m.encoding)}) for m in members],
    )


def _smallest(rows: list[Standing], models: list[Model]) -> Smallest | None:
    """The smallest row that is nearly as good as the first; failing that, the best small one."""
    best = np.array(rows[0]["rmse"], dtype=float)
    floor = 1e-6 * np.array([each.high - each.low or 1 for each in models[0].targets])
    ratios = [
        np.nan_to_num(np.max((np.array(r["rmse"], float) + floor) / (best + floor)), nan=1)
        for r in rows
    ]
    for row in sorted(range(len(rows)), key=lambda r: (max(ratios[r], NEARLY), rows[r]["weights"])):
        with suppress(Refused):  # too large for one cell
            if models[row].size <= 400 * len(best):
                formulas = cell_formula(models[row])
                return {**rows[row], "ratio": float(ratios[row]), "formulas": formulas}
    return None


def conclude(
    tasks: Tasks,
    data: bytes,
    name: str,
    survey: Survey,
    entries: list[Entry],
    others: list[float],
    refitted: bool,
) -> tuple[Progress, list[bytes]]:
    """The leaderboard, and each row's model file. Only the first has the support, to save room."""
    table = ground(tasks, data)
    support = Support.of(table.data.inputs, table.data.raw)
    facts, checked = _facts(table, survey, others, refitted), Checked(table.data)

    def score(entry: Entry) -> float:
        return float(
            np.sum([np.log(rmse(h.actual - h.predicted) + 1e-300) for h in entry.held if h])
        )

    entries = [entries[0], *sorted((e for e in entries[1:] if score(e) < np.inf), key=score)]
    rows: list[Standing] = []
    models = []
    for row, entry in enumerate(entries):
        bare = _model(table, name, entry).model_copy(update={"support": support})
        own = facts | {"method": entry.name} | ({"other_split": None} if row else {})
        model = assessed(bare, checked, entry.held, own)
        models.append(model.model_copy(update={"support": None}) if row else model)
        errors = [target.rmse for target in model.targets]
        rows.append({"row": row, "name": entry.name, "weights": model.size, "rmse": errors})
    outcome: Progress = {"leaderboard": rows, "smallest": _smallest(rows, models)}
    return outcome, [model.dump() for model in models]
