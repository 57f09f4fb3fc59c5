"""Saying in plain words why training ended or is in trouble, and what to do next."""

from typing_extensions import TypedDict

from approxlab.schema import Json
from approxlab.training.snapshot import Snapshot, StopReason
from approxlab.training.timeline import Rules, Timeline


class Advice(TypedDict):
    label: str
    fork: Json


ENDINGS = {
    "epochs": "Finished after {epoch:,} epochs. Raise the limit to go on.",
    "goal": "Reached the error goal at epoch {epoch:,}.",
    "time": "Used its training time by epoch {epoch:,}. Raise the limit to go on.",
    "converged": "Converged at epoch {epoch:,}: this trainer can lower the error no further.",
    "validation": "Stopped early: the validation error was lowest at epoch {best:,}, "
    "whose weights are used for predictions.",
    "diverged": "Diverged: the steps were too large, and the epoch after {epoch:,} overflowed. "
    "It was discarded. Change a setting to go on.",
}
TROUBLES = {
    "saturated": "Saturated: units are pinned where their slope is almost zero, so they have "
    "stopped learning. Too large a gain does this.",
    "oscillating": "Oscillating: each step overshoots, so the error keeps jumping back up.",
    "stalled": "Stalled: the error is still high and has all but stopped falling.",
    "overfitting": "Overfitting: the validation error has risen since epoch {best:,}, while the "
    "training error has not.",
}


def message(snapshot: Snapshot, reason: StopReason | None) -> str | None:
    trouble = None if reason in ("diverged", "goal", "validation") else snapshot.diagnosis
    text = " ".join(filter(None, [TROUBLES.get(trouble or ""), ENDINGS.get(reason or "")]))
    return text.format(epoch=snapshot.epoch, best=snapshot.best_epoch) or None


def advise(
    snapshot: Snapshot, reason: StopReason | None, timeline: Timeline, rules: Rules
) -> Advice | None:
    """A fork that gets out of the trouble, keeping the present stop rules and pace."""
    trouble = "diverged" if reason == "diverged" else snapshot.diagnosis
    if trouble is None or reason in ("goal", "validation"):
        return None
    controls = timeline.at(snapshot.epoch)
    method, fork = controls.trainer, controls.dump()
    if trouble == "overfitting":
        epoch = snapshot.best_epoch
        label = f"Go back to epoch {epoch:,}, the best on the validation rows"
        return {"label": label, "fork": {**fork, "epoch": epoch, "paused": True}}
    epoch = snapshot.sound_epoch
    unset = {name: value for name, value in fork["trainer"].items() if name in ("kind", "mode")}
    calmer = method.calmer(rules.trainer(unset))
    if trouble != "stalled" and any(fork["trainer"][name] != calmer[name] for name in calmer):
        trainer, how = fork["trainer"] | calmer, "smaller steps"
        if any(name.startswith("gain") for name in calmer):
            how = "lower gains" if "gain_hidden" in calmer else "a lower gain"
    elif method.kind != "lm" and "lm" in rules.kinds:
        trainer, how = rules.trainer({"kind": "lm"}).model_dump(), "Levenberg-Marquardt"
    else:
        return None
    label = f"Go back to epoch {epoch:,} with {how}"
    return {"label": label, "fork": {**fork, "epoch": epoch, "trainer": trainer}}
