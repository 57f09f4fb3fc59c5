"""Routes that keep, question and export fitted models."""

import os
from pathlib import Path
from tempfile import mkstemp
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field
from starlette.background import BackgroundTask
from typing_extensions import TypedDict

from approxlab.api.paging import Listing, Page
from approxlab.api.replies import Reply, WholeFile, attachment, reply
from approxlab.api.routes import QuickRoute
from approxlab.api.services import AllDatasets, AllModels, AllSessions, Mine
from approxlab.results import explore, exports
from approxlab.results.explore import Level, Optimise, Predict, Profile, Surface
from approxlab.runtime import models
from approxlab.runtime.ledger import Listed
from approxlab.runtime.models import Saved
from approxlab.runtime.refusals import writing
from approxlab.schema import Json, Strict
from approxlab.training.spec import Epoch

router = APIRouter(tags=["models"], route_class=QuickRoute)
uploads = APIRouter(tags=["models"])  # with a larger limit on the body

MODEL_FILE = {"application/json": {"schema": {"$ref": "#/components/schemas/ModelFile"}}}


class ListedModel(Saved, Listed):
    pass


class Formulas(TypedDict):
    formulas: list[str]


class Freeze(Strict):
    epoch: Epoch | None = Field(
        None, description="The best if early stopping is on, or the newest."
    )
    name: str = Field("model", max_length=200)


class Format(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal["json", "python", "c", "javascript", "matlab", "xlsx", "latex"] = "json"


class Whole(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    dataset: str
    interval: Level = 0.95


@uploads.post(
    "/models",
    status_code=201,
    openapi_extra={"requestBody": {"required": True, "content": MODEL_FILE}},
)
async def upload(library: AllModels, mine: Mine, request: Request) -> Reply[Saved]:
    """Add a saved model file, sent as the body."""
    return reply(await library.add(mine, models.from_file, await request.body()), 201)


@router.post("/sessions/{id}/model", status_code=201)
async def freeze(
    library: AllModels, sessions: AllSessions, mine: Mine, id: str, body: Freeze | None = None
) -> Reply[Saved]:
    """Freeze a session's network into a model."""
    body, live = body or Freeze(), sessions.get(id)
    best = live.record.best_epoch
    moment = live.moment(best if body.epoch is None else body.epoch)
    return reply(
        await library.add(mine, models.from_session, moment, body.name, best is not None), 201
    )


@router.get("/models")
async def browse(library: AllModels, listed: Listing) -> Reply[Page[ListedModel]]:
    """The models, newest first."""
    return listed("models", library.get)


@router.get("/models/{id}")
async def read(library: AllModels, id: str) -> Reply[Saved]:
    return reply(library.get(id))


@router.delete("/models/{id}", status_code=204)
async def delete(library: AllModels, id: str) -> None:
    library.delete(id)


@router.get("/models/{id}/report")
async def report(library: AllModels, id: str) -> Reply[Json]:
    """Its errors on unseen rows, each input's importance, and what to beware of."""
    return reply(await library.ask(id, models.report_of))


@router.post("/models/{id}/predict")
async def predict(library: AllModels, id: str, body: Predict) -> Reply[explore.Predictions]:
    """Predictions with their intervals and extrapolation flags."""
    return reply(await library.ask(id, body.answer))


@router.post("/models/{id}/profile")
async def profile(
    library: AllModels, id: str, body: Profile | None = None
) -> Reply[explore.Profiles]:
    """A curve and a band for each input."""
    return reply(await library.ask(id, (body or Profile()).answer))


@router.post("/models/{id}/surface")
async def surface(library: AllModels, id: str, body: Surface) -> Reply[explore.ResponseSurface]:
    """The predictions over two inputs."""
    return reply(await library.ask(id, body.answer))


@router.post("/models/{id}/optimise")
async def optimise(
    library: AllModels, id: str, body: Optimise | None = None
) -> Reply[explore.Optimum]:
    """The inputs that maximise or minimise a target, or hit a value, near the training rows."""
    return reply(await library.ask(id, (body or Optimise()).answer))


@router.get(
    "/models/{id}/predictions",
    response_class=Response,
    responses={200: {"content": {"text/csv": {}}}},
)
async def predictions(
    library: AllModels, datasets: AllDatasets, mine: Mine, id: str, query: Annotated[Whole, Query()]
) -> Response:
    """A dataset as CSV, with predictions added. Its columns are matched to the inputs by name."""
    with datasets.reading(query.dataset, mine) as table:
        with writing("the predictions"):
            handle, name = mkstemp(".part", dir=table.parent)
        os.close(handle)
        path = Path(name)
        try:
            faults = await library.ask(id, models.predictions_to, table, query.interval, path)
        except BaseException:
            path.unlink()
            raise
    headers = attachment("predictions.csv") | {"approxlab-rows-not-predicted": str(faults)}
    return WholeFile(path, 200, headers, "text/csv", BackgroundTask(path.unlink))


@router.get(
    "/models/{id}/export", response_class=Response, responses={200: {"content": {"*/*": {}}}}
)
async def export(library: AllModels, id: str, query: Annotated[Format, Query()]) -> Response:
    """The model as a file that works without ApproxLab."""
    made = await library.ask(id, exports.export, query.format)
    return Response(made.content, 200, attachment(made.filename), made.media_type)


@router.get("/models/{id}/formula")
async def formula(library: AllModels, id: str) -> Reply[Formulas]:
    """A spreadsheet formula for each target, if the model is small enough for one cell."""
    return reply({"formulas": await library.ask(id, exports.cell_formula)})
