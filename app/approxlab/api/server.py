"""Serving the application: the socket, the token, the link, and a clean stop."""

import secrets
import signal
import socket
import threading
import webbrowser
from urllib.parse import quote

import uvicorn
from fastapi import FastAPI

from approxlab.api.application import create_app
from approxlab.api.config import Config
from approxlab.api.network import EVERYWHERE, url_of
from approxlab.runtime.log import start_log
from approxlab.runtime.store import Store
from approxlab.schema import Refused


class Server(uvicorn.Server):
    def __init__(self, app: FastAPI, config: Config) -> None:
        self._app = app
        super().__init__(
            uvicorn.Config(
                app,
                workers=1,
                log_config=None,
                log_level="warning",
                access_log=False,
                server_header=False,
                ws_max_size=config.max_message_bytes,
                ws_per_message_deflate=False,  # it costs far more than it saves on float arrays
                timeout_graceful_shutdown=3,
                timeout_keep_alive=30,
            )
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # uvicorn first waits for open requests, some of which are waiting for training to stop.
        self._app.state.sessions.halt()
        self._app.state.studies.halt()
        await super().shutdown(sockets)


def _listen(config: Config) -> socket.socket:
    family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
    try:
        listener = socket.create_server((config.host, config.port), family=family, backlog=2048)
    except OSError as error:
        raise Refused(
            f"Cannot listen on {config.host}:{config.port}: {error.strerror}. Try another --port."
        ) from None
    # Accepted sockets inherit this. Without it, a small frame can wait 40 ms for an earlier one.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(config: Config, open_browser: bool) -> None:
    start_log(config.log_level)
    chosen_token = config.token
    if chosen_token is None and config.needs_token:
        config = config.model_copy(update={"token": secrets.token_urlsafe(24)})
    store, listener = Store(config.data_dir), _listen(config)
    host = "localhost" if config.host in EVERYWHERE else config.host
    link = config.public_link or url_of(host, listener.getsockname()[1])
    # After the #, the token is never sent to a server or a proxy, so it reaches no access log.
    signed_in = f"{link}#token={quote(config.token, safe='')}" if config.token else link
    shown = f"{link}#token=YOUR_TOKEN" if chosen_token else signed_in
    server = Server(create_app(config, store), config)
    print(f"ApproxLab is at {shown}\nData is kept in {config.data_dir}", flush=True)
    if config.classroom:
        print("That link is the teacher's. Its Class page has the link for students.", flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[signed_in], daemon=True).start()
    # uvicorn raises the signal again once it has stopped; a requested stop is not a failure.
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, server.handle_exit)
    server.run([listener])
