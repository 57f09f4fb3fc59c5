"""One run of a sweep, from its settings to its result."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple

import numpy as np
import orjson
from typing_extensions import TypedDict

from approxlab.arrays import Array, Indices, Nested, Readings, Vector
from approxlab.schema import Json, Refused, parse
from approxlab.training.diagnosis import diagnose
from approxlab.training.session import Ending
from approxlab.training.snapshot import Diagnosis, Snapshot, StopReason
from approxlab.training.spec import Request, Tasks, first_timeline, resolve
from approxlab.training.sweep.grid import assigned, assignments
from approxlab.training.task import Task
from approxlab.training.thinning import extremes
from approxlab.training.timeline import Controls, Rules, Timeline


class CurvePoints(TypedDict):
    epochs: Annotated[Indices, Nested(1)]
    sse: Readings
    seconds: Vector | None


class RunResult(TypedDict):
    index: int
    settings: Json
    epoch: int
    sse: Vector
    validation_sse: Vector | None
    test_sse: Vector | None
    stop_reason: StopReason | None
    diagnosis: Diagnosis | None
    train_seconds: float
    curve: CurvePoints | None


@dataclass(frozen=True)
class Curve:
    """Total training errors, thinned to the same points however the epochs were sliced."""

    most: int
    epochs: Indices
    sse: Array
    seconds: Array
    stretch: int = 1  # epochs, of which the highest and the lowest are kept

    def extended(self, totals: Array, seconds: float) -> "Curve":
        """With more epochs, which together brought the training time to `seconds`."""
        steps, start = np.arange(1, len(totals) + 1), self.seconds[-1]
        epochs = np.concatenate([self.epochs, self.epochs[-1] + steps])
        sse = np.concatenate([self.sse, totals])
        times = np.concatenate([self.seconds, start + (seconds - start) * steps / len(totals)])
        if len(epochs) <= self.most and self.stretch == 1:
            return replace(self, epochs=epochs, sse=sse, seconds=times)
        stretch = self.stretch
        while 2 * (epochs[-1] // stretch + 1) + 2 > self.most:
            stretch *= 2
        keep = extremes(sse, epochs // stretch)
        keep[[0, -1]] = True
        return Curve(self.most, epochs[keep], sse[keep], times[keep], stretch)


@dataclass
class Run:
    """All that a call needs to take a run further, so that none has to be long."""

    index: int
    settings: Json
    blueprint: bytes
    seed: int
    timeline: Timeline
    snapshot: Snapshot
    max_epochs: int
    curve: Curve | None = None
    ending: Ending | None = None
    alone: bool = False  # whether it must not be stacked
    epoch_seconds: float = np.inf  # as last measured

    @property
    def controls(self) -> Controls:
        return self.timeline.at(self.snapshot.epoch)

    @property
    def epochs_left(self) -> int:
        last = self.controls.stop.epochs
        return (self.max_epochs if last is None else last) - self.snapshot.epoch

    @property
    def stop_reason(self) -> StopReason | None:
        if self.ending == "diverged":
            return self.ending
        return self.snapshot.stop_reason(self.controls.stop, self.max_epochs) or self.ending

    def moved(self, task: Task, snapshot: Snapshot, errors: Array, seconds: float) -> None:
        """Take in more epochs: where they led, their errors a row each, and what they cost."""
        self.snapshot = replace(snapshot, seconds=self.snapshot.seconds + seconds)
        if len(errors):
            self.epoch_seconds = max(seconds / len(errors), 1e-7)
            if self.curve:
                totals = errors[:, : len(task.units)].sum(axis=1)
                self.curve = self.curve.extended(totals, self.snapshot.seconds)

    def result(self, task: Task, timed: bool) -> bytes:
        """As `GET /studies/{id}/runs` lists it."""
        snapshot, curve = self.snapshot, self.curve
        errors = dict(zip(task.tables, snapshot.errors.reshape(len(task.tables), -1), strict=True))
        result: RunResult = {
            "index": self.index,
            "settings": self.settings,
            "epoch": snapshot.epoch,
            "sse": errors["train"],
            "validation_sse": errors.get("validation"),
            "test_sse": errors.get("test"),
            "stop_reason": self.stop_reason,
            "diagnosis": diagnose(task, snapshot),
            "train_seconds": snapshot.seconds,
            "curve": None,
        }
        if curve:
            seconds = curve.seconds if timed else None
            result["curve"] = {"epochs": curve.epochs, "sse": curve.sse, "seconds": seconds}
        return orjson.dumps(result, option=orjson.OPT_SERIALIZE_NUMPY)


class _Start(NamedTuple):
    blueprint: bytes
    rules: Rules
    trainer_kind: str
    snapshot: Snapshot


class Starts:
    """Resolves runs as sessions are resolved, but does the work that they share only once.

    If the runs are only to be checked, one seed's starting weights stand in for every other's.
    """

    BUDGET = 32_000_000  # bytes

    def __init__(self, tasks: Tasks, base: Json, checking: bool = False) -> None:
        self._tasks, self._base, self._bytes = tasks, base, 0
        self._ground = ("data", "model") if checking else ("data", "model", "seed")
        self._known: dict[str, _Start] = {}

    def run(self, index: int, settings: Json, points: int = 0) -> Run:
        pairs = assignments(settings)
        spec = assigned(self._base, pairs)
        try:
            return self._run(index, settings, spec, pairs, points)
        except Refused as error:
            named = ", ".join(f"{name} = {str(value)[:60]}" for name, value in settings.items())
            raise Refused(f"With {named}: {error}") from None

    def _run(
        self,
        index: int,
        settings: Json,
        spec: Json,
        pairs: list[tuple[list[str], Any]],
        points: int,
    ) -> Run:
        request, limits = parse(Request, spec), self._tasks.limits
        # The names of the trainer's settings count too, because they choose the usual trainer.
        ground = [pair for pair in pairs if pair[0][0] in self._ground]
        key = repr((ground, request.trainer.get("kind"), list(request.trainer)))
        if key not in self._known:
            if self._bytes > self.BUDGET:
                self._known, self._bytes = {}, 0
            setup, first, snapshot = resolve(self._tasks, request)
            blueprint = setup.blueprint()
            self._bytes += len(key) + len(blueprint) + snapshot.nbytes
            sizes = [(each.units, each.columns) for each in self._tasks[blueprint].network.layers]
            rules = Rules(setup.shape, limits, sizes)
            self._known[key] = _Start(blueprint, rules, first.start.trainer.kind, snapshot)
        blueprint, rules, kind, snapshot = self._known[key]
        timeline = first_timeline(request, kind, rules)
        run = Run(index, settings, blueprint, request.seed, timeline, snapshot, limits.max_epochs)
        if points:
            total = snapshot.errors[: rules.shape.outputs].sum(keepdims=True)
            run.curve = Curve(points, np.zeros(1, np.intp), total, np.zeros(1))
        return run
