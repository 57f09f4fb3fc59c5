"""Lists of what is stored: a student's own, or everyone's for the owner."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Depends, Query
from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypedDict

from approxlab.api.replies import Reply, reply
from approxlab.api.services import Mine, TheLedger
from approxlab.runtime.format import OWNER
from approxlab.runtime.ledger import Kind
from approxlab.runtime.refusals import NotFound

T = TypeVar("T")


class Page(TypedDict, Generic[T]):
    items: list[T]
    total: int


class Paging(BaseModel):
    model_config = ConfigDict(extra="forbid")

    offset: int = Field(0, ge=0, lt=2**53)
    limit: int = Field(50, ge=1, le=1000)

    def of(self, items: list[T]) -> Page[T]:
        return {"items": items[self.offset :][: self.limit], "total": len(items)}


def each_of(ids: Page[str], show: Callable[[str], T]) -> Page[T]:
    return {"items": [show(id) for id in ids["items"]], "total": ids["total"]}


class Browsing(Paging):
    workspace: str | None = Field(None, description="For the owner: only this one's.")

    def whose(self, asker: str) -> str | None:
        if asker != OWNER and self.workspace not in (None, asker):
            raise NotFound.of("workspaces", str(self.workspace))
        return self.workspace if asker == OWNER else asker


Lister = Callable[[Kind, Callable[[str], Mapping[str, object]]], Reply[Any]]


async def _lister(ledger: TheLedger, mine: Mine, query: Annotated[Browsing, Query()]) -> Lister:
    def listed(kind: Kind, summary: Callable[[str], Mapping[str, object]]) -> Reply[Any]:
        found, total = ledger.page(kind, query.whose(mine), query.offset, query.limit)
        return reply({"items": [{**summary(id), **found[id]} for id in found], "total": total})

    return listed


Listing = Annotated[Lister, Depends(_lister)]
