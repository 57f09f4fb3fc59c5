"""The clock that a peer runs against."""

import signal
from collections.abc import Callable, MutableSequence
from math import inf, isclose
from time import perf_counter, process_time, thread_time

from approxlab.arrays import Array

from .problem import Problem

GRACE = 0.3  # seconds past the cap before an iteration is ended with its process


def _processor_time() -> float:
    """With a timer set, Linux's process clock lags by up to a tick unless a thread's is read."""
    thread_time()
    return process_time()


class Finished(BaseException):
    """The error or the cap is reached. No library's `except Exception` may swallow it."""


class Watch:
    """Charges a peer for everything from `start` on, except for checking its error.

    The charge is the lesser of wall and processor time, so other work on the machine cannot count
    against a peer. `record` always holds the seconds, error, wall and cpu of a `Run` so far.
    """

    def __init__(
        self,
        problem: Problem,
        goal: float,
        cap: float,
        record: MutableSequence[float],
        grace: float = GRACE,
    ) -> None:
        self.problem, self.goal, self.cap, self.record = problem, goal, cap, record
        self.grace = grace
        self.wall, self.cpu, self.lowest = 0.0, 0.0, inf

    def start(self) -> None:
        # The signal's default action ends the process, even in the middle of a LAPACK call.
        signal.setitimer(signal.ITIMER_PROF, self.cap - min(self.wall, self.cpu) + self.grace)
        self._cpu_from, self._wall_from = _processor_time(), perf_counter()

    def check(self, residuals: Callable[[], Array]) -> None:
        """Look at (rows, outputs) residuals. The first must be those of the starting weights."""
        self.wall += perf_counter() - self._wall_from
        self.cpu += _processor_time() - self._cpu_from
        seconds = min(self.wall, self.cpu)
        if seconds > self.cap:
            raise Finished
        error = self.problem.error(residuals())
        if self.lowest == inf:
            ours = self.problem.starting_error
            assert isclose(error, ours, rel_tol=1e-9), f"It starts at {error}, and ours at {ours}"
        self.lowest = min(self.lowest, error)
        self.record[:] = seconds, self.lowest, self.wall, self.cpu
        if error <= self.goal:
            raise Finished
        self.start()

    def stop(self) -> None:
        signal.setitimer(signal.ITIMER_PROF, 0)
