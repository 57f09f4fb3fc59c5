"""The lessons: built-in ones from a folder of files, and teachers' own from the store."""

from functools import cached_property
from pathlib import Path
from typing import Literal

import orjson
from typing_extensions import TypedDict

from approxlab.runtime.format import OWNER
from approxlab.runtime.ledger import Ledger, entry
from approxlab.runtime.pool import Pool
from approxlab.runtime.refusals import Conflict
from approxlab.runtime.store import new_id
from approxlab.schema import Json
from approxlab.training import lesson


class Lesson(TypedDict):
    id: str
    built_in: bool
    title: str
    summary: str
    steps: list[Json]


class Lessons:
    def __init__(self, ledger: Ledger, pool: Pool, folder: Path) -> None:
        self._ledger, self._store, self._pool, self._folder = ledger, ledger.store, pool, folder

    @cached_property
    def _built_in(self) -> dict[str, dict[str, bytes]]:
        """Rows like the store's. `03-sigmoids.toml` comes third, and has the id `sigmoids`."""
        rows = {}
        for file in sorted(self._folder.glob("*.toml")):
            id, source = file.stem.partition("-")[2], file.read_bytes()
            checked = {"id": id, "built_in": True} | lesson.read(source)
            rows[id] = {"lesson": orjson.dumps(checked), "source": source}
        return rows

    async def add(self, source: bytes) -> Lesson:
        id = new_id()
        checked = {"id": id, "built_in": False} | await self._pool.run(lesson.check, source)
        self._ledger.check_room(OWNER)
        insertion = "INSERT INTO lessons VALUES (?, ?, ?)", (id, orjson.dumps(checked), source)
        self._store.execute_all([entry("lessons", id, OWNER), insertion])
        return self.get(id)

    def _part(self, id: str, column: Literal["lesson", "source"]) -> bytes:
        if id in self._built_in:
            return self._built_in[id][column]
        stored: bytes = self._store.column("lessons", column, id)
        return stored

    def get(self, id: str) -> Lesson:
        found: Lesson = orjson.loads(self._part(id, "lesson"))
        return found

    def source(self, id: str) -> bytes:
        return self._part(id, "source")

    def ids(self) -> list[str]:
        """Uploaded lessons, newest first, and then the built-in ones in their order."""
        return [*self._ledger.page("lessons", OWNER)[0], *self._built_in]

    def delete(self, id: str) -> None:
        if self.get(id)["built_in"]:
            raise Conflict(f"The lesson {id!r} is built in, so it cannot be deleted.")
        self._store.delete(id)
