"""A session as clients see it."""

from collections.abc import Mapping
from typing import Any, Literal

import orjson
from typing_extensions import TypedDict

from approxlab.arrays import Array, Vector
from approxlab.models.kinds import ModelSettings
from approxlab.runtime.live import Live
from approxlab.runtime.store import State
from approxlab.schema import Json, Reading
from approxlab.training.advice import Advice, advise, message
from approxlab.training.snapshot import Diagnosis, StopReason
from approxlab.training.spec import Layout
from approxlab.training.timeline import Logged, Settings, logged

CURVES: dict[str, Literal["sse", "validation_sse", "test_sse"]] = {
    "train": "sse", "validation": "validation_sse", "test": "test_sse",
}  # fmt: skip


class Status(TypedDict):
    """What both the resource and each frame say of the present."""

    run: int
    state: State
    stop_reason: StopReason | None
    diagnosis: Diagnosis | None
    message: str | None
    advice: Advice | None
    details: Mapping[str, Reading]
    best_epoch: int | None
    train_seconds: float


class Spec(Settings):
    """What it started from. In a list, `data` lacks any rows, and `model` any weights."""

    data: Json
    model: ModelSettings
    seed: int


class Summary(Status):
    id: str
    created: str
    workspace_id: str
    frozen: bool
    epoch: int
    sse: Vector
    validation_sse: Vector | None
    test_sse: Vector | None
    revision: int
    epoch_seconds: float
    spec: Spec
    current: Settings
    layout: Layout


class Resource(Summary):
    changes: list[Logged]


def status(live: Live) -> Status:
    record = live.record
    snapshot, reason = record.snapshot, record.stop_reason
    waiting = "Waiting for a core: other heavy sessions are using them all."
    return {
        "run": record.run,
        "state": record.state,
        "stop_reason": reason,
        "diagnosis": snapshot.diagnosis,
        "message": live.fault
        or (waiting if record.state == "queued" else message(snapshot, reason)),
        "advice": advise(snapshot, reason, record.timeline, live.rules),
        "details": snapshot.details,
        "best_epoch": record.best_epoch,
        "train_seconds": snapshot.seconds,
    }


def curves(layout: Layout, errors: Array) -> dict[str, Array]:
    """Errors, (..., columns), parted by the role of the rows that they were measured on."""
    width = len(layout["outputs"])
    names = [name for role, name in CURVES.items() if layout["rows"][role]]
    return {name: errors[..., i * width : (i + 1) * width].copy() for i, name in enumerate(names)}


def resource(live: Live) -> Resource:
    changes: Any = orjson.Fragment(logged(live.record.timeline.changes))
    setup = live.record.setup
    return {**_summary(live, setup.whole_data, setup.model), "changes": changes}


def summary(live: Live) -> Summary:
    """Without the parts that can be large."""
    setup = live.record.setup
    return _summary(live, setup.data, setup.model | {"weights": None})


def _summary(live: Live, data: Json, model: Json) -> Summary:
    record = live.record
    setup, snapshot = record.setup, record.snapshot
    errors = curves(setup.layout, snapshot.errors)
    return {
        "id": record.id,
        "created": record.created,
        "workspace_id": live.workspace,
        "frozen": live.frozen,
        **status(live),
        "epoch": snapshot.epoch,
        "sse": errors["sse"],
        "validation_sse": errors.get("validation_sse"),
        "test_sse": errors.get("test_sse"),
        "revision": record.unread + record.timeline.count_through(snapshot.epoch),
        "epoch_seconds": record.epoch_seconds,
        "spec": {"data": data, "model": model, "seed": setup.seed, **record.timeline.start.dump()},
        "current": record.controls.dump(),
        "layout": setup.layout,
    }
