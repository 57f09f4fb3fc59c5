"""One session's past: what is stored, and what is still waiting to be."""

from bisect import bisect_right

import numpy as np

from approxlab.arrays import Array
from approxlab.runtime.store import Record, Store
from approxlab.training.snapshot import Snapshot

SPACING = 0.04  # seconds of training between checkpoints, and so about the longest replay
BUDGET = 32_000_000  # bytes of checkpoints for a session; past it they are thinned
FEWEST = 8  # checkpoints that even the largest network gets


def _spacing(snapshot: Snapshot) -> float:
    """It doubles whenever the run outgrows the budget."""
    stretches = snapshot.seconds / SPACING / max(BUDGET // snapshot.nbytes, FEWEST)
    return SPACING * (1 << int(stretches).bit_length())


class Journal:
    def __init__(self, store: Store, record: Record) -> None:
        self._store, self._id = store, record.id
        self._next = record.snapshot.epoch + 1
        self._firsts: list[int] = []  # the first epoch of each run of unsaved errors
        self._errors: list[Array] = []
        self._checkpoints: list[Snapshot] = []
        self._checkpointed = record.snapshot.seconds
        self._thinned = SPACING
        self.recalled: tuple[int, Array] | None = None  # a past epoch, and its weights

    @property
    def dirty(self) -> bool:
        return bool(self._errors)

    def append(self, errors: Array, snapshot: Snapshot) -> None:
        if not len(errors):
            return
        self._firsts.append(self._next)
        self._errors.append(errors)
        self._next += len(errors)
        spacing = _spacing(snapshot)
        if snapshot.seconds // spacing > self._checkpointed // spacing:
            self._checkpoints.append(snapshot)
            self._checkpointed = snapshot.seconds

    def write(self) -> None:
        """Call inside a transaction, and `written` once that has been committed."""
        store, id = self._store, self._id
        if self._errors:
            store.add_errors(id, self._firsts[0], np.concatenate(self._errors))
        for snapshot in self._checkpoints:
            store.add_checkpoint(id, snapshot)
            if _spacing(snapshot) > self._thinned:
                self._thinned = _spacing(snapshot)
                store.thin_checkpoints(id, self._thinned)

    def written(self) -> None:
        self._firsts, self._errors, self._checkpoints = [], [], []

    def errors(self, first: int, last: int) -> Array:
        """The errors of these epochs, both included, a row each."""
        unsaved = self._firsts[0] if self._firsts else self._next
        parts = []
        if first < unsaved:
            parts.append(self._store.errors(self._id, first, min(last, unsaved - 1)))
        for index in range(
            max(bisect_right(self._firsts, first) - 1, 0), bisect_right(self._firsts, last)
        ):
            start = self._firsts[index]
            parts.append(self._errors[index][max(first - start, 0) : last - start + 1])
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def checkpoint(self, epoch: int) -> Snapshot:
        """The last one at or before this epoch."""
        unsaved = [snapshot for snapshot in self._checkpoints if snapshot.epoch <= epoch]
        return unsaved[-1] if unsaved else self._store.checkpoint(self._id, epoch)
