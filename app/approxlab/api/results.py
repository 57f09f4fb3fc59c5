"""Routes that read what a session has learnt, now or at any past epoch."""

from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Annotated, Literal, NotRequired

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field
from starlette.types import Send
from typing_extensions import TypedDict

from approxlab.api.replies import Reply, attachment, reply, to_json
from approxlab.api.routes import QuickRoute
from approxlab.api.services import AllSessions
from approxlab.arrays import Rectangle
from approxlab.data.encoding import Cell
from approxlab.runtime import describe, history, jobs
from approxlab.runtime.refusals import Conflict
from approxlab.schema import Strict
from approxlab.training.spec import Epoch, Layout
from approxlab.training.views import Points, Surfaces

router = APIRouter(prefix="/sessions/{id}", tags=["results"], route_class=QuickRoute)

Pieces = Callable[[], AsyncIterator[history.Piece]]


class When(BaseModel):
    model_config = ConfigDict(extra="forbid")

    epoch: Epoch | None = Field(None, description="The newest by default.")


class Slice(When):
    axes: list[int] = Field([], description="The one or two inputs to plot, counted from 0.")


class Thinning(BaseModel):
    model_config = ConfigDict(extra="forbid")

    points: int | None = Field(None, ge=2, le=1_000_000, description="The most epochs to return.")
    format: Literal["json", "csv"] = "json"


class Inputs(Strict):
    inputs: list[list[Cell]] = Field(
        min_length=1, description="A row an example, in the data's own units and labels."
    )


class History(TypedDict):
    """A row an epoch, and a column an output."""

    epochs: list[int]
    sse: Rectangle
    validation_sse: NotRequired[Rectangle]
    test_sse: NotRequired[Rectangle]


class AtEpoch(TypedDict):
    epoch: int


class Weights(AtEpoch):
    weights: list[Rectangle]


class SurfacesAt(Surfaces, AtEpoch):
    pass


class PointsAt(Points, AtEpoch):
    pass


class Outputs(AtEpoch):
    outputs: Rectangle


class Download(StreamingResponse):
    async def stream_response(self, send: Send) -> None:
        # It is too late for a refusal. The client sees that the body was never finished.
        with suppress(Conflict):
            await super().stream_response(send)


@router.get(
    "/history", response_model=Reply[History], responses={200: {"content": {"text/csv": {}}}}
)
async def errors(sessions: AllSessions, id: str, query: Annotated[Thinning, Query()]) -> Response:
    """Each output's error at every epoch."""
    live = sessions.get(id)
    record = live.record
    few = await history.thinned(live, query.points) if query.points else None

    async def pieces() -> AsyncIterator[history.Piece]:
        if few:
            yield few
        else:
            async for piece in history.pieces(live, record.snapshot.epoch, record.run):
                yield piece

    layout = record.setup.layout
    names = list(describe.curves(layout, record.snapshot.errors))
    if query.format == "json":
        return Download(_json(pieces, layout, names), media_type="application/json")
    saved_as = attachment(f"history-{record.id}.csv")
    return Download(_csv(pieces, layout, names), headers=saved_as, media_type="text/csv")


async def _json(pieces: Pieces, layout: Layout, names: list[str]) -> AsyncIterator[bytes]:
    opening = b"{"
    for name in ("epochs", *names):
        before = opening + to_json(name) + b":["
        async for epochs, values in pieces():
            column = epochs if name == "epochs" else describe.curves(layout, values)[name]
            yield before + to_json(column)[1:-1]
            before = b","
        opening = b"],"
    yield b"]}"


async def _csv(pieces: Pieces, layout: Layout, names: list[str]) -> AsyncIterator[bytes]:
    header = ["epoch", *(f"{name}_{output}" for name in names for output in layout["outputs"])]
    yield ",".join(header).encode() + b"\r\n"
    async for epochs, values in pieces():
        rows = to_json(values)[2:-2].split(b"],[")
        yield b"".join(b"%d,%b\r\n" % pair for pair in zip(epochs.tolist(), rows, strict=True))


@router.get("/weights")
async def weights(
    sessions: AllSessions, id: str, query: Annotated[When, Query()]
) -> Reply[Weights]:
    """One matrix a layer, a row a unit, the bias last."""
    live = sessions.get(id)
    epoch, found = await history.weights(live, sessions.pool, query.epoch)
    return reply({"epoch": epoch, "weights": live.matrices(found)})


@router.get("/surfaces")
async def surfaces(
    sessions: AllSessions, id: str, query: Annotated[Slice, Query()]
) -> Reply[SurfacesAt]:
    """The target and the approximation on a grid."""
    moment = sessions.get(id).moment(query.epoch)
    found = await sessions.pool.run(jobs.surfaces, moment, query.axes)
    return reply({"epoch": moment.epoch, **found})


@router.get("/points")
async def points(
    sessions: AllSessions, id: str, query: Annotated[When, Query()]
) -> Reply[PointsAt]:
    """Rows of the data, with the network's outputs."""
    moment = sessions.get(id).moment(query.epoch)
    found = await sessions.pool.run(jobs.points, moment)
    return reply({"epoch": moment.epoch, **found})


@router.post("/predict")
async def predict(sessions: AllSessions, id: str, body: Inputs) -> Reply[Outputs]:
    """The network's outputs, from the best epoch if early stopping is on."""
    live = sessions.get(id)
    epoch, used = await history.weights(live, sessions.pool, live.record.best_epoch)
    outputs = await sessions.pool.run(jobs.predictions, live.blueprint, used, body.inputs)
    return reply({"epoch": epoch, "outputs": outputs})
