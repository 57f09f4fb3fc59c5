"""The rounds of an auto-fit: survey, scouts, trials, verdict, refit and report."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
import orjson
from pydantic import Field

from approxlab.data.sources import DataSettings
from approxlab.data.splits import Split
from approxlab.schema import STORABLE, Seed, Strict, parse
from approxlab.training.autofit import trials, verdict
from approxlab.training.autofit.contest import COMMITTEE, Contest
from approxlab.training.autofit.looks import Look
from approxlab.training.autofit.survey import Survey, survey
from approxlab.training.autofit.trials import Attempt, Trial
from approxlab.training.autofit.verdict import Entry
from approxlab.training.study import Call, Progress, Round, Standing, Study

SECOND_OPINIONS, SECOND_STEPS = 2, 30


class AutofitRequest(Strict):
    """Find a good model for a table, with no settings."""

    kind: Literal["autofit"] = "autofit"
    data: Annotated[DataSettings, STORABLE]
    seed: Seed = 0
    seconds: float | None = Field(
        None, gt=0, le=1e6, description="Stop searching in time for this."
    )
    log_target: bool | None = Field(
        None, description="Fit the targets' logarithms, so that predictions stay positive. "
        "By default that is tried where it might help.",
    )  # fmt: skip
    name: str = Field("model", max_length=200)


class Autofit(Study):
    def __init__(self, request: AutofitRequest) -> None:
        super().__init__()
        self._request = request
        self.seconds = request.seconds and 0.85 * request.seconds  # the rest is for the report
        split = request.data.get("split")
        self._split = Split() if split is None else parse(Split, split, "data.split")
        self._data = orjson.dumps(request.data | {"split": None})
        self._contests: list[Contest] = []
        self._stage, self._outcome = "Looking at the table", Progress()

    def rounds(self) -> Iterator[Round]:
        self.total, request = 1, self._request
        yield Round([self._call(survey, self._begin, self._split, request.log_target)], False)
        yield self._try("Fitting the baselines", ("mean", "linear", "simple"), optional=False)
        yield self._try("Choosing transforms", ("scout",))
        if not self.cut_short:
            yield self._try("Trying models", ("flexible",))
        self._stage = "Forming the committee"
        yield Round([self._judge(each) for each in self._contests if each.folds], False)
        self._stage = "Refitting on all the rows"
        lines = [call for each in self._contests for call in self._refits(each, linear=True)]
        calls = [call for each in self._contests for call in self._refits(each, linear=False)]
        calls += [call for each in self._contests for call in self._second_trials(each)]
        lines += [self._plain_fit(each) for each in self._contests if not each.folds]
        self.total = self.done + len(calls) + len(lines) + 1
        yield Round(lines, False)
        yield Round(calls)
        self._stage = "Writing the report"
        if self._survey.other and not self.cut_short:
            self.total += len(self._contests)
            yield Round([self._second_opinion(each) for each in self._contests], False)
        others = [c.other_error for c in self._contests if c.other_error is not None]
        facts = request.name, self._survey, self._entries(), others, not self.cut_short
        yield Round([self._call(verdict.conclude, self._conclude, *facts)], False)

    def _call(self, function: Callable[..., Any], then: Callable[[Any], None], *rest: Any) -> Call:
        return Call(function, (self._data, *rest), then)

    def _begin(self, found: Survey) -> None:
        self._survey = found
        self._contests = [Contest(found, t, self._request.seed) for t in range(len(found.targets))]
        self.total += sum(len(c.candidates) * (c.folds + 1) + COMMITTEE for c in self._contests)

    def _try(self, stage: str, roles: tuple[str, ...], optional: bool = True) -> Round:
        self._stage = stage
        places = [
            (index, contest)
            for contest in self._contests
            for index, candidate in enumerate(contest.candidates)
            if candidate.role in roles
        ]
        calls = [
            self._trial(
                self._survey.split, contest.trials, index, fold, contest.attempt(index, fold)
            )
            for index, contest in sorted(places, key=lambda place: place[0])  # the targets in turn
            for fold in range(contest.folds)
        ]
        return Round(calls, optional)

    def _trial(
        self,
        split: Split,
        into: dict[tuple[int, int], Trial],
        index: int,
        fold: int,
        attempt: Attempt,
    ) -> Call:
        return self._call(
            trials.trial, partial(into.__setitem__, (index, fold)), split, fold, attempt
        )

    def _judge(self, contest: Contest) -> Call:
        folds = range(contest.folds)
        tried = [
            (contest.candidates[c], np.concatenate([contest.trials[c, k].predicted for k in folds]))
            for c in contest.complete
        ]
        facts = self._survey.split, contest.target, tried, bool(self._request.log_target)
        return self._call(verdict.judge, partial(setattr, contest, "verdict"), *facts)

    def _refits(self, contest: Contest, linear: bool) -> Iterator[Call]:
        """The committee's members first, then one fit for each row of the leaderboard."""
        seats = contest.seats() if contest.verdict else {}
        for key in seats | {(index, 0): 1.0 for index in contest.complete}:
            fit, then = contest.trials[key].fit, partial(contest.refits.__setitem__, key)
            if (fit.attempt.candidate.model.kind == "adaline") == linear:
                yield self._call(trials.fit_all, then, fit.attempt, fit)

    def _plain_fit(self, contest: Contest) -> Call:
        """With too few rows to judge anything by, a straight line is all that can be defended."""
        look = Look(log_target=bool(self._request.log_target))
        attempt = Attempt(contest.target, contest.candidates[1], look, 0)
        return self._call(trials.fit_all, partial(contest.refits.__setitem__, (1, 0)), attempt)

    def _second_trials(self, contest: Contest) -> Iterator[Call]:
        if (other := self._survey.other) is None or contest.verdict is None:
            return
        ranked = sorted(zip(-contest.verdict.shares, contest.complete, strict=True))
        for index in [index for share, index in ranked[:SECOND_OPINIONS] if share]:
            for fold in range(self._survey.other_folds[contest.target]):
                attempt = contest.attempt(index, fold % contest.folds)
                brief = replace(attempt.candidate, steps=min(attempt.candidate.steps, SECOND_STEPS))
                yield self._trial(
                    other, contest.second, index, fold, replace(attempt, candidate=brief)
                )

    def _second_opinion(self, contest: Contest) -> Call:
        folds = range(self._survey.other_folds[contest.target])
        found = [
            [contest.second[c, k] for k in folds] for c in sorted({c for c, _ in contest.second})
        ]
        then = partial(setattr, contest, "other_error")
        return self._call(verdict.second_opinion, then, self._survey.other, contest.target, found)

    def _shared(self) -> list[list[int]]:
        """For each candidate that was tried on every target, its index in each contest."""
        keys = [
            {(c.candidates[i].name, c.candidates[i].look): i for i in c.complete}
            for c in self._contests
        ]
        return [[own[key] for own in keys] for key in keys[0] if all(key in own for own in keys)]

    def _name(self, indices: list[int]) -> str:
        looks = {
            c.trials[index, 0].fit.attempt.look
            for c, index in zip(self._contests, indices, strict=True)
        }
        return self._contests[0].candidates[indices[0]].name + (
            str(*looks) if len(looks) == 1 else ""
        )

    def _entries(self) -> list[Entry]:
        contests, shared = self._contests, self._shared()
        seats = [each.seats() if each.verdict else {(1, 0): 1.0} for each in contests]
        entries = [
            Entry(
                self._name(indices),
                [[(c.fit((i, 0)), 1.0)] for c, i in zip(contests, indices, strict=True)],
                [c.held(i) for c, i in zip(contests, indices, strict=True)],
            )
            for indices in shared
        ]
        fits = [
            [(c.fit(key), s) for key, s in own.items()]
            for c, own in zip(contests, seats, strict=True)
        ]
        count = sum(map(len, fits))
        names = dict.fromkeys(
            f"{f.attempt.candidate.name}{f.attempt.look}" for own in fits for f, _ in own
        )
        name = f"committee of {count}" if count > len(fits) else f"chosen: {'; '.join(names)}"
        return [Entry(name, fits, [c.held(None) for c in contests]), *entries]

    def _conclude(self, result: tuple[Progress, list[bytes]]) -> None:
        self._outcome, self._stage = result[0], "Done"
        self.parts = dict(enumerate(result[1]))

    def progress(self) -> Progress:
        shown: Progress = {"stage": self._stage, "targets": [], "leaderboard": [], "smallest": None}
        if self._contests:
            shown["targets"] = self._survey.targets
            rows = [self._standing(indices) for indices in self._shared()]
            shown["leaderboard"] = sorted(
                rows, key=lambda r: np.log(np.array(r["rmse"]) + 1e-300).sum()
            )
        return shown | self._outcome

    def _standing(self, indices: list[int]) -> Standing:
        pairs = list(zip(self._contests, indices, strict=True))
        tested = [sum(len(c.trials[i, k].predicted) for k in range(c.folds)) for c, i in pairs]
        return {
            "row": None,
            "name": self._name(indices),
            "weights": sum(c.candidates[i].weights for c, i in pairs),
            "rmse": [(c.sse(i) / rows) ** 0.5 for (c, i), rows in zip(pairs, tested, strict=True)],
        }
