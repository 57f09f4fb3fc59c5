"""A real ApproxLab server in a process of its own."""

import os
import re
import subprocess
import sysconfig
import time
from copy import copy
from pathlib import Path

import httpx
import psutil
from websockets.sync.client import connect

COMMAND = str(Path(sysconfig.get_path("scripts"), "approxlab"))


class Server:
    def __init__(self, data_dir, *arguments, env=None, command=COMMAND):
        self.data_dir, self.arguments, self.command = Path(data_dir), arguments, command
        clean = {k: v for k, v in os.environ.items() if not k.startswith("APPROXLAB_")}
        self.env = clean | {"APPROXLAB_LOG_LEVEL": "warning"} | (env or {})
        self.port, self.process, self.api = 0, None, None
        self.headers, self._others = {}, []
        self.log = self.data_dir.with_name(self.data_dir.name + ".log")

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.stop()

    def start(self):
        """Start it; after a stop or a kill, on the same port."""
        options = ["--port", str(self.port), "--data-dir", str(self.data_dir), *self.arguments]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [self.command, "serve", *options],
                stdout=subprocess.PIPE,
                stderr=log,
                env=self.env,
                cwd=self.data_dir.parent,
                text=True,
            )
        banner = self.process.stdout.readline()
        found = re.search(r"https?://\S+:(\d+)/\S*", banner)
        assert found, f"The server did not start: {banner}{self.log.read_text()}"
        self.link, self.port = found[0], self.port or int(found[1])
        self.url = f"http://127.0.0.1:{self.port}"
        self.api = self._client({})
        self.api.get("/health").raise_for_status()
        return self

    def stop(self):
        self.process.terminate()
        return self._reap()

    def kill(self):
        self.process.kill()
        return self._reap()

    def _reap(self):
        for client in (self.api, *self._others):
            client.close()
        self.process.stdout.close()
        return self.process.wait(30)

    def bearer(self, token):
        """The same server, as whoever has this token sees it."""
        other = copy(self)
        other.headers = {"authorization": f"Bearer {token}"} if token else {}
        other.api = self._client(other.headers)
        self._others.append(other.api)
        return other

    def _client(self, headers):
        options = {"timeout": 120, "trust_env": False, "verify": False}  # loading roots takes 20 ms
        return httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, **options)

    def workers(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def call(self, method, path, body=None, **query):
        """The JSON of a call that must succeed."""
        response = self.api.request(method, path, json=body, params=query)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def create(self, **spec):
        """The path of a new session."""
        return "/sessions/" + self.call("POST", "/sessions", spec)["id"]

    def finish(self, path):
        session = self.call("GET", path, wait=100)
        assert session["state"] in ("finished", "paused"), session
        return session

    def train(self, **spec):
        """A new session's path, and its resource once it has stopped."""
        path = self.create(**spec)
        return path, self.finish(path)

    def reach(self, path, epoch):
        """Wait for a running session to get this far."""
        return eventually(lambda: (s := self.call("GET", path))["epoch"] >= epoch and s)

    def stream(self, path, query="", **options):
        address = f"ws://127.0.0.1:{self.port}/api/v1{path}/stream?{query}"
        usual = {"max_size": None, "proxy": None, "close_timeout": 0.2}
        return connect(address, **usual | {"additional_headers": self.headers} | options)


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition never held"
        time.sleep(0.01)
    return result
