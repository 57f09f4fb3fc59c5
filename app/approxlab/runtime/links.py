"""The tokens in links, and who their bearers are."""

import asyncio
import secrets
from dataclasses import dataclass, field
from typing import Literal
from weakref import WeakValueDictionary

from approxlab.runtime.format import OWNER
from approxlab.runtime.store import Statement, Store

Role = Literal["owner", "student", "guest", "viewer"]


@dataclass(eq=False)
class Visitor:
    """The bearer of one token. A guest has the join link, and a viewer a session's."""

    role: Role
    token: str | None = field(repr=False)
    workspace: str | None = None
    session: str | None = None
    sockets: int = 0
    revoked: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def name(self) -> str:
        """For the log."""
        if self.role in ("owner", "guest"):
            return self.role
        return f"{self.role}:{self.workspace or self.session}"


class Links:
    """A link leads to a workspace, to a session, or, with neither, to joining the class."""

    def __init__(self, store: Store, owner_token: str | None, classroom: bool) -> None:
        self._store, self.classroom = store, classroom
        self.owner = Visitor("owner", owner_token, OWNER)
        self._present: WeakValueDictionary[str, Visitor] = WeakValueDictionary()

    def bearer(self, token: str) -> Visitor | None:
        own = self.owner.token
        if own and secrets.compare_digest(token.encode(), own.encode()):
            return self.owner
        query = "SELECT workspace, session FROM links WHERE token = ?"
        for workspace, session in self._store.execute(query, (token,)):
            if session or self.classroom:
                role: Role = "viewer" if session else "student" if workspace else "guest"
                return self._present.setdefault(token, Visitor(role, token, workspace, session))
        return None

    def token(self, workspace: str | None = None, session: str | None = None) -> str | None:
        query = "SELECT token FROM links WHERE workspace IS ? AND session IS ?"
        return next((token for (token,) in self._store.execute(query, (workspace, session))), None)

    def issued(self, workspace: str | None = None, session: str | None = None) -> str:
        """The token, made now if there is none."""
        return self.token(workspace, session) or self.renew(workspace, session)

    def renew(self, workspace: str | None = None, session: str | None = None) -> str:
        token, statement = new_link(workspace, session)
        self._replace(self.token(workspace, session), statement)
        return token

    def revoke(self, workspace: str | None = None, session: str | None = None) -> None:
        self._replace(self.token(workspace, session))

    def _replace(self, old: str | None, *statements: Statement) -> None:
        self._store.execute_all([("DELETE FROM links WHERE token = ?", (old,)), *statements])
        if old and (visitor := self._present.pop(old, None)):
            visitor.revoked.set()


def new_link(workspace: str | None = None, session: str | None = None) -> tuple[str, Statement]:
    token = secrets.token_urlsafe(24)
    return token, ("INSERT INTO links VALUES (?, ?, ?)", (token, workspace, session))
