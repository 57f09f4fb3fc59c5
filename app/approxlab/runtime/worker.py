"""A worker process. It takes orders on standard input, and answers on standard output."""

import logging
import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from functools import partial
from math import inf
from pathlib import Path
from queue import Empty, SimpleQueue
from time import perf_counter
from typing import BinaryIO

import numpy as np
import scipy.linalg  # now, so that no session is charged for loading them
import scipy.special  # noqa: F401

from approxlab.runtime.log import start_log
from approxlab.runtime.messages import (
    FRAME_RATE,
    HEADER,
    Answer,
    Failure,
    Job,
    Lease,
    Order,
    Release,
    Tempo,
    Watch,
    encode,
)
from approxlab.runtime.tenant import Tenant
from approxlab.schema import Limits, Refused
from approxlab.training.spec import Tasks

log = logging.getLogger("approxlab.worker")


class Revoked(Exception):
    """The server has no more use for the epoch in progress."""


class Worker:
    def __init__(self, orders: BinaryIO, answers: BinaryIO, tasks: Tasks) -> None:
        self._orders, self._answers, self._tasks = orders, answers, tasks
        self._inbox: SimpleQueue[Order] = SimpleQueue()
        self._tenants: dict[str, Tenant] = {}
        self._served: dict[str, float] = {}  # when each workspace last had a slice
        self._frame_rate: float = FRAME_RATE
        self._leases: dict[str, int] = {}  # written by the listener, so that it can interrupt

    def _listen(self) -> None:
        try:
            while header := self._orders.read(HEADER):
                order = pickle.loads(self._orders.read(int.from_bytes(header)))
                if isinstance(order, Lease):
                    self._leases[order.session] = order.number
                elif isinstance(order, Release):
                    self._leases.pop(order.session, None)
                self._inbox.put(order)
        finally:
            os._exit(0)  # the pipe closes however the server ends, and nothing here needs saving

    def _check(self, lease: Lease) -> None:
        if self._leases.get(lease.session) != lease.number:
            raise Revoked

    def _send(self, message: object) -> None:
        try:
            self._answers.write(encode(message))
            self._answers.flush()
        except BrokenPipeError:  # the server has ended
            os._exit(0)

    def serve(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        while True:
            now = perf_counter()
            ready = [tenant for tenant in self._tenants.values() if tenant.due <= now]
            if ready and self._inbox.empty():
                self._train(min(ready, key=self._precedence))
                continue
            wait = min((tenant.due for tenant in self._tenants.values()), default=inf) - now
            with suppress(Empty):
                self._obey(self._inbox.get(timeout=None if wait == inf else max(wait, 0)))

    def _precedence(self, tenant: Tenant) -> tuple[bool, float, float]:
        """A change is shown first. Then workspaces take turns, however many sessions each has."""
        served = self._served.get(tenant.lease.workspace, -inf)
        return not tenant.steered, max(served, tenant.due), tenant.due

    def _obey(self, order: Order) -> None:
        match order:
            case Lease():
                self._accept(order)
            case Watch(session, demand) if session in self._tenants:
                self._tenants[session].demand = demand
                self._tenants[session].plan(self._frame_rate)
            case Tempo(frame_rate):
                self._frame_rate = frame_rate
                for tenant in self._tenants.values():
                    tenant.plan(frame_rate)
            case Release(session):
                self._tenants.pop(session, None)
            case Job(function, arguments):
                try:
                    self._send(Answer(function(self._tasks, *arguments)))
                except Refused as error:
                    self._send(Answer(error=error))
                except Exception as error:
                    log.exception("%s failed", function.__name__)
                    self._send(Answer(error=RuntimeError(repr(error))))

    def _accept(self, lease: Lease) -> None:
        try:
            self._check(lease)
            task, most = self._tasks[lease.blueprint], self._tasks.limits.max_epochs
            before = self._tenants.get(lease.session)
            tenant = Tenant(lease, task, most, partial(self._check, lease), before)
            tenant.plan(self._frame_rate)
            self._tenants[lease.session] = tenant
        except Revoked:
            pass
        except Exception as error:
            self._fail(lease, error)

    def _train(self, tenant: Tenant) -> None:
        try:
            if report := tenant.train():
                self._send(report)
            self._served[tenant.lease.workspace] = perf_counter()
            if tenant.finished:
                del self._tenants[tenant.lease.session]
        except Revoked:
            del self._tenants[tenant.lease.session]
        except Exception as error:
            self._fail(tenant.lease, error)

    def _fail(self, lease: Lease, error: Exception) -> None:
        log.exception("Training session %s failed", lease.session)
        self._tenants.pop(lease.session, None)
        self._send(Failure(lease.session, lease.number, str(error) or type(error).__name__))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the server acts
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that a library's stray print cannot corrupt the pipe
    start_log("warning")
    np.seterr(all="ignore")  # overflow is an outcome here, which the session reports as divergence
    tasks = Tasks(Limits.model_validate_json(sys.argv[1]), Path(sys.argv[2]))
    if sys.platform != "win32":
        os.nice(int(sys.argv[3]))
    sys.setswitchinterval(0.001)  # how long the listener may wait to hand over an order
    Worker(sys.stdin.buffer, answers, tasks).serve()
