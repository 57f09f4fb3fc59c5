"""The outcome of training from one seed, medians over the seeds, and the file that keeps them."""

import json
from dataclasses import asdict, dataclass
from math import inf
from pathlib import Path
from statistics import median_high

from .cases import Case

OURS = "ours"
WARM_UP = 0.03  # seconds of uncounted training that every contender gets on each case


@dataclass(frozen=True)
class Run:
    reached: bool
    seconds: float  # what the trainer is charged
    error: float  # the lowest that it saw
    wall: float  # for a peer, the same work by the wall clock; for ours, the whole REST exchange
    cpu: float  # for ours, all that the server's workers used meanwhile


@dataclass(frozen=True)
class Entry:
    """One trainer's runs on one case, in order of seed."""

    setting: str
    runs: list[Run]


Results = dict[str, dict[str, Entry]]  # by case, then by trainer


def median_seconds(runs: list[Run], seeds: int) -> float:
    """Infinite if most seeds missed. Seeds that were not run count as missed."""
    times = [run.seconds if run.reached else inf for run in runs]
    return median_high(times + [inf] * (seeds - len(runs)))


def fastest(entries: dict[str, Entry], seeds: int) -> list[str]:
    """The trainers, best first. Those that missed are ranked by how near they came."""

    def rank(name: str) -> tuple[float, float]:
        runs = entries[name].runs
        return median_seconds(runs, seeds), median_high(run.error for run in runs)

    return sorted(entries, key=rank)


def save(path: Path, cases: list[Case], results: Results) -> None:
    stored = {case.name: {"terms": _terms(case), "trainers": results[case.name]} for case in cases}
    path.write_text(json.dumps(stored, indent=1, default=asdict) + "\n")


def load(path: Path, case: Case) -> dict[str, Entry]:
    """A case's saved entries; none if its error, cap or seeds have changed since."""
    stored = json.loads(path.read_text()).get(case.name)
    if stored is None or stored["terms"] != _terms(case):
        return {}
    return {
        name: Entry(entry["setting"], [Run(**run) for run in entry["runs"]])
        for name, entry in stored["trainers"].items()
    }


def _terms(case: Case) -> dict[str, float | None]:
    return {"error": case.error, "cap": case.cap, "seeds": case.seeds}
