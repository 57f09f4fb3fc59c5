"""Routes by which students hand in work, and the owner collects it."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from approxlab.api.paging import Browsing, Page, each_of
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
    return reply(handins.add({"id": mine, "name": workspaces.get(mine)["name"]}, body), 201)


@router.get(
    "", response_model=Reply[Page[ListedHandin]], responses={200: {"content": {"text/csv": {}}}}
)
async def browse(
    handins: AllHandins, mine: Mine, query: Annotated[Collecting, Query()]
) -> Response:
    """The hand-ins, newest first. As CSV, all of them, oldest first."""
    found = handins.ledger.page("handins", query.whose(mine))[0]
    ids = handins.of_lesson(query.lesson, found)
    if query.format == "json":
        return reply(each_of(query.of(ids), lambda id: {**handins.get(id), **found[id]}))
    content = await asyncio.to_thread(as_csv, [handins.get(id) for id in reversed(ids)])
    return Response(content, headers=attachment("hand-ins.csv"), media_type="text/csv")


@router.get("/{id}")
async def read(handins: AllHandins, id: str) -> Reply[Handin]:
    return reply(handins.get(id))


@router.delete("/{id}", status_code=204)
async def delete(handins: AllHandins, datasets: AllDatasets, id: str) -> None:
    """With its frozen run."""
    handins.delete(id)
    datasets.tidy()
