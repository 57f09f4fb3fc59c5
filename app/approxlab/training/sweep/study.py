"""A sweep as a study: one call that checks and plans it, then a call for each batch of runs."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

import orjson
from pydantic import Field, field_validator

from approxlab.schema import STORABLE, Json, Like, Strict
from approxlab.training.spec import Request
from approxlab.training.study import Call, Progress, Round, Study
from approxlab.training.sweep import calls
from approxlab.training.sweep.grid import Grid
from approxlab.training.sweep.stack import Clock

Values = Annotated[list[Any], Field(min_length=1)]


class SweepRequest(Strict):
    """Train a session's spec with every combination of some settings."""

    kind: Literal["sweep"]
    base: Annotated[Json, Like(Request), STORABLE] = Field(
        default_factory=dict, description="A session's spec."
    )
    vary: Annotated[dict[str, Values], STORABLE] = Field(
        min_length=1,
        description="The values to try for each setting.",
        examples=[{"trainer.gain_hidden": [0.01, 0.1], "seed": [0, 1, 2]}],
    )
    points: int = Field(0, ge=0, description="Keep each run's curve, thinned to this many epochs.")
    timed: bool = Field(False, description="Train each run alone, so that its time is its own.")
    temporary: bool = Field(False, description="Leave it unlisted, and remove it after a day.")

    @field_validator("points")
    @classmethod
    def _enough_for_a_curve(cls, points: int) -> int:
        if 0 < points < 4:
            raise ValueError("a curve needs at least 4")
        return points


class Sweep(Study):
    grace = 2 * calls.SPELL
    estimates = False

    def __init__(self, request: SweepRequest, clock: Clock) -> None:
        super().__init__()
        self._base, self._grid = request.base, Grid(request.vary)
        self._terms = calls.Terms(request.points, request.timed, clock)
        self._batches: list[list[int]] = []
        self._before: set[int] = set()
        self.total = self._grid.size

    def resume(self, stored: set[int]) -> None:
        self._before, self.done = stored, len(stored)

    def rounds(self) -> Iterator[Round]:
        facts = self._base, self._grid, self._terms
        yield Round([Call(calls.plan, facts, self._batches.extend)], False)
        yield Round(self._calls())

    def _calls(self) -> Iterator[Call]:
        base = orjson.dumps(self._base)
        for indices in self._batches:
            if batch := {i: self._grid.settings(i) for i in indices if i not in self._before}:
                yield Call(calls.begin, (base, batch, self._terms), self._take)

    def _take(self, outcome: calls.Outcome) -> Call | None:
        self.settled |= outcome.results
        self.done += len(outcome.results)
        rest = outcome.unfinished
        return Call(calls.go_on, (rest, self._terms), self._take) if rest else None

    def tally(self) -> None:
        """It counts runs, not calls."""

    def progress(self) -> Progress:
        return {}
