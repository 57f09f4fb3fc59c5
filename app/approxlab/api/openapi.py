"""What /openapi.json says beyond the routes' own types: the token, the errors and examples."""

from functools import cache

from fastapi import FastAPI
from pydantic import TypeAdapter

from approxlab.api.replies import PROBLEM, Problem
from approxlab.results.model import Model
from approxlab.schema import Json

REFUSALS = {
    "401": "The token is missing, or was revoked.",
    "4XX": "Refused, and `detail` says why: 403 beyond the token's role, 404 no such item, 409 "
    "ruled out by its state, 413 too large, 415 the wrong type of body, 422 bad input.",
    "503": "A worker process died twice over the request.",
    "507": "There is no room, or the data folder cannot be used. Nothing was changed.",
}
BEARER = {
    "type": "http",
    "scheme": "bearer",
    "description": "The part of a link after `#token=`. A server on loopback may need none, and a "
    "browser that has opened the link has a cookie instead.",
}

_FORMULA = {"formula": ["x1*exp(-x2^2)"], "domain": [[-2, 2], [-2, 2]]}
_ROWS = [[0.5, 0.5], [0.1, 0.9]]
_LESSON = """format = 1
title = "A first run"
summary = "Watch the error fall."

[[steps]]
id = "train"
title = "Train"
text = "Start the lecture's example, and watch its error."
"""
# Bodies by their titles. Those for a session or a model suit one that was made from `{}`.
EXAMPLES: dict[str, Json] = {
    "post /sessions": {
        "The lecture's fap2D": {},
        "A formula": {"data": _FORMULA, "model": {"hidden": [8]}, "stop": {"epochs": 20}},
        "Rows": {
            "data": {"x": [[0], [1], [2]], "y": [[1], [3], [5]]},
            "model": {"kind": "adaline"},
        },
    },
    "patch /sessions/{id}": {
        "A higher gain": {"trainer": {"gain_hidden": 0.2}},
        "Another method": {"trainer": {"kind": "lm"}},
    },
    "post /sessions/{id}/fork": {"From the start": {"epoch": 0, "trainer": {"momentum": 0.5}}},
    "post /sessions/{id}/predict": {"Two rows": {"inputs": _ROWS}},
    "post /sessions/{id}/model": {"The newest epoch": {"name": "fap2D"}},
    "post /studies": {
        "An auto-fit": {"data": {"problem": "sinc", "samples": 30}, "seconds": 2},
        "A sweep": {"kind": "sweep", "base": {"stop": {"epochs": 20}}, "vary": {"seed": [0, 1]}},
    },
    "post /studies/{id}/model": {"The best": {"row": 0}},
    "post /models/{id}/predict": {"Two rows": {"inputs": _ROWS, "interval": 0.95}},
    "post /models/{id}/profile": {"At a typical row": {}},
    "post /models/{id}/surface": {"Over both inputs": {"axes": ["x1", "x2"]}},
    "post /models/{id}/optimise": {"The highest": {"goal": "maximise"}},
    "post /datasets": {"Pasted cells": "x1,x2,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n"},
    "patch /datasets/{id}": {"A mark for missing values": {"missing": ["-200"]}},
    "post /lessons": {"One step": _LESSON},
    "post /workspaces": {"A student": {"name": "Ada"}},
    "post /handins": {"An answer": {"lesson": "gains", "answers": {"map": "The hidden gain"}}},
}


def describe(app: FastAPI) -> None:
    """The document is made when it is first asked for."""
    stock = app.openapi
    app.openapi = cache(lambda: _completed(stock()))  # type: ignore[method-assign]


def _completed(document: Json) -> Json:
    components = document["components"]
    schemas = components["schemas"]
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    schemas["Problem"] = TypeAdapter(Problem).json_schema()
    schemas["ModelFile"] = Model.model_json_schema(ref_template="#/components/schemas/{model}")
    schemas |= schemas["ModelFile"].pop("$defs")
    content = {PROBLEM: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    refusals: Json = {s: {"description": why, "content": content} for s, why in REFUSALS.items()}
    refusals["401"]["headers"] = {
        "WWW-Authenticate": {"required": True, "schema": {"type": "string"}}
    }
    components |= {"responses": refusals, "securitySchemes": {"token": BEARER}}
    document["security"] = [{"token": []}]
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            statuses = ["4XX"] if operation.get("security") == [] else refusals
            operation["responses"].pop("422", None)
            operation["responses"] |= {s: {"$ref": f"#/components/responses/{s}"} for s in statuses}
            for parameter in operation.get("parameters", ()):
                _never_null(parameter["schema"])
            if examples := EXAMPLES.get(f"{method} {path.removeprefix('/api/v1')}"):
                body, *_ = operation["requestBody"]["content"].values()
                body["examples"] = {title: {"value": value} for title, value in examples.items()}
    return document


def _never_null(schema: Json) -> None:
    """A query can leave a value out, but has no way to say null."""
    if "anyOf" in schema:
        (only,) = (each for each in schema.pop("anyOf") if each != {"type": "null"})
        schema |= only
