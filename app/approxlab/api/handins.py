"""Routes by which students hand in work, and the owner collects it."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from approxlab.api.paging import Browsing, Page
from approxlab.api.replies import Reply, attachment, reply
from approxlab.api.services import AllDatasets, AllHandins, AllWorkspaces, Mine
from approxlab.runtime.handins import Handin, Submission, as_csv

router = APIRouter(prefix="/handins", tags=["classroom"])


class ListedHandin(Handin):
    stored_bytes: int


class Collecting(Browsing):
    lesson: str | None = None
    format: Literal["json", "csv"] = "json"


@router.post("", status_code=201)
async def hand_in(
    handins: AllHandins, workspaces: AllWorkspaces, mine: Mine, body: Submission
) -> Reply[Handin]:
    """Hand in answers to a lesson, and a copy of a session that can no longer change."""
    name = workspaces.get(mine)["name"]
    return reply(await handins.add({"id": mine, "name": name}, body), 201)


@router.get(
    "", response_model=Reply[Page[ListedHandin]], responses={200: {"content": {"text/csv": {}}}}
)
async def browse(
    handins: AllHandins, mine: Mine, query: Annotated[Collecting, Query()]
) -> Response:
    """The hand-ins, newest first. As CSV, all of them, oldest first."""
    span = (query.offset, query.limit) if query.format == "json" else (0, -1)
    found, total = handins.ledger.page("handins", query.whose(mine), *span, query.lesson)
    if query.format == "json":
        return reply({"items": [{**handins.get(id), **found[id]} for id in found], "total": total})
    content = await asyncio.to_thread(as_csv, [handins.get(id) for id in reversed(found)])
    return Response(content, headers=attachment("hand-ins.csv"), media_type="text/csv")


@router.get("/{id}")
async def read(handins: AllHandins, id: str) -> Reply[Handin]:
    return reply(handins.get(id))


@router.delete("/{id}", status_code=204)
async def delete(handins: AllHandins, datasets: AllDatasets, id: str) -> None:
    """With its frozen run."""
    handins.delete(id)
    datasets.tidy()
