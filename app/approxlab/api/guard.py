"""The checks in front of every request and socket: Host, Origin, token, access and size."""

import asyncio
import re
from contextlib import suppress

from fastapi import Response
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from approxlab.api import access
from approxlab.api.config import Config, is_loopback
from approxlab.api.cookies import Cookies
from approxlab.api.replies import EXPECTED, account, body_limit, problem
from approxlab.runtime.ledger import Ledger
from approxlab.runtime.links import Links, Visitor
from approxlab.runtime.refusals import Conflict
from approxlab.runtime.turns import CLIENT

HEALTH = "/api/v1/health"
PRIVATE = ("/api/", "/docs", "/openapi.json")
HOST = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[^:\[\]]+))(?::\d+)?")
HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cache-control", b"no-cache"),
]
# Swagger UI starts from an inline script, and styles inline.
DOCS_POLICY = "default-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'"


class Guard:
    def __init__(
        self,
        app: ASGIApp,
        config: Config,
        policy: str,
        links: Links,
        ledger: Ledger,
        cookies: Cookies,
    ) -> None:
        self.app, self.config, self.policy = app, config, policy
        self.links, self.ledger, self.cookies = links, ledger, cookies
        self.prefix, self.origin = config.prefix, config.origin
        self.hosts = set(config.hosts)
        # Other addresses have names that cannot be known here. There the token stops a foreign
        # page that rebinds its own name to this server, as it has no cookie under that name.
        self.any_host = not self.hosts and not is_loopback(config.host)
        if config.public_url and config.public_url.host:
            self.hosts.add(config.public_url.host.strip("[]"))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        path = scope["path"]
        if self.prefix:  # whether or not the proxy has taken it off
            path = path.removeprefix(self.prefix) if path.startswith(f"{self.prefix}/") else path
            scope["root_path"], scope["path"] = self.prefix, self.prefix + path

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                policy = DOCS_POLICY if path == "/docs" else self.policy
                added = [*HEADERS, (b"content-security-policy", policy.encode())]
                message["headers"] = [*message.get("headers", ()), *added]
            await send(message)

        try:
            refusal = self._refusal(HTTPConnection(scope), path)
        except EXPECTED as error:
            refusal = problem(*account(error))
        if scope["type"] == "http":
            await (refusal or self.app)(scope, receive, send_with_headers)
        elif refusal:
            await send({"type": "websocket.close"})  # before the handshake, so a 403
        else:
            await self._until_revoked(scope, receive, send)

    def _refusal(self, connection: HTTPConnection, path: str) -> Response | None:
        headers, scope = connection.headers, connection.scope
        host = headers.get("host", "").lower()
        parts = HOST.fullmatch(host)
        name = parts["v6"] or parts["name"] if parts else ""
        if not (self.any_host or name in self.hosts or is_loopback(name)):
            return problem(400, f"The host {host[:80]!r} is not in APPROXLAB_ALLOWED_HOSTS.")
        # Browsers let any page open a socket to this server, or post to it, and only say who did.
        origin, own = headers.get("origin"), (f"http://{host}", f"https://{host}", self.origin)
        if origin is not None and origin.lower() not in own:
            return problem(
                403,
                f"Requests from pages at {origin[:80]!r} are not accepted. "
                "Behind a proxy, set APPROXLAB_PUBLIC_URL.",
            )
        if (path.startswith(PRIVATE) and path != HEALTH) or scope["type"] == "websocket":
            if (visitor := self._visitor(connection, path)) is None:
                detail = "Open the link that you were given, or send Authorization: Bearer TOKEN."
                return problem(401, detail, {"www-authenticate": "Bearer"})
            scope["user"] = visitor
            CLIENT.set(visitor.workspace or visitor.name)
            access.check(visitor, scope.get("method", "GET"), path, self.ledger)
            if scope["type"] == "websocket" and visitor.role != "owner":
                limit = "max_viewers" if visitor.session else "student_sockets"
                self.config.check(limit, visitor.sockets + 1, "sockets", refusal=Conflict)
        most, too_large = body_limit(scope, self.config)
        if len(length := headers.get("content-length", "0")) > 20 or int(length) > most:
            return problem(413, too_large)
        return None

    def _visitor(self, connection: HTTPConnection, path: str) -> Visitor | None:
        links = self.links
        anybody = links.owner if links.owner.token is None else None
        scheme, _, given = connection.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return links.bearer(given.strip()) or anybody
        token, shared = self.cookies.own(connection), self.cookies.shared(connection)
        own = anybody or (links.bearer(token) if token else None)
        collection, id, _ = access.parts(path)
        if collection == "sessions" and id in shared:
            viewer = links.bearer(shared[id])
            if own and not (viewer and self._is_anothers(id, own)):
                return own
            return viewer
        return own or next(filter(None, map(links.bearer, shared.values())), None)

    def _is_anothers(self, session: str, visitor: Visitor) -> bool:
        holder = self.ledger.find("sessions", session).workspace
        return visitor.role != "owner" and holder != visitor.workspace

    async def _until_revoked(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Serve a socket for as long as its link holds."""

        async def serve() -> None:
            await self.app(scope, receive, send)

        visitor: Visitor = scope["user"]
        visitor.sockets += 1
        serving, revoked = asyncio.create_task(serve()), asyncio.create_task(visitor.revoked.wait())
        try:
            await asyncio.wait((serving, revoked), return_when=asyncio.FIRST_COMPLETED)
        finally:
            visitor.sockets -= 1
            revoked.cancel()
            cut_off = serving.cancel()
        if not cut_off:
            return serving.result()
        await asyncio.wait([serving])
        with suppress(OSError, RuntimeError):  # the peer has gone
            await send({"type": "websocket.close", "code": 4401, "reason": "The link was revoked."})
        return None
