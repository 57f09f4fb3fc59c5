"""A model set against its data: split, scaled and ready to train."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from approxlab.arrays import Array, Indices
from approxlab.data.scaling import Scale, varies
from approxlab.data.sources import Examples, Source
from approxlab.models.activations import Activation
from approxlab.models.kinds import Model
from approxlab.models.network import Network
from approxlab.schema import Limits, Refused


@dataclass(frozen=True)
class Task:
    examples: Examples
    roles: dict[str, Indices]  # which examples train, validate and test
    scaled: bool
    x_scale: Scale
    y_scale: Scale
    network: Network
    tables: dict[str, Array]  # each role's rows as the network takes them
    notes: list[str]

    @cached_property
    def units(self) -> Array:
        """Multiplies each output's squared error into the data's own units."""
        return self.y_scale.spread**2

    @cached_property
    def baseline(self) -> Array:
        """Each output's training error if it always answered with the mean."""
        targets = self.tables["train"][-self.network.outputs :]
        return np.asarray(targets.var(axis=1) * targets.shape[1] * self.units)

    @cached_property
    def floor(self) -> float:
        """The total error below which only rounding is left."""
        targets = self.tables["train"][-self.network.outputs :]
        return float(1e-24 * (np.vecdot(targets, targets) * self.units).min())

    def predict(self, weights: Array, x: Array) -> Array:
        """(inputs, rows) to (outputs, rows), both in the data's own units."""
        return self.y_scale.undo(self.network.predict(weights, self.x_scale.apply(x)))


def build_task(source: Source, model: Model, limits: Limits) -> Task:
    examples = source.examples
    roles = {"train": np.arange(examples.x.shape[1])}
    if source.split:
        roles = source.split.roles(examples.observations)

    def rows(values: Array, role: str) -> Array:
        return values if len(roles) == 1 else values.take(roles[role], axis=1)

    x, y = rows(examples.x, "train"), rows(examples.y, "train")
    scaled = _needs_scaling(source, model.output_activation, y)
    x_scale = Scale.learn(x, (-1, 1)) if scaled else Scale.none(len(x))
    y_scale = (
        Scale.learn(y, model.output_activation.working_range) if scaled else Scale.none(len(y))
    )
    # A network depends on its inputs only through their ranges.
    network = model.network(x_scale.apply(np.column_stack([x.min(axis=1), x.max(axis=1)])), len(y))
    limits.check("max_weights", network.size, "weights", "Choose a smaller model.")
    features = network.layers[0].inputs * examples.x.shape[1]
    limits.check("max_cells", features, "values in the table of basis functions")
    tables = {
        role: network.table(
            x_scale.apply(rows(examples.x, role)), y_scale.apply(rows(examples.y, role))
        )
        for role in roles
    }
    notes = [
        f"{kind} {name} is the same in every training row."
        for kind, names, values in (("Input", examples.inputs, x), ("Target", examples.outputs, y))
        for name, differs in zip(names, varies(values), strict=True)
        if not differs
    ]
    notes += examples.dataset.notes if examples.dataset else []
    return Task(examples, roles, scaled, x_scale, y_scale, network, tables, notes)


def _needs_scaling(source: Source, output: Activation, y: Array) -> bool:
    low, high = output.bounds
    in_reach = low <= y.min() and y.max() <= high
    if source.scale is False and not in_reach:
        raise Refused(
            f"The targets run from {y.min():.4g} to {y.max():.4g}, but a {output.name} output only "
            f"reaches from {low:g} to {high:g}. Turn data.scale on, or choose a linear output."
        )
    return not in_reach if source.scale is None else source.scale
