"""Keeping to a rate when the chances to act come at uneven times."""

from dataclasses import dataclass
from math import inf


@dataclass
class Metronome:
    """A beat may come a little early or late, and the next makes up for it."""

    slack: float  # as a share of the time between beats
    _due: float = -inf

    def beats(self, now: float, rate: float) -> bool:
        slack = self.slack / rate
        if now < self._due - slack:
            return False
        self._due = (self._due if now < self._due + slack else now) + 1 / rate
        return True
