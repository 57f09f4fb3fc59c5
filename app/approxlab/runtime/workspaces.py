"""The class: each student's workspace, from joining to removal."""

import logging
import unicodedata
from dataclasses import dataclass

from typing_extensions import TypedDict

from approxlab.runtime.datasets import Datasets
from approxlab.runtime.format import OWNER
from approxlab.runtime.handins import Handins
from approxlab.runtime.ledger import Ledger
from approxlab.runtime.links import Links, new_link
from approxlab.runtime.models import Models
from approxlab.runtime.refusals import Conflict, NotFound
from approxlab.runtime.sessions import Sessions
from approxlab.runtime.store import new_id, now
from approxlab.runtime.studies import Studies
from approxlab.schema import Refused

log = logging.getLogger("approxlab.classroom")


class Workspace(TypedDict):
    id: str
    name: str
    token: str | None
    created: str
    bytes: int
    running: int
    handins: int


@dataclass
class Workspaces:
    ledger: Ledger
    links: Links
    sessions: Sessions
    datasets: Datasets
    studies: Studies
    models: Models
    handins: Handins

    def students(self) -> dict[str, str]:
        """Each one's id and name, in the order in which they joined."""
        query = "SELECT id, name FROM workspaces WHERE id != ? ORDER BY rowid"
        return dict(self.ledger.store.execute(query, (OWNER,)))

    def join(self, name: str) -> Workspace:
        name, taken = " ".join(unicodedata.normalize("NFC", name).split()), self.students().values()
        kinds = {unicodedata.category(character) for character in name}
        if "Cc" in kinds or not any(kind[0] in "LN" for kind in kinds):
            raise Refused("name: type your name, as your teacher knows it.")
        if name.casefold() in {each.casefold() for each in (*taken, OWNER)}:
            raise Conflict(
                f"Someone has already joined as {name!r}. If that was you, open your personal "
                "link, which your teacher can give you. If not, add an initial."
            )
        hint = "The class is full; tell your teacher."
        self.ledger.limits.check("max_students", len(taken) + 1, "students", hint, Conflict)
        row = (id := new_id(), name, now())
        self.ledger.store.execute_all(
            [("INSERT INTO workspaces VALUES (?, ?, ?, 0)", row), new_link(id)[1]]
        )
        log.info("%r joined as student:%s", name, id)
        return self.get(id)

    def get(self, id: str) -> Workspace:
        query = "SELECT name, created, bytes FROM workspaces WHERE id = ?"
        if not id.isascii() or not (rows := self.ledger.store.execute(query, (id,))):
            raise NotFound.of("workspaces", id)
        name, created, size = rows[0]
        return {
            "id": id,
            "name": name,
            "token": self.links.token(id),
            "created": created,
            "bytes": size,
            "running": self.sessions.running(id),
            "handins": len(self.ledger.every("handins", id)),
        }

    def _student(self, id: str) -> str:
        if self.get(id)["id"] == OWNER:
            raise Conflict("That is the owner's workspace, whose token is the server's setting.")
        return id

    def renew_link(self, id: str) -> None:
        self.links.renew(self._student(id))

    def delete(self, id: str) -> None:
        """With everything in it. If that is broken off, calling it again does the rest."""
        self.links.revoke(self._student(id))
        for item in self.ledger.every("handins", id):
            self.handins.delete(item)
        for item in self.ledger.every("sessions", id):
            self.sessions.delete(self.sessions.get(item))
        for item in self.ledger.every("studies", id):
            self.studies.delete(item)
        for item in self.ledger.every("models", id):
            self.models.delete(item)
        for item in self.ledger.page("datasets", id)[0]:
            self.datasets.delete(item)
        self.datasets.tidy()
        # What is left are tables that a request is still reading.
        self.ledger.store.execute_all(
            [
                ("UPDATE items SET workspace = ? WHERE workspace = ?", (OWNER, id)),
                ("DELETE FROM workspaces WHERE id = ?", (id,)),
            ]
        )
