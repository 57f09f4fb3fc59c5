"""The settings that can change during a run, and the log of when they did."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from typing import Annotated, NamedTuple, Self

import orjson
from pydantic import Field
from typing_extensions import TypedDict

from approxlab.arrays import Array
from approxlab.schema import STORABLE, Json, Like, Limits, Refused, Strict, choose, parse, setting
from approxlab.trainers import TRAINERS, TrainerSettings
from approxlab.trainers.method import Method, Shape

Pace = Annotated[float, Field(ge=1e-3, le=1e9, description="Epochs a second; null is full speed.")]


class Stop(Strict):
    """Training ends when the first of these is met."""

    epochs: int | None = setting(1000, "Epochs", "Stop after this many.", ge=0)
    sse: float | None = setting(
        None, "Error goal", "Stop at this training error, summed over the outputs.", ge=0
    )
    seconds: float | None = setting(None, "Seconds", "Stop after this much training time.", gt=0)
    patience: int | None = setting(
        None, "Patience", "Stop after this many epochs without a better validation error.",
        ge=1, le=10**9,
    )  # fmt: skip


StopSettings = Annotated[Json, Like(Stop)]


class Edit(Strict):
    """One weight, set by hand. Places count from 0, in the matrices that weights come back in."""

    layer: int = Field(ge=0)
    unit: int = Field(ge=0)
    column: int = Field(ge=0)
    value: float = Field(ge=-1e12, le=1e12)


class Patch(Strict):
    """A change of settings. `trainer` and `stop` are merged into the present ones."""

    trainer: Annotated[TrainerSettings, STORABLE] = Field(default_factory=dict)
    stop: Annotated[StopSettings, STORABLE] = Field(default_factory=dict)
    pace: Pace | None = None
    weights: list[Edit] = Field(default_factory=list)


PatchSettings = Annotated[Json, Like(Patch)]


class Settings(TypedDict):
    trainer: TrainerSettings
    stop: StopSettings
    pace: float | None


class Logged(TypedDict):
    epoch: int
    patch: PatchSettings


@dataclass(frozen=True)
class Controls:
    trainer: Method
    stop: Stop
    pace: float | None

    def dump(self) -> Settings:
        return {
            "trainer": self.trainer.model_dump(),
            "stop": self.stop.model_dump(),
            "pace": self.pace,
        }


@dataclass(frozen=True)
class Rules:
    """Turns requested settings into complete ones that suit one model and its data."""

    shape: Shape
    limits: Limits
    matrices: Sequence[tuple[int, int]] = ()  # each layer's units and columns, if editable

    def objection(self, kind: str) -> str | None:
        method, most = TRAINERS[kind], self.limits.max_factored_weights
        if method.factors and self.shape.weights > most:
            return (
                f"its {self.shape.weights:,} weights are over the limit of {most:,} for methods "
                "that factor a matrix (APPROXLAB_MAX_FACTORED_WEIGHTS)"
            )
        return method.objection(self.shape)

    @property
    def kinds(self) -> list[str]:
        return [kind for kind in TRAINERS if self.objection(kind) is None]

    def trainer(self, given: Json) -> Method:
        """A method with its defaults, from settings that name its kind."""
        kind = given["kind"]
        method: type[Method] = choose(TRAINERS, kind, "trainer.kind")
        if reason := self.objection(kind):
            others = f"These can: {', '.join(self.kinds)}." if self.kinds else "No trainer can."
            raise Refused(f"trainer.kind: {kind} cannot train this model: {reason}. {others}")
        suited = parse(method, given, "trainer").suited(self.shape)
        return parse(method, suited | given, "trainer")

    def stop(self, given: Json) -> Stop:
        stop = parse(Stop, given, "stop")
        self.limits.check("max_epochs", stop.epochs or 0, "epochs")
        if stop.patience is not None and not self.shape.validated:
            raise Refused("stop.patience needs validation rows: set data.split.validation.")
        return stop

    def _check(self, edit: Edit) -> None:
        if not self.matrices:
            raise Refused("weights: only a session's weights can be set by hand.")
        units, columns = self.matrices[edit.layer] if edit.layer < len(self.matrices) else (0, 0)
        if edit.unit >= units or edit.column >= columns:
            sizes = " and ".join(f"{rows}×{width}" for rows, width in self.matrices)
            raise Refused(
                f"weights: there is no layer {edit.layer}, unit {edit.unit}, column {edit.column}. "
                f"The matrices are {sizes}, and places count from 0."
            )

    def patched(self, controls: Controls, given: Json) -> Controls:
        patch, trainer = parse(Patch, given), controls.trainer
        for edit in patch.weights:
            self._check(edit)
        if patch.trainer:
            same = patch.trainer.get("kind", trainer.kind) == trainer.kind
            trainer = self.trainer((trainer.model_dump() if same else {}) | patch.trainer)
        stop = self.stop(controls.stop.model_dump() | patch.stop) if patch.stop else controls.stop
        return Controls(trainer, stop, patch.pace if "pace" in given else controls.pace)


@lru_cache(maxsize=1024)
def read_controls(written: bytes) -> Controls:
    stored = orjson.loads(written)
    trainer = TRAINERS[stored["trainer"]["kind"]].model_validate(stored["trainer"])
    return Controls(trainer, Stop.model_validate(stored["stop"]), stored["pace"])


class Change(NamedTuple):
    """A patch that applies once `epoch` epochs are done, and the settings that result.

    Both stay JSON until they are needed, so that a long log is cheap to load, send and show.
    """

    epoch: int
    patch: bytes
    result: bytes

    @classmethod
    def of(cls, epoch: int, patch: Json, controls: Controls) -> Self:
        try:
            return cls(epoch, orjson.dumps(patch), orjson.dumps(controls.dump()))
        except orjson.JSONEncodeError:
            raise Refused("A whole number has over 64 bits. Write it like 1e20.") from None

    @property
    def controls(self) -> Controls:
        return read_controls(self.result)


def logged(changes: Iterable[Change]) -> bytes:
    """The JSON of a list of `Logged`."""
    return b"[%b]" % b",".join([b'{"epoch":%d,"patch":%b}' % each[:2] for each in changes])


_EPOCH = attrgetter("epoch")


@dataclass(frozen=True)
class Timeline:
    """The starting settings and every change, in order. Changes may lie in the future."""

    start: Controls
    changes: tuple[Change, ...] = ()

    def count_before(self, epoch: int) -> int:
        """The revision that this epoch was trained under."""
        return bisect_left(self.changes, epoch, key=_EPOCH)

    def count_through(self, epoch: int) -> int:
        """The revision that the next epoch will be trained under."""
        return bisect_right(self.changes, epoch, key=_EPOCH)

    def revision(self, count: int) -> Controls:
        return self.changes[count - 1].controls if count else self.start

    def at(self, epoch: int) -> Controls:
        """The settings for the next epoch, once this many are done."""
        return self.revision(self.count_through(epoch))

    def edits(self, epoch: int) -> list[Json]:
        """The weights set by hand once this many epochs were done, in order."""
        then = self.changes[self.count_before(epoch) : self.count_through(epoch)]
        patches = [orjson.loads(each.patch) for each in then if b'"weights"' in each.patch]
        return [edit for patch in patches for edit in patch.get("weights", ())]

    def edited(self, epoch: int, weights: Array, matrices: Callable[[Array], list[Array]]) -> Array:
        """An epoch's weights with its edits. `matrices` cuts a flat vector into views."""
        if edits := self.edits(epoch):
            views = matrices(weights := weights.copy())
            for edit in edits:
                views[edit["layer"]][edit["unit"], edit["column"]] = edit["value"]
        return weights

    def next_change(self, epoch: int) -> int | None:
        count = self.count_through(epoch)
        return self.changes[count].epoch if count < len(self.changes) else None

    def since(self, epoch: int) -> "Timeline":
        """All that is needed to go on from a snapshot of this epoch."""
        count = self.count_before(epoch)
        return Timeline(self.revision(count), self.changes[count:])

    def through(self, epoch: int) -> "Timeline":
        return Timeline(self.start, self.changes[: self.count_through(epoch)])

    def extended(self, entries: Iterable[tuple[int, Json]], rules: Rules) -> "Timeline":
        """With more (epoch, patch) entries at the end."""
        controls, added = self.revision(len(self.changes)), []
        for epoch, patch in entries:
            try:
                controls = rules.patched(controls, patch)
                added.append(Change.of(epoch, patch, controls))
            except Refused as error:
                raise Refused(f"The change at epoch {epoch}: {error}") from None
        return Timeline(self.start, self.changes + tuple(added))

    def amended(self, epoch: int, patch: Json, rules: Rules) -> "Timeline":
        """With a patch at this epoch. Changes still to come are merged into its result."""
        hint = "Restart the session to clear its log."
        rules.limits.check("max_changes", len(self.changes) + 1, "changes", hint)
        count = self.count_through(epoch)
        change = Change.of(epoch, patch, rules.patched(self.revision(count), patch))
        later = [(each.epoch, orjson.loads(each.patch)) for each in self.changes[count:]]
        return Timeline(self.start, (*self.changes[:count], change)).extended(later, rules)
