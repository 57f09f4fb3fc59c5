"""The log of requests. A line names a route and an id, never an address as it was sent."""

import logging
import re
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

log = logging.getLogger("approxlab.requests")

ID = re.compile(r"[0-9a-f]{16}")
NOTABLE = {401, 403, 413, 503, 507}


class RequestLog:
    """Deletions and refusals of access or room at `info`; every other request at `debug`."""

    def __init__(self, app: ASGIApp, words: set[str]) -> None:
        self.app, self.words = app, words

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = perf_counter()

        async def send_and_note(message: Message) -> None:
            kind = message["type"]
            if kind in ("http.response.start", "websocket.accept"):
                self._note(scope, message.get("status", 101), started)
            elif kind == "websocket.close" and "code" not in message:  # the guard's refusal
                self._note(scope, 403, started)
            await send(message)

        await self.app(scope, receive, send_and_note)

    def _note(self, scope: Scope, status: int, started: float) -> None:
        method = scope.get("method", "WS")
        notable = status in NOTABLE or (method, status) == ("DELETE", 204)
        if log.isEnabledFor(level := logging.INFO if notable else logging.DEBUG):
            # Someone may paste a token into an address, so only known words and ids are shown.
            path = scope["path"].removeprefix(scope.get("root_path", ""))
            shown = (p if p in self.words or ID.fullmatch(p) else "*" for p in path.split("/")[:8])
            who = scope["user"].name if "user" in scope else "unknown"
            source, taken = (scope.get("client") or ["?"])[0], 1e3 * (perf_counter() - started)
            facts = method, "/".join(shown), status, taken, who, source
            log.log(level, "%s %s %d in %.0f ms, %s from %s", *facts)
