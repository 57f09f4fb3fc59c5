"""Routes that look inside a session: one epoch whole, one pattern's pass, the error landscape."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from approxlab.api.replies import Reply, reply
from approxlab.api.results import AtEpoch, Slice, When
from approxlab.api.services import AllSessions
from approxlab.runtime import teaching
from approxlab.training.inspection import Inspection

router = APIRouter(prefix="/sessions/{id}", tags=["teaching"])


class Look(Slice):
    show: list[teaching.Part] = Field(["errors"], description="What to add to the weights.")


class Pattern(When):
    row: int = Field(0, ge=0, description="Which training row, counted from 0.")


class Terrain(When):
    weights: list[int] = Field(
        [],
        description="Two places in the flattened weights; by default, the plane of the run's path.",
    )
    zoom: float = Field(1, ge=0.01, le=100, description="How many times the usual range to cover.")


class InspectionAt(Inspection, AtEpoch):
    pass


@router.get("/moment")
async def moment(
    sessions: AllSessions, id: str, query: Annotated[Look, Query()]
) -> Reply[teaching.Glimpse]:
    """The weights and the trainer at an epoch, with whatever else is asked for."""
    when = sessions.get(id).moment(query.epoch)
    return reply(await sessions.pool.run(teaching.look, when, query.show, query.axes))


@router.get("/pattern")
async def pattern(
    sessions: AllSessions, id: str, query: Annotated[Pattern, Query()]
) -> Reply[InspectionAt]:
    """One training row's forward and backward pass, and a check of its gradient."""
    when = sessions.get(id).moment(query.epoch)
    found = await sessions.pool.run(teaching.pattern, when, query.row)
    return reply({"epoch": when.epoch, **found})


@router.get("/landscape")
async def landscape(
    sessions: AllSessions, id: str, query: Annotated[Terrain, Query()]
) -> Reply[teaching.Journey]:
    """The training error over a plane through an epoch's weights, and the run's path on it."""
    live = sessions.get(id)
    when, stops = live.moment(query.epoch), teaching.waypoints(live)
    return reply(await sessions.pool.run(teaching.terrain, when, stops, query.weights, query.zoom))
