"""A session's network as a model, which stands alone and works in the data's own units."""

import numpy as np

from approxlab.arrays import Array
from approxlab.data.encoding import rescaled
from approxlab.models.kinds import Adaline
from approxlab.models.linear import solve_output
from approxlab.models.objective import Objective
from approxlab.results.members import Member, Output
from approxlab.results.model import Model
from approxlab.results.report import Checked, HeldOut, assessed, targets_of
from approxlab.schema import Json, Refused
from approxlab.training.task import Task

LINEAR_ROWS = 50_000  # are plenty for the baseline


def _held_out(task: Task, weights: Array, role: str) -> list[HeldOut | None]:
    x, y = task.x_scale.apply(task.examples.x), task.examples.y
    train, rows = task.roles["train"], task.roles[role]
    some, line = train[:: -(-len(train) // LINEAR_ROWS)], Adaline().network(x, len(y))
    fitted = solve_output(
        Objective(line, line.table(x[:, some], y[:, some]), np.zeros(line.size)), 0
    )
    linear = line.predict(fitted.ravel(), x[:, rows])
    predicted, zero = task.predict(weights, task.examples.x[:, rows]), np.zeros(len(rows))
    return [
        HeldOut(own[rows], predicted[k], zero, linear[k], zero + own[train].mean(), 0 * rows, rows)
        for k, own in enumerate(y)
    ]


def freeze(task: Task, weights: Array, name: str, split: Json | None, chose: bool) -> Model:
    """`chose` says that the validation rows picked these weights, and so cannot judge them."""
    data, scale = task.examples.observations, task.y_scale
    outputs = [
        Output(target=k, offset=offset, spread=spread)
        for k, (offset, spread) in enumerate(
            zip(scale.offset.tolist(), scale.spread.tolist(), strict=True)
        )
    ]
    model = Model(
        name=name,
        inputs=data.inputs,
        targets=targets_of(data),
        encodings=[rescaled(task.examples.features, task.x_scale.offset, task.x_scale.spread)],
        members=[Member.of(task.network, weights, 0, outputs)],
    )
    judges = [role for role in ("test", "validation")[: 2 - chose] if role in task.roles]
    held: list[HeldOut | None] = [None] * len(outputs)
    description = "The session held out no rows that could judge it."
    if judges:
        held = _held_out(task, weights, judges[0])
        description = f"Measured on the session's {len(task.roles[judges[0]]):,} {judges[0]} rows."
    if any(each and not np.abs(each.predicted).max() < 1e150 for each in held):
        raise Refused("The network's outputs overflow. Freeze an earlier epoch.")
    way = (split or {}).get("by") or "random"
    facts: Json = {"split": {"by": way, "description": description}, "other_split": None}
    facts |= {"notes": task.notes, "method": "a Lab session"}
    return assessed(model, Checked(data), held, facts)
