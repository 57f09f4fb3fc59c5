"""Routes that start, follow, stop and remove studies."""

import asyncio
from contextlib import suppress
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Query, WebSocket, WebSocketDisconnect
from pydantic import Field, WrapValidator
from typing_extensions import TypedDict

from approxlab.api.paging import Listing, Page, Paging
from approxlab.api.replies import EXPECTED, Reply, account, reply, to_json
from approxlab.api.services import AllDatasets, AllModels, AllStudies, Mine
from approxlab.api.sessions import Waiting
from approxlab.runtime import models
from approxlab.runtime.ledger import Listed
from approxlab.runtime.refusals import Conflict
from approxlab.runtime.running import KINDS
from approxlab.runtime.studies import StudyResource
from approxlab.schema import Refused, Strict, choose, parse
from approxlab.training.autofit.search import AutofitRequest
from approxlab.training.sweep.run import RunResult
from approxlab.training.sweep.study import SweepRequest

router = APIRouter(prefix="/studies", tags=["studies"])

UPDATE_INTERVAL = 0.1  # seconds


class Keep(Strict):
    row: int = Field(ge=0, lt=2**31, description="Of the leaderboard.")


class RunsQuery(Paging):
    limit: int = Field(10_000, ge=1, le=10_000)
    since: int | None = Field(
        None, ge=0, lt=2**53,
        description="List runs as they finished, from 0 or from the last answer's `next`.",
    )  # fmt: skip


class ListedStudy(StudyResource, Listed):
    pass


class Runs(TypedDict):
    runs: list[RunResult]
    total: int
    next: int | None


def _by_kind(body: object, either: object) -> Any:
    """Pydantic would report on every kind, or put the kind before the name of each field."""
    if isinstance(body, bytes):
        raise ValueError("it was not sent as JSON")  # which is answered with a 415
    kind = body.get("kind", "autofit") if isinstance(body, dict) else "autofit"
    return parse(choose(KINDS, kind, "kind")[0], body)


StudyRequest = Annotated[AutofitRequest | SweepRequest, WrapValidator(_by_kind)]


@router.post("", status_code=201)
async def create(
    studies: AllStudies, datasets: AllDatasets, mine: Mine, request: StudyRequest
) -> Reply[StudyResource]:
    body = request.model_dump()
    holder = body.get("base", body)
    if not isinstance(holder.get("data"), dict):
        return reply(await studies.create(mine, body), 201)
    with datasets.lent(mine, holder["data"]) as holder["data"]:
        return reply(await studies.create(mine, body), 201)


@router.get("")
async def browse(studies: AllStudies, listed: Listing) -> Reply[Page[ListedStudy]]:
    """The studies, newest first."""
    return listed("studies", studies.get)


@router.get("/{id}")
async def read(
    studies: AllStudies, id: str, query: Annotated[Waiting, Query()]
) -> Reply[StudyResource]:
    if query.wait and (running := studies.running(id)):
        with suppress(TimeoutError):
            async with asyncio.timeout(query.wait):
                await running.over.wait()
    return reply(studies.get(id))


@router.get("/{id}/runs")
async def runs(studies: AllStudies, id: str, query: Annotated[RunsQuery, Query()]) -> Reply[Runs]:
    """A sweep's finished runs, in the order of its combinations unless `since` is given."""
    study = studies.get(id)
    if study["kind"] != "sweep":
        raise Conflict("Only a sweep has runs.")
    if query.since is None:
        found, cursor = studies.parts(id, query.offset, query.limit), None
    elif query.offset:
        raise Refused("Give offset or since, but not both.")
    else:
        found, cursor = studies.parts_since(id, query.since, query.limit)
    listed: list[Any] = [orjson.Fragment(run) for run in found]  # stored as JSON
    return reply({"runs": listed, "total": study["done"], "next": cursor})


@router.post("/{id}/keep")
async def make_lasting(studies: AllStudies, id: str) -> Reply[StudyResource]:
    """List a temporary study, and keep it until it is deleted."""
    studies.keep(id)
    return reply(studies.get(id))


@router.post("/{id}/stop")
async def stop(studies: AllStudies, id: str) -> Reply[StudyResource]:
    """End it early, keeping what it has found. An auto-fit still ends with a model."""
    await studies.stop(id)
    return reply(studies.get(id))


@router.delete("/{id}", status_code=204)
async def delete(
    studies: AllStudies, datasets: AllDatasets, id: str, if_temporary: bool = False
) -> None:
    """Models that came from it stay in the library. `if_temporary` spares one that was kept."""
    if studies.get(id)["temporary"] or not if_temporary:
        studies.delete(id)
    datasets.tidy()


@router.post("/{id}/model", status_code=201)
async def keep(
    studies: AllStudies, library: AllModels, mine: Mine, id: str, body: Keep
) -> Reply[models.Saved]:
    """Put a row of an auto-fit's leaderboard into the library."""
    study = studies.get(id)
    if (study["kind"], study["state"]) != ("autofit", "finished"):
        raise Conflict("Only an auto-fit that has finished has models to keep.")
    if (file := studies.part(id, body.row)) is None:
        raise Refused(f"row: the leaderboard's rows are 0 to {len(study['leaderboard']) - 1}")
    return reply(await library.add(mine, models.from_file, file, studies.part(id, 0)), 201)


@router.websocket("/{id}/stream")
async def stream(socket: WebSocket, studies: AllStudies, id: str) -> None:
    """The study as `GET` shows it, whenever it moves on, until it is over."""

    async def speak() -> None:
        try:
            while True:
                running = studies.running(id)
                changed = running.changed if running else None
                await socket.send_text(to_json({"type": "progress", **studies.get(id)}).decode())
                if changed is None:
                    return await socket.close()
                await asyncio.sleep(UPDATE_INTERVAL)
                await changed.wait()
        except EXPECTED as error:
            status, detail = account(error)
            await socket.send_json({"type": "error", "detail": detail})
            await socket.close(4000 + status)

    await socket.accept()
    speaker = asyncio.create_task(speak())
    try:
        with suppress(WebSocketDisconnect, RuntimeError):
            while (await socket.receive())["type"] == "websocket.receive":
                await asyncio.sleep(0)
    finally:
        speaker.cancel()
        await asyncio.gather(speaker, return_exceptions=True)
