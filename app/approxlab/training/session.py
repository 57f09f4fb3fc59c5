"""The training loop. The same task, seed and timeline give the same bits however it is sliced."""

from collections.abc import Callable
from dataclasses import replace
from math import inf
from typing import Literal

import numpy as np

from approxlab.arrays import Array
from approxlab.models.objective import Objective, carry_on
from approxlab.trainers.method import State
from approxlab.training import diagnosis
from approxlab.training.snapshot import Snapshot
from approxlab.training.task import Task
from approxlab.training.timeline import Timeline

Ending = Literal["converged", "diverged"]


def first_snapshot(task: Task, weights: Array) -> Snapshot:
    """Epoch 0."""
    sse = [Objective(task.network, table, weights).sse() for table in task.tables.values()]
    total = float(sse[0].dot(task.units))
    best = float(sse[1].dot(task.units)) if "validation" in task.tables else inf
    errors = (np.array(sse) * task.units).ravel()
    return Snapshot(0, weights, errors, np.array([total]), total, best=best)


def in_own_units(task: Task, rows: Array) -> Array:
    """Scaled errors, a row an epoch, in the data's own units."""
    return (rows.reshape(len(rows), -1, len(task.units)) * task.units).reshape(rows.shape)


def _copied(state: State) -> State:
    return {k: v.copy() if isinstance(v, np.ndarray) else v for k, v in state.items()}


def advanced(
    before: Snapshot,
    weights: Array,
    errors: Array,
    totals: Array,
    best: tuple[float, int],
    state: State,
    details: dict[str, float],
) -> Snapshot:
    """The snapshot after more epochs, which had these total training errors."""
    place = int(totals.argmin())
    lowest = min(
        (before.lowest, before.lowest_epoch), (float(totals[place]), before.epoch + 1 + place)
    )
    return Snapshot(
        before.epoch + len(totals),
        weights.copy(),
        errors,
        np.concatenate([before.recent, totals])[-diagnosis.WINDOW :],
        *lowest,
        before.sound_epoch,
        *best,
        state=_copied(state),
        details=details,
        diagnosis=before.diagnosis,
        seconds=before.seconds,
    )


class Session:
    """Goes on from a snapshot. If `check` raises, the last `snapshot` is still good."""

    def __init__(
        self,
        task: Task,
        seed: int,
        timeline: Timeline,
        snapshot: Snapshot,
        check: Callable[[], None] = carry_on,
    ) -> None:
        self.task, self.seed, self.timeline, self.snapshot = task, seed, timeline, snapshot
        self.ending: Ending | None = None
        train, *held_out = task.tables.values()
        self._objective = Objective(task.network, train, snapshot.weights.copy(), check)
        self._held_out = [self._objective.over(table) for table in held_out]
        self._in_step = False  # whether the trainer and the weights stand at `snapshot`

    def advance(self, epochs: int) -> Array:
        """Train up to this many epochs, and return their errors, a row each.

        It returns sooner at a change, a stop rule or an `ending`. An epoch that diverges, or finds
        no better weights, is discarded.
        """
        epoch, timeline = self.snapshot.epoch, self.timeline
        if not self._in_step or timeline.count_through(epoch) > timeline.count_before(epoch):
            self._load()
        for end in (timeline.next_change(epoch), timeline.at(epoch).stop.epochs):
            if end is not None and end > epoch:
                epochs = min(epochs, end - epoch)
        self._in_step = False
        rows, totals, failure = self._train(epochs)
        if failure is None and not np.isfinite(self._objective.weights).all():
            # Saturated units can hide an infinite weight from the error, so look for its epoch.
            if len(rows) > 1:
                return self.advance(len(rows) // 2)
            rows, failure = [], "diverged"
        if failure:
            # Replaying the good epochs is cheaper than keeping a copy after every one.
            errors = self.advance(len(rows)) if rows else np.empty((0, self.snapshot.errors.size))
            if len(errors) == len(rows):
                self.ending = failure
            return errors
        self._in_step = True
        return self._record(np.array(rows), np.array(totals))

    def _load(self) -> None:
        """Set up the trainer from the snapshot and the changes logged at its epoch."""
        snapshot, timeline = self.snapshot, self.timeline
        first, last = timeline.count_before(snapshot.epoch), timeline.count_through(snapshot.epoch)
        method, state = timeline.revision(first).trainer, snapshot.state
        for change in timeline.changes[first:last]:
            before, method = method, change.controls.trainer
            if method.kind != before.kind or not (method.keeps_state or method == before):
                state = {}
        if timeline.edits(snapshot.epoch):  # what the trainer has learnt was of another place
            state = {}
        matrices = self.task.network.matrices
        self._objective.move(timeline.edited(snapshot.epoch, snapshot.weights, matrices))
        self._trainer = method.trainer(self._objective, _copied(state), self.seed)

    def _train(self, epochs: int) -> tuple[list[Array], list[float], Ending | None]:
        """The hot loop: each epoch's scaled errors and total, and how it failed, if it did."""
        snapshot, units = self.snapshot, self.task.units
        stop = self.timeline.at(snapshot.epoch).stop
        goal = max(stop.sse or 0, self.task.floor)
        take_epoch, measure, held_out = self._trainer.epoch, self._objective.sse, self._held_out
        self._best = snapshot.best, snapshot.best_epoch
        rows: list[Array] = []
        totals: list[float] = []
        for done in range(snapshot.epoch, snapshot.epoch + epochs):
            if not take_epoch(done):
                return rows, totals, "converged"
            row = measure()
            total = row.dot(units)
            if not total < inf:
                return rows, totals, "diverged"
            if held_out:
                row = self._with_held_out(row, done + 1)
                if not (row.reshape(-1, len(units)).dot(units) < inf).all():
                    return rows, totals, "diverged"
            rows.append(row)
            totals.append(total)
            if total <= goal or (stop.patience and done + 1 - self._best[1] >= stop.patience):
                break
        return rows, totals, None

    def _with_held_out(self, row: Array, epoch: int) -> Array:
        for objective in self._held_out:
            objective.moved()
        others = [objective.sse() for objective in self._held_out]
        if "validation" in self.task.tables:
            self._best = min(self._best, (float(others[0].dot(self.task.units)), epoch))
        return np.concatenate([row, *others])

    def _record(self, rows: Array, totals: Array) -> Array:
        errors = in_own_units(self.task, rows)
        self.snapshot = advanced(
            self.snapshot,
            self._objective.weights,
            errors[-1],
            totals,
            self._best,
            self._trainer.state,
            self._trainer.readings(errors[-1, : len(self.task.units)]),
        )
        exact = totals[-1] <= self.task.floor and not self.timeline.edits(self.snapshot.epoch)
        self.ending = "converged" if exact else None
        return errors

    def examine(self) -> None:
        """Bring the snapshot's diagnosis up to date. It has no effect on training."""
        snapshot = self.snapshot
        found = diagnosis.diagnose(self.task, snapshot)
        sound = snapshot.sound_epoch if found == "saturated" else snapshot.lowest_epoch
        self.snapshot = replace(snapshot, diagnosis=found, sound_epoch=sound)

    def replay(self, epoch: int) -> Snapshot:
        """Go on to an epoch that this run is known to have reached."""
        while self.snapshot.epoch < epoch and len(self.advance(epoch - self.snapshot.epoch)):
            pass
        return self.snapshot
