"""Run from the checkout: python -m tests.benchmarks.trainers [--case NAME…] [--peer NAME…].

The peers need the dependency group `peers`; `--peer none` does not. To add a case, put it in
`CASES` without an error, run `--calibrate --case NAME`, and write in the error that it prints.
"""

import argparse
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from threadpoolctl import threadpool_limits

from tests.server import Server

from .arena import Arena
from .calibration import calibrate
from .cases import CASES, Case, Unavailable
from .ours import await_rest, time_ours
from .peers import PEERS
from .race import race
from .report import report
from .runs import OURS, Entry, Results, fastest, load, save

# They override OpenBLAS's own choice of kernels, and the server and the peers would inherit them.
OVERRIDES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m tests.benchmarks.trainers", description=__doc__
    )
    names = [case.name for case in CASES]
    parser.add_argument("--case", nargs="+", choices=names, default=names)
    parser.add_argument("--peer", nargs="+", choices=[*PEERS, "none"], default=list(PEERS))
    parser.add_argument("--calibrate", action="store_true", help="find errors and peers' settings")
    parser.add_argument("--json", type=Path, help="where to write every run")
    parser.add_argument("--against", type=Path, help="an earlier --json, for peers not run now")
    parser.add_argument(
        "--fastest", type=int, metavar="N", help="rerun only each case's N best peers in --against"
    )
    options = parser.parse_args()
    options.peer = [peer for peer in PEERS if peer in options.peer]
    if options.calibrate and not options.peer:
        parser.error("--calibrate needs peers")
    if options.fastest is not None and not (options.against and options.fastest > 0):
        parser.error("--fastest needs --against, and a number above 0")
    return options


def usable(case: Case, options: argparse.Namespace) -> bool:
    try:
        case.spec()
        if case.error is None and not options.calibrate:
            raise Unavailable("it has no error yet; --calibrate finds one")
    except Unavailable as reason:
        print(f"Skipping {case.name}: {reason}", file=sys.stderr)
        return False
    return True


def suited(case: Case, peers: list[str]) -> list[str]:
    return [peer for peer in peers if PEERS[peer].gaussians or case.model["kind"] != "rbf"]


def rivals(case: Case, recorded: dict[str, Entry], options: argparse.Namespace) -> list[str]:
    """The peers to run now. One that has no record is never left out."""
    peers = suited(case, options.peer)
    ranked = [peer for peer in fastest(recorded, case.seeds) if peer in peers]
    slower = ranked[options.fastest :] if options.fastest else []
    return [peer for peer in peers if peer not in slower]


def measure(cases: list[Case], options: argparse.Namespace) -> Results:
    """Ours and the peers take turns, so that a case's figures come from the same minute or two."""
    results = {case.name: load(options.against, case) if options.against else {} for case in cases}
    arena = Arena(options.peer)
    with TemporaryDirectory() as folder, Server(Path(folder, "data")) as server:
        for case in cases:
            entries, start = results[case.name], perf_counter()
            if peers := rivals(case, entries, options):
                await_rest(server)
                entries |= race(arena, case, peers)
            entries[OURS] = time_ours(server, case)
            ran = ", ".join([*peers, OURS])
            print(f"{case.name}: {ran} in {perf_counter() - start:.0f} s", file=sys.stderr)
    return results


def main() -> None:
    options = arguments()
    for name in OVERRIDES:
        os.environ.pop(name, None)
    threadpool_limits(1)
    cases = [case for case in CASES if case.name in options.case and usable(case, options)]
    if options.calibrate:
        arena = Arena(options.peer)
        for case in cases:
            if peers := suited(case, options.peer):
                calibrate(arena, case, peers)
        return
    results = measure(cases, options)
    if options.json:
        save(options.json, cases, results)
    print(report(cases, results))


if __name__ == "__main__":
    main()
