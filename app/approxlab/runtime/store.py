"""Everything that is kept, in SQLite. docs/architecture.md describes the format."""

import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

import numpy as np
import orjson
from filelock import FileLock, Timeout

from approxlab.arrays import Array
from approxlab.runtime.format import FORMAT, schema
from approxlab.runtime.refusals import NotFound
from approxlab.schema import Refused
from approxlab.training.snapshot import Snapshot, StopReason
from approxlab.training.spec import ROWS, Setup
from approxlab.training.timeline import Change, Controls, Timeline, read_controls

State = Literal["queued", "running", "paused", "finished"]

Statement = tuple[str, Sequence[object]]

DATABASE, TABLES = "approxlab.sqlite", "datasets"  # in the data folder
SPARE_PAGES = 500
ROW_VALUES = 16_384  # errors in a row of history, which is always read whole


def new_id() -> str:
    return secrets.token_hex(8)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(frozen=True)
class Record:
    """A session at one instant, without its history and checkpoints."""

    id: str
    created: str
    setup: Setup
    timeline: Timeline
    snapshot: Snapshot
    epoch_seconds: float
    state: State = "paused"
    stop_reason: StopReason | None = None
    run: int = 0
    unread: int = 0  # earlier changes that a brief record leaves out of its timeline

    @property
    def controls(self) -> Controls:
        return self.timeline.at(self.snapshot.epoch)

    @property
    def best_epoch(self) -> int | None:
        return self.snapshot.best_epoch if self.controls.stop.patience else None

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")


class Store:
    """The one writing connection. A committed transaction survives the death of the process."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder.absolute() / DATABASE
        self.tables = folder.absolute() / TABLES
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock = FileLock(folder / "approxlab.lock", timeout=0)
            self._lock.acquire()
            self._db = sqlite3.connect(self.path)
            self._prepare()
        except Timeout:
            raise Refused(f"Another ApproxLab server is using {folder}.") from None
        except (OSError, sqlite3.Error) as error:
            raise Refused(f"Cannot use {folder} as the data folder: {error}") from None

    def _prepare(self) -> None:
        version = self._db.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT:
            self.close()
            raise Refused(
                f"{self.path} has format {version}, but this ApproxLab reads up to {FORMAT}. "
                "Upgrade ApproxLab, or choose another --data-dir."
            )
        # Syncing to disk is left to `sync`, so that a commit never makes the event loop wait.
        self._db.executescript(
            "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;"
            "PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 16000;"
            "PRAGMA journal_size_limit = 16000000; PRAGMA foreign_keys = ON;"
            "PRAGMA secure_delete = FAST;"  # some builds would rewrite every page that is freed
            "PRAGMA recursive_triggers = ON;"  # so that REPLACE counts the row that it removes
        )
        if version == 0:
            self._db.executescript(schema())
        self.identity: str = self.execute("SELECT id FROM identity")[0][0]

    def close(self) -> None:
        self._db.close()
        self._lock.release()

    def sync(self) -> None:
        """Move committed work into the main file and onto the disk. Call it from another thread."""
        with closing(sqlite3.connect(self.path)) as db:
            db.execute("PRAGMA wal_checkpoint(PASSIVE)")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._db:
            yield

    def execute(self, statement: str, values: Sequence[object] = ()) -> list[Any]:
        """One statement as a transaction of its own."""
        with self._db:
            return self._db.execute(statement, values).fetchall()

    def write(self, statements: Sequence[Statement]) -> None:
        """Inside a transaction."""
        for statement in statements:
            self._db.execute(*statement)

    def execute_all(self, statements: Sequence[Statement]) -> None:
        """As one transaction."""
        with self._db:
            self.write(statements)

    def column(self, table: str, name: str, id: str) -> Any:
        """One value of an item that must exist."""
        query = f"SELECT {name} FROM {table} WHERE id = ?"
        if not id.isascii() or not (row := self._db.execute(query, (id,)).fetchone()):
            raise NotFound.of(table, id)
        return row[0]

    def delete(self, *ids: str) -> None:
        """Items, with all their rows."""
        self.execute_all([("DELETE FROM items WHERE id = ?", (id,)) for id in ids])

    def shrink(self) -> None:
        """Give a little of the room that deleted rows had back to the disk."""
        if self._db.execute("PRAGMA freelist_count").fetchone()[0] > SPARE_PAGES:
            self._db.executescript(f"PRAGMA incremental_vacuum({SPARE_PAGES})")

    def load(self, id: str, brief: bool = False) -> Record:
        """A session that was running comes back paused.

        A `brief` one is only for listing: it has no rows, and only the change now in force.
        """
        row = self._db.execute(
            "SELECT created, setup, run, stop_reason, epoch_seconds, start, snapshot"
            f"{'' if brief else ', x, y'} FROM sessions JOIN heads ON session = id WHERE id = ?",
            (id,),
        ).fetchone()
        created, setup, run, reason, cost, start, packed, *given = row
        rows = {name: each for name, each in zip(ROWS, given, strict=False) if each}
        snapshot = Snapshot.unpack(packed)
        query = "SELECT position, epoch, patch, controls FROM changes WHERE session = ?"
        if brief:
            log = self.execute(
                f"{query} AND epoch <= ? ORDER BY position DESC LIMIT 1", (id, snapshot.epoch)
            )
        else:
            log = self.execute(f"{query} ORDER BY position", (id,))
        return Record(
            id,
            created,
            Setup.unpack(setup, rows),
            Timeline(read_controls(start), tuple(Change._make(each[1:]) for each in log)),
            snapshot,
            cost,
            "finished" if reason else "paused",
            reason,
            run,
            unread=log[0][0] if log else 0,
        )

    def add(self, record: Record) -> None:
        row = (record.id, record.created, record.setup.pack(), *map(record.setup.rows.get, ROWS))
        self._db.execute("INSERT INTO sessions VALUES (?, ?, ?, ?, ?)", row)
        self.save_head(record)
        self.save_changes(record, 0)

    def save_head(self, record: Record) -> None:
        start, snapshot = orjson.dumps(record.timeline.start.dump()), record.snapshot.pack()
        self._db.execute(
            "REPLACE INTO heads VALUES (?, ?, ?, ?, ?, ?)",
            (record.id, record.run, record.stop_reason, record.epoch_seconds, start, snapshot),
        )

    def save_changes(self, record: Record, first: int) -> None:
        """Write the log from this position on."""
        self._db.execute(
            "DELETE FROM changes WHERE session = ? AND position >= ?", (record.id, first)
        )
        changes = enumerate(record.timeline.changes[first:], first)
        rows = ((record.id, position, *change) for position, change in changes)
        self._db.executemany("INSERT INTO changes VALUES (?, ?, ?, ?, ?)", rows)

    def add_errors(self, id: str, first: int, errors: Array) -> None:
        size = max(1, ROW_VALUES // errors.shape[1])
        for start in range(0, len(errors), size):
            part = errors[start : start + size].astype("<f8")
            row = (id, first + start, first + start + len(part) - 1, part.tobytes())
            self._db.execute("INSERT INTO history VALUES (?, ?, ?, ?)", row)

    def errors(self, id: str, first: int, last: int) -> Array:
        """The errors of these epochs, both included, a row each."""
        query = (
            "SELECT first, last, errors FROM history WHERE session = ? AND last >= ? ORDER BY last"
        )
        parts = []
        with closing(self._db.execute(query, (id, first))) as chunks:
            for start, end, raw in chunks:
                rows = np.frombuffer(raw, "<f8").reshape(end - start + 1, -1)
                parts.append(rows[max(first - start, 0) : last - start + 1])
                if end >= last:
                    break
        return np.concatenate(parts)

    def add_checkpoint(self, id: str, snapshot: Snapshot) -> None:
        row = (id, snapshot.epoch, snapshot.seconds, snapshot.pack())
        self._db.execute("REPLACE INTO checkpoints VALUES (?, ?, ?, ?)", row)

    def checkpoint(self, id: str, epoch: int) -> Snapshot:
        """The last one at or before this epoch."""
        query = (
            "SELECT snapshot FROM checkpoints WHERE session = ? AND epoch <= ? ORDER BY epoch DESC"
        )
        return Snapshot.unpack(self._db.execute(query + " LIMIT 1", (id, epoch)).fetchone()[0])

    def thin_checkpoints(self, id: str, spacing: float) -> None:
        """Keep only the first in each stretch of this many seconds of training."""
        self._db.execute(
            "DELETE FROM checkpoints WHERE session = :id AND epoch NOT IN (SELECT min(epoch) "
            "FROM checkpoints WHERE session = :id GROUP BY CAST(seconds / :spacing AS INTEGER))",
            {"id": id, "spacing": spacing},
        )

    def copy_past(self, source: str, target: str, start: int, stop: int) -> None:
        """Give a fork its parent's checkpoints, and runs of errors that end, in these epochs."""
        for table, columns, epoch in (
            ("history", "first, last, errors", "last"),
            ("checkpoints", "epoch, seconds, snapshot", "epoch"),
        ):
            self._db.execute(
                f"INSERT INTO {table} SELECT ?, {columns} FROM {table} "
                f"WHERE session = ? AND {epoch} >= ? AND {epoch} < ?",
                (target, source, start, stop),
            )

    def copy_last_errors(self, source: str, target: str, epoch: int) -> None:
        """After `copy_past`: the part of a run of errors in which the fork's last epoch lies."""
        query = "SELECT coalesce(max(last) + 1, 0) FROM history WHERE session = ?"
        first = self._db.execute(query, (target,)).fetchone()[0]
        self.add_errors(target, first, self.errors(source, first, epoch))

    def forget_past(self, id: str) -> None:
        """Keep only epoch 0's checkpoint."""
        self._db.execute("DELETE FROM history WHERE session = ?", (id,))
        self._db.execute("DELETE FROM checkpoints WHERE session = ? AND epoch > 0", (id,))
