"""The WebSocket: frames out; acknowledgements and changes in."""

import asyncio
import json
from contextlib import suppress

import msgpack
import orjson
from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from approxlab.api.replies import EXPECTED, account, to_json
from approxlab.api.services import AllSessions
from approxlab.arrays import Array
from approxlab.runtime.feed import Feed, FeedOptions
from approxlab.runtime.live import Live
from approxlab.runtime.refusals import Forbidden
from approxlab.runtime.sessions import Sessions
from approxlab.schema import Json, Refused, parse
from approxlab.training.views import single

router = APIRouter()
VIEWER_RATE = 5.0  # surfaces a second by a shared link, as they take time from training


def _raw(array: Array) -> bytes:
    return (array if array.dtype == "<f4" else single(array)).tobytes()


class Connection:
    def __init__(self, socket: WebSocket, sessions: Sessions, id: str) -> None:
        self._socket, self._sessions, self._id = socket, sessions, id
        self._options = parse(FeedOptions, dict(socket.query_params))
        self._may_steer = socket.user.role != "viewer"
        if self._options.every_epoch:
            self._steered()
        if not self._may_steer:
            rate = self._options.surface_rate
            rate = VIEWER_RATE if rate is None else min(rate, VIEWER_RATE)
            self._options = self._options.model_copy(update={"surface_rate": rate})
        self._feed = Feed(sessions, sessions.get(id), self._options)
        self._unacknowledged = 0
        self._acknowledged = asyncio.Event()

    def _steered(self) -> Live:
        if not self._may_steer:
            raise Forbidden("This link only lets you watch, not change or hold up, the session.")
        return self._sessions.steerable(self._id)

    async def serve(self) -> None:
        with self._feed.watching():
            tasks = [asyncio.create_task(work) for work in (self._speak(), self._listen())]
            try:
                done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                done.pop().result()
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)

    async def _send(self, message: Json) -> None:
        if self._options.format == "json":
            await self._socket.send_text(to_json(message).decode())
        else:
            await self._socket.send_bytes(msgpack.packb(message, default=_raw))

    async def _speak(self) -> None:
        window = self._options.window
        patience = self._sessions.limits.max_silence_seconds if self._options.every_epoch else None
        while True:
            frame = await self._feed.next()
            self._unacknowledged += 1
            async with asyncio.timeout(patience):
                await self._send(frame)
                while window and self._unacknowledged >= window:
                    self._acknowledged.clear()
                    await self._acknowledged.wait()
            if frame["behind"]:  # sending does not yield while the socket has room
                await asyncio.sleep(0)

    async def _listen(self) -> None:
        while (received := await self._socket.receive())["type"] == "websocket.receive":
            try:
                self._obey(received.get("text") or received.get("bytes") or "")
            except EXPECTED as error:
                await self._send({"type": "error", "detail": account(error)[1]})
            await asyncio.sleep(0)

    def _obey(self, raw: str | bytes) -> None:
        try:
            message = json.loads(raw)  # it reads NaN, so that the field can be refused by name
            orjson.dumps(message)  # and lone surrogates, which no reply could quote
        except (ValueError, TypeError, RecursionError) as error:
            raise Refused(f"The message is not valid JSON: {error}") from None
        match message:
            case {"type": "ack"}:
                self._unacknowledged = max(0, self._unacknowledged - 1)
                self._acknowledged.set()
            case {"type": "update"}:
                patch = {name: value for name, value in message.items() if name != "type"}
                self._sessions.change(self._steered(), patch)
            case _:
                raise Refused('A message must be an object whose type is "ack" or "update".')


@router.websocket("/sessions/{id}/stream")
async def stream(socket: WebSocket, sessions: AllSessions, id: str) -> None:
    await socket.accept()
    # A peer that has gone raises one of these from a send, depending on when it went.
    with suppress(WebSocketDisconnect, RuntimeError):
        try:
            await Connection(socket, sessions, id).serve()
        except TimeoutError:
            seconds = sessions.limits.max_silence_seconds
            await socket.close(4408, f"Silent for {seconds} s while training waited.")
        except EXPECTED as error:
            status, detail = account(error)
            if socket.query_params.get("format") == "msgpack":
                await socket.send_bytes(msgpack.packb({"type": "error", "detail": detail}))
            else:
                await socket.send_json({"type": "error", "detail": detail})
            await socket.close(4000 + status)
