"""JSON replies, and errors as application/problem+json (RFC 9457)."""

import json
import logging
import sqlite3
from collections.abc import Mapping
from http import HTTPStatus
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar, get_args

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.routing import iter_route_contexts
from pydantic import GetCoreSchemaHandler
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send
from typing_extensions import TypedDict

from approxlab.api.access import OWN, parts
from approxlab.runtime.pool import WorkerLost
from approxlab.runtime.refusals import Conflict, Forbidden, Full, NotFound
from approxlab.schema import Like, Limits, Refused, explain

log = logging.getLogger("approxlab.api")
T = TypeVar("T")
PROBLEM = "application/problem+json"
STATUSES: dict[type, int] = {Forbidden: 403, NotFound: 404, Conflict: 409, Full: 507}
UPLOADS = ("/api/v1/datasets", "/api/v1/models")


class Problem(TypedDict):
    title: str
    status: int
    detail: str


def to_json(content: object) -> bytes:
    """Arrays go straight out, and a non-finite number becomes null, which browsers can parse."""
    return orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY)


class Reply(Response, Generic[T]):
    """JSON. A route's `-> Reply[T]` gives mypy and OpenAPI the same type, and checks nothing."""

    media_type = "application/json"

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> Any:
        return handler.generate_schema(Annotated[Any, Like(*get_args(source))])


def reply(content: T, status: int = 200) -> Reply[T]:
    return Reply(to_json(content), status)


class WholeFile(FileResponse):
    """It ignores `Range`, whose refusals would not be problems, and always runs `background`."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.headers["accept-ranges"] = "none"
        try:
            await super().__call__({**scope, "headers": []}, receive, send)
        except RuntimeError:
            if Path(self.path).exists():
                raise
            raise NotFound("The file was deleted just now.") from None


def attachment(filename: str) -> dict[str, str]:
    return {"content-disposition": f'attachment; filename="{filename}"'}


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    body: Problem = {"title": HTTPStatus(status).phrase, "status": status, "detail": detail}
    # The detail may quote input with a lone surrogate, which only `json` will escape.
    return Response(json.dumps(body), status, headers, PROBLEM)


def account(error: Exception) -> tuple[int, str]:
    """The status and the words for one of `EXPECTED`."""
    match error:
        case Refused():
            return STATUSES.get(type(error), 422), str(error)
        case sqlite3.Error():
            log.error("The store failed: %s", error)
            return 507, f"The data folder cannot be used ({error}). Nothing was changed."
        case _:
            return 503, "A worker process died twice over this request. Memory may be short."


EXPECTED = (Refused, sqlite3.OperationalError, WorkerLost)


def answer_errors(app: FastAPI) -> None:
    async def expected(request: Request, error: Exception) -> Response:
        collection, id, _ = parts(request.scope["path"].removeprefix(request.scope["root_path"]))
        if type(error) is Refused and id and collection in OWN:
            try:  # a job that waited may have missed its files because its item was deleted
                app.state.ledger.find(collection, id)
            except NotFound as gone:
                error = gone
        return problem(*account(error))

    for kind in EXPECTED:
        app.add_exception_handler(kind, expected)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        if first["type"] == "json_invalid":
            where = f"{first['ctx']['error']} at character {first['loc'][-1]}"
            return problem(422, f"The body is not valid JSON: {where}.")
        if isinstance(error.body, bytes):
            return problem(415, "Send the body as JSON, with Content-Type: application/json.")
        return problem(422, explain(error.errors()))

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        detail, headers = error.detail, error.headers
        if error.status_code == 405:
            headers = {"allow": _allowed(app, request.scope)}
        if error.status_code in (404, 405):
            detail = f"There is no {request.method} {request.scope['path'][:100]}. See /docs."
        elif error.status_code == 413:
            detail = body_limit(request.scope, app.state.ledger.limits)[1]
        return problem(error.status_code, detail, headers)

    @app.exception_handler(ClientDisconnect)
    async def broken_off(request: Request, error: ClientDisconnect) -> Response:
        return problem(400, "The upload was broken off.")

    @app.exception_handler(Exception)
    async def unexpected(request: Request, error: Exception) -> Response:
        return problem(500, "ApproxLab has a fault. The server's log has the details.")


def _allowed(app: FastAPI, scope: Scope) -> str:
    """The methods of every route at this path, where the router would name only the first's."""
    path = scope["path"].removeprefix(scope["root_path"])
    here = (route for route in iter_route_contexts(app.routes) if route.path_regex.match(path))
    methods = {method for route in here for method in route.methods or ()} or {"GET"}  # a file
    return ", ".join(sorted(methods | {"HEAD"} if "GET" in methods else methods))


def body_limit(scope: Scope, limits: Limits) -> tuple[int, str]:
    """The most bytes that this request's body may have, and the words for one that has more."""
    upload = scope.get("method") == "POST" and scope["path"].endswith(UPLOADS)
    name = "max_upload_bytes" if upload else "max_body_bytes"
    limit = getattr(limits, name)
    return limit, f"The body is over the limit of {limit:,} bytes (APPROXLAB_{name.upper()})."
