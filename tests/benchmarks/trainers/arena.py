"""Runs peers on one core, in a process that may be lost to an overlong iteration."""

import multiprocessing
import os
import resource
import signal
import warnings
from contextlib import suppress
from math import inf

import psutil

from approxlab.runtime.pool import KEEP_MEMORY, ONE_THREAD

from .peers import PEERS
from .problem import Problem
from .runs import WARM_UP, Run
from .watch import GRACE, Finished, Watch

MEMORY = 8 * 2**30
ENVIRONMENT = {
    **ONE_THREAD,
    **KEEP_MEMORY,  # the allocator settings of our own workers
    "JAX_ENABLE_X64": "1",
    "JAX_PLATFORMS": "cpu",
    "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false",
}


class Arena:
    def __init__(self, peers: list[str]) -> None:
        os.environ.update(ENVIRONMENT)
        # Forking from a process that has the libraries loaded makes a replacement cheap.
        self._context = multiprocessing.get_context("forkserver")
        self._context.set_forkserver_preload([PEERS[name].module for name in peers])
        self._record = self._context.RawArray("d", 4)
        self._process = None

    def run(self, peer: str, setting: str, problem: Problem, goal: float, cap: float) -> Run:
        if self._process is None:
            self._pipe, theirs = self._context.Pipe()
            self._process = self._context.Process(
                target=_serve, args=(theirs, self._record), daemon=True
            )
            self._process.start()
            theirs.close()
        self._record[:] = 0, inf, 0, 0
        self._pipe.send((peer, setting, problem, goal, cap))
        try:
            self._pipe.recv()
        except EOFError:
            self._process.join()
            if self._process.exitcode != -signal.SIGPROF:
                raise RuntimeError(f"{peer} ({setting}) failed on {problem.name}") from None
            self._process = None
        seconds, error, wall, cpu = self._record
        return Run(error <= goal, seconds, error, wall, cpu)


def _serve(pipe, record) -> None:
    if hasattr(os, "sched_setaffinity"):
        load = psutil.cpu_percent(0.05, percpu=True)
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0), key=load.__getitem__)})
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    warnings.simplefilter("ignore")  # overflow at a trial point, and failure to converge
    warm = set()
    with suppress(EOFError):
        while True:
            peer, setting, problem, goal, cap = pipe.recv()
            if (peer, setting, problem.name) not in warm:
                warm.add((peer, setting, problem.name))
                _train(peer, setting, Watch(problem, 0, WARM_UP, [], cap + GRACE))
            _train(peer, setting, Watch(problem, goal, cap, record))
            pipe.send(None)


def _train(peer: str, setting: str, watch: Watch) -> None:
    with suppress(Finished, MemoryError):
        PEERS[peer].train(setting, watch)
    watch.stop()
