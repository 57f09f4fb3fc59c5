"""The library of fitted models. Workers read them from the store, and keep the latest in memory."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Concatenate, ParamSpec, TypeVar

import orjson
from typing_extensions import TypedDict

from approxlab.data.encoding import Input
from approxlab.data.tables import load_table
from approxlab.results.model import Model, Target
from approxlab.results.tabular import write_predictions
from approxlab.runtime import jobs
from approxlab.runtime.ledger import Ledger, entry
from approxlab.runtime.pool import Pool
from approxlab.runtime.refusals import NotFound, writing
from approxlab.runtime.store import Statement, new_id, now
from approxlab.schema import Json, Like
from approxlab.training.freeze import freeze
from approxlab.training.spec import Tasks

P = ParamSpec("P")
T = TypeVar("T")


class Saved(TypedDict):
    id: str
    created: str
    name: str
    summary: str | None
    inputs: list[Annotated[Json, Like(Input)]]
    targets: list[Annotated[Json, Like(Target)]]
    weights: int
    networks: int
    intervals: bool


@dataclass(frozen=True)
class Packed:
    """A model file that a worker has checked, and what the server shows of it."""

    file: bytes
    facts: Json

    def insertion(self, workspace: str) -> tuple[str, list[Statement]]:
        """A new id, and the statements that store the model under it."""
        id = new_id()
        row = id, orjson.dumps({"id": id, "created": now()} | self.facts), self.file
        return id, [entry("models", id, workspace), ("INSERT INTO models VALUES (?, ?, ?)", row)]


class Models:
    def __init__(self, ledger: Ledger, pool: Pool) -> None:
        self._ledger, self._store, self._pool = ledger, ledger.store, pool
        self._address = self._store.path.as_uri() + "?mode=ro"

    async def add(
        self,
        workspace: str,
        make: Callable[Concatenate[Tasks, P], Packed],
        *args: P.args,
        **_: P.kwargs,
    ) -> Saved:
        packed = await self._pool.run(make, *args, **_)
        self._ledger.check_room(workspace, len(packed.file))
        id, statements = packed.insertion(workspace)
        self._store.execute_all(statements)
        return self.get(id)

    def get(self, id: str) -> Saved:
        saved: Saved = orjson.loads(self._store.column("models", "summary", id))
        return saved

    def delete(self, id: str) -> None:
        self._store.delete(self.get(id)["id"])

    async def ask(
        self, id: str, question: Callable[Concatenate[Model, P], T], *args: P.args, **_: P.kwargs
    ) -> T:
        """`question(model, *args)`, as a worker answers it."""
        self._store.column("models", "id", id)
        answer: T = await self._pool.run(_answer, self._address, id, question, args)
        return answer


# The jobs, which workers run.


@lru_cache(maxsize=8)
def _load(database: str, id: str) -> Model:
    with closing(sqlite3.connect(database, uri=True)) as db:
        row = db.execute("SELECT file FROM models WHERE id = ?", (id,)).fetchone()
    if row is None:
        raise NotFound.of("models", id)
    return Model.parse(row[0])


def _answer(tasks: Tasks, database: str, id: str, question: Callable[..., Any], args: Any) -> Any:
    return question(_load(database, id), *args)


def _pack(model: Model) -> Packed:
    summary = (model.report or {}).get("summary")
    facts = {
        "name": model.name,
        "summary": summary if isinstance(summary, str) else None,
        "inputs": [each.model_dump() for each in model.inputs],
        "targets": [each.model_dump(exclude={"band"}) for each in model.targets],
        "weights": model.size,
        "networks": len(model.members),
        "intervals": all(each.band for each in model.targets),
    }
    return Packed(model.dump(), facts)


def from_file(tasks: Tasks, file: bytes, supported_by: bytes | None = None) -> Packed:
    """For a leaderboard's row, `supported_by` is the first row, which knows where the rows lay."""
    model = Model.parse(file)
    if supported_by:
        name = f"{model.name} ({(model.report or {})['method']})"[:200]
        model = model.model_copy(
            update={"name": name, "support": Model.parse(supported_by).support}
        )
    return _pack(model)


def from_session(tasks: Tasks, moment: jobs.Moment, name: str, chose: bool) -> Packed:
    weights, split = (
        jobs.weights(tasks, moment),
        orjson.loads(moment.blueprint)["data"]["split"],
    )
    return _pack(freeze(tasks[moment.blueprint], weights, name, split, chose))


def report_of(model: Model) -> Json:
    if model.report is None:
        raise NotFound("This model's file holds no report.")
    return model.report


def predictions_to(model: Model, table: Path, level: float, path: Path) -> int:
    rows, encoding = load_table(table), "utf-8-sig"  # Excel needs the mark
    with writing("the predictions"), path.open("w", newline="", encoding=encoding) as file:
        return write_predictions(model, rows, level, file)
