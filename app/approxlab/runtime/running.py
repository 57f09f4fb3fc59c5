"""A study in progress: its rounds of calls, in whichever workers it is given."""

import asyncio
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from time import monotonic
from typing import Any, Literal, Protocol

from approxlab.runtime.jobs import CLOCK
from approxlab.schema import Json, choose, parse
from approxlab.training.autofit.search import Autofit, AutofitRequest
from approxlab.training.study import Call, Progress, Round, Study
from approxlab.training.sweep.study import Sweep, SweepRequest

KINDS: dict[str, tuple[Any, Callable[[Any], Study]]] = {
    "autofit": (AutofitRequest, Autofit),
    "sweep": (SweepRequest, partial(Sweep, clock=CLOCK)),
}

StudyState = Literal["running", "finished", "failed"]

RECOUNT = 0.25  # seconds, after which a study looks whether workers have come or gone


class Outcome(Progress):
    id: str
    created: str
    kind: Literal["autofit", "sweep"]
    state: StudyState
    done: int
    total: int
    cut_short: bool
    message: str | None
    elapsed: float
    request: Json
    model: str | None


class Workers(Protocol):
    """Where a study's calls run: the server's own `Pool`, or a `Cluster`."""

    cores: int  # how many calls to keep in flight
    waiting: str | None  # why none can run now

    async def compute(self, function: Callable[..., Any], *arguments: Any) -> Any: ...


class Running:
    """A study that is not over yet."""

    def __init__(self, id: str, workspace: str, created: str, request: Json) -> None:
        self.id, self.workspace, self.created = id, workspace, created
        settings, kind = choose(KINDS, request.get("kind"), "kind")
        checked = parse(settings, request)
        self.request: Json = checked.model_dump()
        self.study: Study = kind(checked)
        self.rounds: Iterator[Round] = self.study.rounds()
        self.started = monotonic()
        self.waiting: str | None = None
        self.stopping, self.changed, self.over = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self.task: asyncio.Task[None] | None = None

    def announce(self) -> None:
        changed, self.changed = self.changed, asyncio.Event()
        changed.set()

    def resource(self, state: StudyState = "running", message: str | None = None) -> Outcome:
        study = self.study
        counted = state == "finished" and study.estimates
        return {
            "id": self.id,
            "created": self.created,
            "kind": self.request["kind"],
            "state": state,
            "done": study.done,
            "total": study.done if counted else max(study.total, study.done),
            "cut_short": study.cut_short,
            "message": message or self.waiting,
            "elapsed": monotonic() - self.started,
            "request": _without_rows(self.request),
            "model": None,
            **study.progress(),
        }

    async def run(self, each: Round, workers: Workers, store: Callable[[], None]) -> None:
        """One round. `store` is called whenever the study has settled some parts."""
        study = self.study
        if not each.calls or (each.optional and study.cut_short):
            return
        work = asyncio.create_task(self._run_calls(iter(each.calls), workers, store))
        stop = asyncio.create_task(self.stopping.wait())
        try:
            if each.optional:
                left = study.seconds and study.seconds + self.started - monotonic()
                either: list[asyncio.Future[Any]] = [work, stop]
                await asyncio.wait(either, timeout=left, return_when=asyncio.FIRST_COMPLETED)
                study.cut_short = not work.done()
            if not each.optional or work.done():
                await work
        finally:
            for task in (stop, work):
                task.cancel()
            await asyncio.gather(work, stop, return_exceptions=True)

    async def _run_calls(
        self, calls: Iterator[Call], workers: Workers, store: Callable[[], None]
    ) -> None:
        study = self.study

        async def lane(call: Call | None) -> None:
            while call:
                call = call.then(await _compute(workers, call, study.grace))
                study.tally()
                if study.settled:
                    store()
                    study.settled.clear()
                self.announce()

        lanes: set[asyncio.Task[None]] = set()
        try:
            while True:
                room = max(workers.cores - len(lanes), 0)
                lanes |= {asyncio.create_task(lane(call)) for call in islice(calls, room)}
                if not lanes:
                    return
                if self.waiting != workers.waiting:
                    self.waiting = workers.waiting
                    self.announce()
                over, _ = await asyncio.wait(
                    lanes, timeout=RECOUNT, return_when=asyncio.FIRST_COMPLETED
                )
                for task in over:
                    task.result()
                lanes -= over
        finally:
            self.waiting = None
            for task in lanes:
                task.cancel()
            await asyncio.gather(*lanes, return_exceptions=True)


async def _compute(workers: Workers, call: Call, grace: float) -> Any:
    """Dropping a call kills its worker, and the next study would have to wait for a new one."""
    work = asyncio.create_task(workers.compute(call.function, *call.arguments))
    try:
        return await (asyncio.shield(work) if grace else work)
    except asyncio.CancelledError:
        work.add_done_callback(lambda _: work.cancelled() or work.exception())
        asyncio.get_running_loop().call_later(grace, work.cancel)
        raise


def _without_rows(request: Json) -> Json:
    """Rows that were given outright can be large."""
    return {
        name: _without_rows(value) if isinstance(value, dict) else value
        for name, value in request.items()
        if name not in ("x", "y")
    }
