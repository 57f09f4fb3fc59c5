"""Routes that describe the server: its health, problems and settings."""

from functools import cache
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from approxlab.api.paging import Paging
from approxlab.api.replies import reply
from approxlab.data.problems import PROBLEMS
from approxlab.models.kinds import MODELS
from approxlab.schema import Json
from approxlab.trainers import TRAINERS
from approxlab.training.timeline import Stop

router = APIRouter(tags=["server"])


@router.get("/health")
async def health() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/problems", response_model=Json)
async def problems(page: Annotated[Paging, Query()]) -> Response:
    """The built-in problems."""
    items = [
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
def _catalogue() -> dict[str, Any]:
    return {
        "models": {kind: model.model_json_schema() for kind, model in MODELS.items()},
        "trainers": {kind: method.model_json_schema() for kind, method in TRAINERS.items()},
        "stop": Stop.model_json_schema(),
    }


@router.get("/catalogue", response_model=Json)
async def catalogue() -> Response:
    """The settings of each model and trainer, and the stop rules, as JSON Schemas."""
    return reply(_catalogue())
