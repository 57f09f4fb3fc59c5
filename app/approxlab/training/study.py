"""A study is rounds of pure, seeded calls. It never learns where or in what order they run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from typing_extensions import TypedDict

from approxlab.schema import Reading


class Standing(TypedDict):
    """A row of an auto-fit's leaderboard. It has no number until the search is over."""

    row: int | None
    name: str
    weights: int
    rmse: Sequence[Reading]


class Smallest(Standing):
    ratio: float
    formulas: list[str]


class Progress(TypedDict, total=False):
    """What a kind of study adds to its resource."""

    stage: str
    targets: list[str]
    leaderboard: list[Standing]
    smallest: Smallest | None


@dataclass(frozen=True)
class Call:
    """`function(tasks, *arguments)` runs in some worker, and `then` is handed its result.

    `then` may answer with another call, which goes on with the same work.
    """

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    then: Callable[[Any], "Call | None"]


@dataclass(frozen=True)
class Round:
    """Calls that may run at once. An optional round is dropped when time is up or on a stop."""

    calls: Iterable[Call]
    optional: bool = True


class Study(ABC):
    """All that it does itself is bookkeeping, quick enough for a server's event loop."""

    seconds: float | None = None  # after which optional rounds are dropped
    grace = 0.0  # seconds for which a dropped call may go on, which spares its worker
    estimates = True  # whether `total` is a guess, which `done` replaces at the end

    def __init__(self) -> None:
        self.done = self.total = 0
        self.cut_short = False  # whoever runs it says here if any calls were dropped
        self.parts: dict[int, bytes] = {}  # results to be stored, too large for `progress`
        self.settled: dict[int, bytes] = {}  # parts to be stored now, and taken from here

    def tally(self) -> None:
        """A call is done."""
        self.done += 1

    def resume(self, stored: set[int]) -> None:  # noqa: B027
        """Learn which parts were settled before an interruption, and need no repeating."""

    @abstractmethod
    def rounds(self) -> Iterator[Round]:
        """Each round is over before the next is asked for."""

    @abstractmethod
    def progress(self) -> Progress:
        """What to show of it now. Once the rounds are over, this is its outcome."""
