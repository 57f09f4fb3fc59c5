"""Whose each stored item is, how much room it takes, and whether there is room for more."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple, get_args

from typing_extensions import TypedDict

from approxlab.runtime.format import OWNER
from approxlab.runtime.refusals import Conflict, Full, NotFound
from approxlab.runtime.store import Statement, Store
from approxlab.schema import Limits

Kind = Literal["sessions", "datasets", "studies", "models", "lessons", "handins"]

RESERVE = 64_000_000  # bytes of the disk that are left free, as even deleting needs some


class Item(NamedTuple):
    workspace: str
    listed: bool  # a frozen run, a temporary study and a dataset's table are not
    uses: str | None  # the table that it reads
    bytes: int


class Holder(TypedDict):
    id: str
    name: str


class Listed(TypedDict):
    """What every item of a list says."""

    workspace: Holder
    stored_bytes: int


class Amount(TypedDict):
    count: int
    bytes: int


class Storage(TypedDict):
    bytes: int
    limit: int
    kinds: dict[Kind, Amount]
    disk_free: int | None


class Ledger:
    def __init__(self, store: Store, limits: Limits) -> None:
        self.store, self.limits = store, limits
        self._arriving: Counter[str] = Counter()  # bytes of uploads in progress, by workspace

    def find(self, kind: Kind, id: str, asker: str = OWNER) -> Item:
        """To a student, another's item is as if it did not exist."""
        query = "SELECT workspace, listed, uses, bytes FROM items WHERE id = ? AND kind = ?"
        rows = self.store.execute(query, (id, kind)) if id.isascii() else []
        if not rows or asker not in (OWNER, rows[0][0]):
            raise NotFound.of(kind, id)
        return Item(*rows[0])

    def page(
        self,
        kind: Kind,
        workspace: str | None,
        offset: int = 0,
        limit: int = -1,
        lesson: str | None = None,
    ) -> tuple[dict[str, Listed], int]:
        """Some of one workspace's items, or of everyone's, newest first, and their number."""
        where, values = "kind = ? AND listed = 1", [str(kind)]
        if workspace is not None:
            where, values = f"{where} AND workspace = ?", [kind, workspace]
        if lesson is not None:  # of hand-ins
            where += " AND id IN (SELECT id FROM handins WHERE lesson = ?)"
            values.append(lesson)
        rows = self.store.execute(
            "SELECT id, workspace, (SELECT name FROM workspaces WHERE id = item.workspace), "
            "bytes + ifnull((SELECT bytes FROM items WHERE id = item.uses "
            "AND item.kind IN ('datasets', 'handins')), 0) "
            f"FROM items AS item WHERE {where} ORDER BY rowid DESC LIMIT ? OFFSET ?",
            (*values, limit, offset),
        )
        found: dict[str, Listed] = {
            id: {"workspace": {"id": holder, "name": name}, "stored_bytes": size}
            for id, holder, name, size in rows
        }
        return found, self.store.execute(f"SELECT count(*) FROM items WHERE {where}", values)[0][0]

    def every(self, kind: Kind, workspace: str) -> list[str]:
        """Unlisted ones too."""
        query = "SELECT id FROM items WHERE workspace = ? AND kind = ?"
        return [id for (id,) in self.store.execute(query, (workspace, kind))]

    def storage(self, workspace: str) -> Storage:
        """A student's own share; for the owner, the whole server's."""
        whole = workspace == OWNER
        kinds: dict[Kind, Amount] = {kind: {"count": 0, "bytes": 0} for kind in get_args(Kind)}
        for kind, count, size in self.store.execute(
            "SELECT kind, sum(listed), sum(bytes) FROM items "
            f"WHERE {'?' if whole else 'workspace'} = ?1 GROUP BY kind",
            (workspace,),
        ):
            kinds[kind] = {"count": count, "bytes": size}
        return {
            "bytes": sum(amount["bytes"] for amount in kinds.values()),
            "limit": self.limits.max_storage_bytes if whole else self.limits.student_bytes,
            "kinds": kinds,
            "disk_free": shutil.disk_usage(self.store.folder).free if whole else None,
        }

    def check_room(self, workspace: str, more: int = 0) -> None:
        """Call it before storing anything new. Nothing is ever deleted to make room."""
        query = "SELECT bytes, (SELECT sum(bytes) FROM workspaces) FROM workspaces WHERE id = ?"
        if not (rows := self.store.execute(query, (workspace,))):
            raise NotFound.of("workspaces", workspace)
        (own, total), limits = rows[0], self.limits
        if workspace != OWNER and own + self._arriving[workspace] + more > limits.student_bytes:
            raise Full(
                f"Your workspace has no room within its {limits.student_bytes:,} bytes "
                "(APPROXLAB_STUDENT_BYTES). Delete something in the Library."
            )
        if total + self._arriving.total() + more > limits.max_storage_bytes:
            raise Full(
                f"The server has no room within its {limits.max_storage_bytes:,} bytes "
                "(APPROXLAB_MAX_STORAGE_BYTES). Delete something in the Library."
            )
        disk = shutil.disk_usage(self.store.folder)
        if disk.free - more < min(RESERVE, disk.total // 8):
            raise Full(
                "The disk that holds the data folder is full. "
                "Delete something in the Library, or free some space."
            )

    @contextmanager
    def arriving(self, workspace: str) -> Iterator[Callable[[int], None]]:
        """Gives a function that claims room for each further piece of a file."""
        claimed = 0

        def claim(size: int) -> None:
            nonlocal claimed
            self.check_room(workspace, size)
            claimed += size
            self._arriving[workspace] += size

        try:
            yield claim
        finally:
            self._arriving -= Counter({workspace: claimed})

    def check_share(self, kind: Literal["running", "studies"], workspace: str, busy: int) -> None:
        """Whether a workspace that has this many sessions or studies going may start another."""
        name = f"{'max' if workspace == OWNER else 'student'}_{kind}"
        what = "running sessions" if kind == "running" else "running studies"
        hint = (
            "Pause one first; the Library lists them."
            if kind == "running"
            else "Stop one first: a map or a race in its own tab, or any other in the Library."
        )
        self.limits.check(name, busy + 1, what, hint, Conflict)


def entry(
    kind: Kind, id: str, workspace: str, listed: bool = True, uses: str | None = None, size: int = 0
) -> Statement:
    """What begins a new item. `size` is that of its file; the store counts its rows itself."""
    return "INSERT INTO items VALUES (?, ?, ?, ?, ?, ?)", (id, kind, workspace, listed, uses, size)
