"""Routes whose bodies can hold many numbers."""

from collections.abc import Callable, Coroutine
from typing import Any

import orjson
from fastapi import Request, Response
from fastapi.routing import APIRoute

LONG = 10_000  # bytes


class _QuickRequest(Request):
    async def json(self) -> Any:
        """`orjson` is three times as fast. What it refuses, `json` reads or explains."""
        body = await self.body()
        try:
            return orjson.loads(body) if len(body) > LONG else await super().json()
        except orjson.JSONDecodeError:
            return await super().json()


class QuickRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def quickly(request: Request) -> Response:
            return await handle(_QuickRequest(request.scope, request.receive))

        return quickly
