"""Routes that describe the server: its health, problems and settings."""

from functools import cache
from typing import Annotated

from fastapi import APIRouter, Query
from typing_extensions import TypedDict

from approxlab.api.paging import Page, Paging
from approxlab.api.replies import Reply, reply
from approxlab.data.problems import PROBLEMS
from approxlab.models.kinds import MODELS
from approxlab.schema import Json
from approxlab.trainers import TRAINERS
from approxlab.training.timeline import Stop

router = APIRouter(tags=["server"])


class ProblemSummary(TypedDict):
    name: str
    title: str
    description: str
    inputs: int
    outputs: int
    formulas: tuple[str, ...]
    domain: tuple[tuple[float, float], ...]
    samples: int
    classes: bool


class Catalogue(TypedDict):
    models: dict[str, Json]
    trainers: dict[str, Json]
    stop: Json


@router.get("/health", openapi_extra={"security": []})
async def health() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/problems")
async def problems(page: Annotated[Paging, Query()]) -> Reply[Page[ProblemSummary]]:
    """The built-in problems."""
    items: list[ProblemSummary] = [
        {
            "name": name,
            "title": problem.title,
            "description": problem.description,
            "inputs": len(problem.domain),
            "outputs": len(problem.formulas),
            "formulas": problem.formulas,
            "domain": problem.domain,
            "samples": problem.samples,
            "classes": problem.classes,
        }
        for name, problem in PROBLEMS.items()
    ]
    return reply(page.of(items))


@cache
def _catalogue() -> Catalogue:
    return {
        "models": {kind: model.model_json_schema() for kind, model in MODELS.items()},
        "trainers": {kind: method.model_json_schema() for kind, method in TRAINERS.items()},
        "stop": Stop.model_json_schema(),
    }


@router.get("/catalogue")
async def catalogue() -> Reply[Catalogue]:
    """The settings of each model and trainer, and the stop rules, as JSON Schemas."""
    return reply(_catalogue())
