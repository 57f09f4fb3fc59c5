"""Uploaded tables: a record of each in SQLite, and its upload and table in the data folder."""

import asyncio
import os
import secrets
import sqlite3
from collections import Counter
from collections.abc import AsyncIterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO
from weakref import WeakValueDictionary

import orjson
from typing_extensions import TypedDict

from approxlab.data.suggestions import usual_inputs, usual_targets
from approxlab.data.tables import ReadOptions, first_lines, load_table, read_table, save_table
from approxlab.runtime.format import OWNER
from approxlab.runtime.ledger import Ledger, entry
from approxlab.runtime.pool import Pool
from approxlab.runtime.refusals import NotFound, writing
from approxlab.runtime.store import new_id, now
from approxlab.schema import Json, Refused
from approxlab.training.spec import Tasks

# What was said of one sheet, or of one set of names, does not hold for another.
DEPENDS_ON = {
    "header_row": ("sheet",),
    "kinds": ("sheet", "header_row", "separator", "encoding", "examples"),
}


class DatasetSummary(TypedDict):
    id: str
    name: str
    created: str
    bytes: int
    revision: int
    rows: int
    names: list[str]


class Dataset(DatasetSummary):
    columns: list[Json]
    notes: list[str]
    questions: list[Json]
    understood: Json
    options: Json


class Suggestions(TypedDict):
    targets: list[str]
    inputs: list[str]
    left_out: dict[str, str]


class Datasets:
    """Call everything here from the event loop. Files are only ever read by workers."""

    def __init__(self, ledger: Ledger, pool: Pool) -> None:
        self._ledger, self._store, self._pool = ledger, ledger.store, pool
        self._folder = ledger.store.tables
        self._folder.mkdir(exist_ok=True)
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._lent: Counter[str] = Counter()
        self._sweep()

    def _sweep(self) -> None:
        """Remove what a server that died, or could not delete a file in use, left behind."""
        kept = {id for (id,) in self._store.execute("SELECT id FROM items WHERE kind = 'datasets'")}
        for pattern in ("*.upload", "*.table", "*.part"):
            _remove(*(path for path in self._folder.glob(pattern) if path.stem not in kept))
        self.tidy()

    def tidy(self) -> None:
        """A table outlives its dataset for as long as a session or a study reads it."""
        query = (
            "SELECT id, EXISTS (SELECT 1 FROM items WHERE uses = t.id) FROM items AS t "
            "WHERE kind = 'datasets' AND listed = 0 "
            "AND NOT EXISTS (SELECT 1 FROM items WHERE uses = t.id AND +workspace = t.workspace)"
        )
        for id, read_by_owner in self._store.execute(query):
            if self._lent[id]:
                continue
            with suppress(sqlite3.Error):  # the next call tries again
                if read_by_owner:  # whose it becomes, as the student could never free it
                    self._store.execute("UPDATE items SET workspace = ? WHERE id = ?", (OWNER, id))
                else:
                    self._store.delete(id)
                    _remove(self._path(id))

    @contextmanager
    def lent(self, workspace: str, data: Json) -> Iterator[Json]:
        """A request's `data` with its table named, which stays until the request is stored."""
        if "dataset" not in data:
            yield data
            return
        for name in ("dataset", "table"):
            if not isinstance(data.get(name, ""), str):
                raise Refused(f"data.{name}: give an id, as a string")
        try:
            table = data["table"] if "table" in data else self._table(data["dataset"], workspace)
            if self._ledger.find("datasets", table, workspace).listed:
                raise NotFound(f"{table!r} is a dataset, not a table. Leave data.table out.")
        except NotFound as error:
            raise Refused(f"data.dataset: {error}") from None
        with self._holding(table):
            yield data | {"table": table}

    @contextmanager
    def reading(self, id: str, asker: str = OWNER) -> Iterator[Path]:
        """The file that `load_table` opens. It stays, even if the dataset is corrected or goes."""
        with self._holding(table := self._table(id, asker)):
            yield self._path(table)

    @contextmanager
    def upload(self, id: str) -> Iterator[Path]:
        """The file as it was uploaded. It stays meanwhile, even if the dataset is deleted."""
        self.summary(id)
        try:
            with self._holding(id):
                yield self.upload_path(id)
        finally:
            self._drop_upload(id)

    def _drop_upload(self, id: str) -> None:
        query = "SELECT 1 FROM datasets WHERE id = ?"
        if not (self._lent[id] or self._store.execute(query, (id,))):
            _remove(self.upload_path(id))

    @contextmanager
    def _holding(self, table: str) -> Iterator[None]:
        self._lent[table] += 1
        try:
            yield
        finally:
            self._lent -= Counter([table])
            self.tidy()

    def _path(self, table: str) -> Path:
        return self._folder / f"{table}.table"

    def upload_path(self, id: str) -> Path:
        return self._folder / f"{id}.upload"

    def _lock(self, id: str) -> asyncio.Lock:
        return self._locks.setdefault(id, asyncio.Lock())

    def get(self, id: str) -> Dataset:
        resource: Dataset = orjson.loads(self._store.column("datasets", "resource", id))
        return resource

    def summary(self, id: str) -> DatasetSummary:
        summary: DatasetSummary = orjson.loads(self._store.column("datasets", "summary", id))
        return summary

    def _table(self, id: str, asker: str) -> str:
        if (table := self._ledger.find("datasets", id, asker).uses) is None:
            raise NotFound.of("datasets", id)
        return table

    async def create(
        self, workspace: str, name: str, body: AsyncIterable[bytes], options: ReadOptions
    ) -> Dataset:
        id = new_id()
        try:
            with self._ledger.arriving(workspace) as claim:
                with writing("the file"), self.upload_path(id).open("wb") as file:
                    async for chunk in body:
                        claim(len(chunk))
                        await asyncio.to_thread(file.write, chunk)
                    await asyncio.to_thread(_sync, file)
                    size = file.tell()
                facts = {"id": id, "name": name, "created": now(), "bytes": size, "revision": 0}
                return await self._read(workspace, facts, options)
        except BaseException:
            _remove(self.upload_path(id))
            raise

    async def correct(self, id: str, patch: ReadOptions) -> Dataset:
        """Read the upload again. A field that is sent replaces the earlier one; null clears it."""
        async with self._lock(id):
            before, given = self.get(id), patch.model_dump(exclude_unset=True)
            changed = {
                name
                for name, value in given.items()
                if value not in (before["options"].get(name), before["understood"].get(name))
                or (value is None and name in before["options"])
            }
            kept = {
                name: value
                for name, value in before["options"].items()
                if changed.isdisjoint(DEPENDS_ON.get(name, ()))
            }
            facts = {**before, "revision": before["revision"] + 1}
            workspace = self._ledger.find("datasets", id).workspace
            with self.upload(id):
                return await self._read(workspace, facts, ReadOptions(**kept | given))

    async def _read(self, workspace: str, facts: Json, options: ReadOptions) -> Dataset:
        id, again = facts["id"], facts["revision"] > 0
        path = self._path(table := f"{id}-{secrets.token_hex(4)}")
        try:
            try:
                found = await self._pool.run(
                    parse, self.upload_path(id), facts["name"], options, path
                )
            finally:
                if again:
                    self.summary(id)  # it may have been deleted meanwhile
            self._ledger.check_room(workspace, size := path.stat().st_size)
            whole = facts | found | {"options": options.model_dump(exclude_none=True)}
            summary = {name: whole[name] for name in DatasetSummary.__annotations__}
            row = id, orjson.dumps(summary), orjson.dumps(whole)
            self._store.execute_all(
                [
                    entry("datasets", table, workspace, listed=False, size=size),
                    ("UPDATE items SET uses = ? WHERE id = ?", (table, id))
                    if again
                    else entry("datasets", id, workspace, uses=table, size=facts["bytes"]),
                    ("REPLACE INTO datasets VALUES (?, ?, ?)", row),
                ]
            )
        except BaseException:
            _remove(path)
            raise
        self.tidy()
        return self.get(id)

    async def rows(self, id: str, offset: int, limit: int) -> bytes:
        async with self._lock(id):
            with self.reading(id) as table:
                return await self._pool.run(page_of_rows, table, offset, limit)

    async def suggestions(self, id: str, targets: list[str]) -> Suggestions:
        async with self._lock(id):
            with self.reading(id) as table:
                return await self._pool.run(suggest, table, targets)

    async def lines(self, id: str, count: int) -> Json:
        dataset = self.get(id)
        options = ReadOptions(**dataset["options"])
        with self.upload(id) as file:
            return await self._pool.run(top, file, dataset["name"], options, count)

    def delete(self, id: str) -> None:
        self._store.delete(self.summary(id)["id"])
        self._drop_upload(id)
        self.tidy()


def _sync(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def _remove(*paths: Path) -> None:
    for path in paths:
        with suppress(OSError):  # Windows keeps a file that is in use; the next start sweeps it
            path.unlink()


# The jobs, which workers run.


def parse(tasks: Tasks, upload: Path, name: str, options: ReadOptions, path: Path) -> Json:
    table = read_table(upload, name, options, tasks.limits)
    with writing("the table"):
        save_table(table, path)
    return {
        "rows": table.rows,
        "names": table.names,
        "columns": [column.summary() for column in table.columns],
        "notes": table.notes,
        "questions": [asdict(question) for question in table.questions],
        "understood": table.understood,
    }


def page_of_rows(tasks: Tasks, path: Path, offset: int, limit: int) -> bytes:
    """As JSON, so that the server has only to pass it on."""
    table = load_table(path)
    cells = (column.cells(slice(offset, offset + limit)) for column in table.columns)
    rows: list[Any] = list(zip(*cells, strict=True))
    return orjson.dumps(
        {"columns": table.names, "rows": rows, "offset": offset, "total": table.rows}
    )


def suggest(tasks: Tasks, path: Path, targets: list[str]) -> Suggestions:
    table = load_table(path)
    targets = targets or usual_targets(table)
    inputs, reasons = usual_inputs(table, targets)
    return {"targets": targets, "inputs": inputs, "left_out": reasons}


def top(tasks: Tasks, upload: Path, name: str, options: ReadOptions, count: int) -> Json:
    return first_lines(upload, name, options, tasks.limits, count)
