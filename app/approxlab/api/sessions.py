"""Routes that create, steer and remove sessions."""

import asyncio
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from approxlab.api.paging import Listing, Page
from approxlab.api.replies import Reply, reply
from approxlab.api.routes import QuickRoute
from approxlab.api.services import AllDatasets, AllSessions, Mine
from approxlab.runtime.describe import Resource, Summary, resource, summary
from approxlab.runtime.ledger import Listed
from approxlab.schema import Json
from approxlab.training.spec import Epoch, Request
from approxlab.training.timeline import Patch

router = APIRouter(prefix="/sessions", tags=["sessions"], route_class=QuickRoute)


class ListedSession(Summary, Listed):
    pass


class Waiting(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    wait: float = Field(0, ge=0, le=86_400, description="Seconds to wait for it to stop training.")


class Fork(Patch):
    """Where to branch off, the newest epoch by default, and what to change there."""

    epoch: Epoch | None = None
    paused: bool = False


def given(patch: Patch) -> Json:
    """The patch as it was sent, so that a null differs from an absent field."""
    return patch.model_dump(include=patch.model_fields_set & Patch.model_fields.keys())


@router.post("", status_code=201)
async def create(
    sessions: AllSessions, datasets: AllDatasets, mine: Mine, request: Request | None = None
) -> Reply[Resource]:
    """Start a session. `{}` is the lecture's fap2D example."""
    request = request or Request()
    with datasets.lent(mine, request.data) as data:
        live = await sessions.create(mine, request.model_copy(update={"data": data}))
    return reply(resource(live), 201)


@router.get("")
async def browse(sessions: AllSessions, listed: Listing) -> Reply[Page[ListedSession]]:
    """The sessions, newest first."""
    return listed("sessions", lambda id: summary(sessions.glance(id)))


@router.get("/{id}")
async def read(
    sessions: AllSessions, id: str, query: Annotated[Waiting, Query()]
) -> Reply[Resource]:
    if query.wait:
        with suppress(TimeoutError):
            async with asyncio.timeout(query.wait):
                await sessions.get(id).settled.wait()
    return reply(resource(sessions.get(id)))


@router.patch("/{id}")
async def change(sessions: AllSessions, id: str, patch: Patch) -> Reply[Resource]:
    """Change settings from the next epoch on, keeping the weights and the history."""
    sessions.change(live := sessions.steerable(id), given(patch))
    return reply(resource(live))


@router.delete("/{id}", status_code=204)
async def delete(sessions: AllSessions, datasets: AllDatasets, id: str) -> None:
    sessions.delete(sessions.steerable(id))
    datasets.tidy()


@router.post("/{id}/pause")
async def pause(sessions: AllSessions, id: str) -> Reply[Resource]:
    sessions.pause(live := sessions.steerable(id))
    return reply(resource(live))


@router.post("/{id}/resume")
async def resume(sessions: AllSessions, id: str) -> Reply[Resource]:
    sessions.resume(live := sessions.steerable(id))
    return reply(resource(live))


@router.post("/{id}/step")
async def step(sessions: AllSessions, id: str) -> Reply[Resource]:
    """Train one epoch, then pause."""
    await sessions.step(sessions.steerable(id))
    return reply(resource(sessions.get(id)))


@router.post("/{id}/restart")
async def restart(sessions: AllSessions, id: str) -> Reply[Resource]:
    """Return to the starting weights, with the current settings."""
    sessions.restart(live := sessions.steerable(id))
    return reply(resource(live))


@router.post("/{id}/fork", status_code=201)
async def fork(
    sessions: AllSessions, mine: Mine, id: str, body: Fork | None = None
) -> Reply[Resource]:
    """A new session with the same history up to an epoch."""
    body = body or Fork()
    child = await sessions.fork(mine, sessions.get(id), body.epoch, given(body), body.paused)
    return reply(resource(child), 201)
