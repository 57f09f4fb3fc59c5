"""From a request with gaps to a complete spec, its task and its first snapshot."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

import numpy as np
import orjson
from pydantic import Field
from typing_extensions import TypedDict

from approxlab.arrays import Array
from approxlab.data.sources import DataSettings, Source, read_source
from approxlab.data.splits import ROLES
from approxlab.models.kinds import MODELS, Model, ModelSettings
from approxlab.models.objective import Objective
from approxlab.schema import Json, Limits, Refused, Seed, Strict, choose, parse
from approxlab.trainers import TRAINERS, TrainerSettings
from approxlab.trainers.method import Shape
from approxlab.training.session import first_snapshot
from approxlab.training.snapshot import Snapshot
from approxlab.training.task import Task, build_task
from approxlab.training.timeline import Controls, Pace, PatchSettings, Rules, StopSettings, Timeline

Epoch = Annotated[int, Field(ge=0, lt=2**53)]
ROWS = ("x", "y")  # the fields of `data` that can be large


class Scheduled(TypedDict):
    epoch: Epoch
    patch: PatchSettings


class Request(Strict):
    """A session to create. Whatever is left out gets the default that suits the data."""

    data: DataSettings = Field(default_factory=dict)
    model: ModelSettings = Field(default_factory=dict)
    trainer: TrainerSettings = Field(default_factory=dict)
    stop: StopSettings = Field(default_factory=dict)
    seed: Seed = 0
    pace: Pace | None = None
    paused: bool = False
    changes: list[Scheduled] = Field(default_factory=list)


class LayerSize(TypedDict):
    kind: str
    units: int
    columns: int
    activation: str


class Layout(TypedDict):
    """What a client needs to read a session's arrays."""

    inputs: list[str]
    outputs: list[str]
    titles: list[str]
    classes: bool
    rows: dict[str, int]
    layers: list[LayerSize]
    weights: int
    scaling: Json | None
    trainers: list[str]
    notes: list[str]


@dataclass(frozen=True)
class Setup:
    """The part of a session that never changes."""

    data: Json  # without the rows
    rows: dict[str, bytes]  # any that were given outright, as JSON, so that passing them on is free
    model: Json
    seed: int
    shape: Shape
    layout: Layout

    @property
    def whole_data(self) -> Json:
        """With the rows, for `orjson` to write."""
        return _with_rows(self.data, self.rows)

    def blueprint(self) -> bytes:
        """All that a task is built from, in a form that can key a cache."""
        return _blueprint(self.whole_data, self.model)

    def pack(self) -> bytes:
        """Without the rows."""
        return orjson.dumps({name: part for name, part in vars(self).items() if name != "rows"})

    @classmethod
    def unpack(cls, packed: bytes, rows: dict[str, bytes]) -> Self:
        parts = orjson.loads(packed)
        return cls(**parts | {"rows": rows, "shape": Shape(**parts["shape"])})


def _with_rows(data: Json, rows: dict[str, bytes]) -> Json:
    return data | {name: orjson.Fragment(written) for name, written in rows.items()}


def _blueprint(data: Json, model: Json) -> bytes:
    return orjson.dumps({"data": data, "model": model | {"weights": None}})


class Tasks:
    """Builds tasks, and keeps the most recent within a budget of memory."""

    BUDGET, MOST = 64_000_000, 256

    def __init__(self, limits: Limits, tables: Path = Path()) -> None:
        self.limits, self.tables = limits, tables
        self._kept: dict[bytes, tuple[Task, int]] = {}

    def source(self, data: Json) -> Source:
        return read_source(data, self.limits, self.tables)

    def __getitem__(self, blueprint: bytes) -> Task:
        return self.find(blueprint)

    def find(self, blueprint: bytes, parts: tuple[Source, Model] | None = None) -> Task:
        """`parts` spares reading the blueprint, if they are at hand."""
        entry = self._kept.pop(blueprint, None)
        if entry is None:
            kept = self._kept
            while len(kept) >= self.MOST or sum(size for _, size in kept.values()) > self.BUDGET:
                del kept[next(iter(kept))]
            task = build_task(*(parts or self._read(blueprint)), self.limits)
            entry = task, 2 * sum(table.nbytes for table in task.tables.values())
        self._kept[blueprint] = entry
        return entry[0]

    def _read(self, blueprint: bytes) -> tuple[Source, Model]:
        parts = orjson.loads(blueprint)
        model = MODELS[parts["model"]["kind"]].model_validate(parts["model"])
        return self.source(parts["data"]), model


def resolve(tasks: Tasks, request: Request) -> tuple[Setup, Timeline, Snapshot]:
    source = tasks.source(request.data)
    model = _model(request, source, tasks.limits)
    data = source.model_dump(exclude=set(ROWS))
    rows = {name: orjson.dumps(value) for name, value in source if name in ROWS}
    task = tasks.find(_blueprint(_with_rows(data, rows), model.model_dump()), (source, model))
    weights = model.start(task.network, task.tables["train"], request.seed)
    snapshot = first_snapshot(task, weights)
    if not np.isfinite([*snapshot.errors, snapshot.lowest, *weights]).all():
        raise Refused(
            "The starting error overflows. Scale the data, or start from smaller weights."
        )
    matrices = [(layer.units, layer.columns) for layer in task.network.layers]
    rules = Rules(_shape(task, weights, source.is_lecture), tasks.limits, matrices)
    timeline = first_timeline(request, _usual_kind(request.trainer, source, rules), rules)
    setup = Setup(
        data | {"scale": task.scaled},
        rows,
        model.model_dump(),
        request.seed,
        rules.shape,
        _layout(task, rules),
    )
    return setup, timeline, snapshot


def first_timeline(request: Request, usual_kind: str, rules: Rules) -> Timeline:
    trainer = rules.trainer({"kind": usual_kind} | request.trainer)
    rules.limits.check("max_changes", len(request.changes), "changes")
    entries = sorted(((c["epoch"], c["patch"]) for c in request.changes), key=lambda c: c[0])
    timeline = Timeline(Controls(trainer, rules.stop(request.stop), request.pace))
    return timeline.extended(entries, rules)


def _model(request: Request, source: Source, limits: Limits) -> Model:
    kind: type[Model] = choose(MODELS, request.model.get("kind", "mlp"), "model.kind")
    given = request.model
    if request.trainer.get("kind") == "perceptron" and "output" in kind.model_fields:
        given = {"output": "step"} | given
    model = parse(kind, given, "model")
    rows, inputs, _ = source.size(limits)
    return parse(kind, model.suited(inputs, rows, source.is_lecture) | given, "model")


def _usual_kind(given: Json, source: Source, rules: Rules) -> str:
    """The first method in order of preference that suits the model and has the given settings."""
    preferred = ["lm", "lbfgs"]
    if len(rules.shape.activations) == 1:
        preferred.insert(0, "least_squares")
    elif source.is_users:
        preferred.insert(0, "bayes")
    elif source.is_lecture:
        preferred.insert(0, "backprop")
    able = rules.kinds
    suitable = [kind for kind in (*preferred, *TRAINERS) if kind in able] or preferred
    knowing = (kind for kind in suitable if given.keys() <= TRAINERS[kind].model_fields.keys())
    return next(knowing, suitable[0])


def _shape(task: Task, weights: Array, lecture: bool) -> Shape:
    network, table = task.network, task.tables["train"]
    sample = table[:, :: -(-table.shape[1] // network.block_rows)]
    signals = next(Objective(network, sample, weights).passes()).signals
    energies: list[float] = []
    for layer, own in zip(network.layers, signals, strict=True):
        energy = np.square(layer.sensitivity(own)).sum(axis=-2)
        if layer.kind == "gaussian":  # these start with output weights that can be large
            energy = np.square(signals[-1].weights[:, :-1]).sum(axis=0) @ (energy * own.outputs**2)
        # Hidden signals start small, and grow as training steepens them.
        least = layer.columns / 2 if energies else 1
        energies.append(float(np.clip(np.nan_to_num(energy.mean()), least, 1e200)))
    return Shape(
        rows=table.shape[1],
        weights=network.size,
        outputs=network.outputs,
        units=sum(layer.units for layer in network.layers),
        activations=[layer.activation.name for layer in network.layers],
        lecture=lecture,
        validated="validation" in task.tables,
        hidden_energy=max(energies[:-1], default=1.0),
        output_energy=energies[-1],
    )


def _layout(task: Task, rules: Rules) -> Layout:
    examples, network = task.examples, task.network
    layers: list[LayerSize] = [
        {"kind": k.kind, "units": k.units, "columns": k.columns, "activation": k.activation.name}
        for k in network.layers
    ]
    if basis := network.basis:
        layers.insert(
            0, LayerSize(kind="basis", units=basis.size, columns=0, activation=basis.family)
        )
    scaling = {
        name: {"offset": scale.offset.tolist(), "spread": scale.spread.tolist()}
        for name, scale in (("inputs", task.x_scale), ("outputs", task.y_scale))
    }
    return {
        "inputs": examples.inputs,
        "outputs": examples.outputs,
        "titles": examples.titles,
        "classes": examples.classes,
        "rows": {role: len(task.roles.get(role, ())) for role in ROLES},
        "layers": layers,
        "weights": network.size,
        "scaling": scaling if task.scaled else None,
        "trainers": rules.kinds,
        "notes": task.notes,
    }
