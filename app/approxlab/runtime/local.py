"""Running a study without a server, for Python and the command line."""

import signal
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import cache, partial
from pathlib import Path
from time import monotonic
from typing import Any

from loky import ProcessPoolExecutor

from approxlab.runtime.pool import KEEP_MEMORY, ONE_THREAD, WorkerLost, usable_cores
from approxlab.schema import Limits, Refused
from approxlab.training.spec import Tasks
from approxlab.training.study import Call, Study

RECOUNT = 0.25  # seconds, after which it looks whether workers have joined

_tasks = cache(Tasks)


def _leave_ctrl_c() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it reaches the whole group; the parent acts


def _work(limits: Limits, tables: Path, function: Callable[..., Any], *arguments: Any) -> Any:
    return function(_tasks(limits, tables), *arguments)


def run_study(
    study: Study,
    limits: Limits,
    tables: Path,
    report: Callable[[], None],
    scheduler: str | None = None,
) -> None:
    """`report` is called whenever the study has moved on. Ctrl-C stops it early, once.

    As on the server, a Dask scheduler gets the optional rounds, and the rest are run here.
    """
    deadline = monotonic() + study.seconds if study.seconds else None
    cores, cluster = usable_cores(), None
    if scheduler:
        from approxlab.runtime.cluster import Cluster  # Dask is optional, and slow to import

        cluster = Cluster(scheduler, limits, tables)

    def start() -> Any:  # loky's workers need no `if __name__ == "__main__"` in the user's script
        environment = KEEP_MEMORY | ONE_THREAD
        return ProcessPoolExecutor(cores, initializer=_leave_ctrl_c, env=environment)

    def run_calls(waiting: deque[Call], optional: bool) -> None:
        remote = cluster if optional else None
        submit = remote.submit if remote else partial(executor.submit, _work, limits, tables)
        calls: dict[Future[Any], Call] = {}
        while waiting or calls:
            # Calls are held back for any workers that join later.
            while waiting and len(calls) < (remote.cores if remote else 2 * cores):
                call = waiting.popleft()
                calls[submit(call.function, *call.arguments)] = call
            left = deadline - monotonic() if deadline and optional else RECOUNT
            if left <= 0:
                raise TimeoutError
            for future in wait(calls, min(left, RECOUNT), FIRST_COMPLETED).done:
                if following := calls.pop(future).then(future.result()):
                    waiting.append(following)
                study.tally()
                report()

    executor = start()
    try:
        for each in study.rounds():
            if each.optional and study.cut_short:
                continue
            try:
                run_calls(deque(each.calls), each.optional)
            except (TimeoutError, KeyboardInterrupt):
                if not each.optional:
                    raise
                study.cut_short = True
                if cluster:
                    cluster.close()
                    cluster = None
                executor.shutdown(kill_workers=True)
                executor = start()
    except WorkerLost:
        raise Refused("The Dask workers keep dying. Is memory short?") from None
    finally:
        executor.shutdown(kill_workers=True)
        if cluster:
            cluster.close()
