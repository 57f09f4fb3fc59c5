"""A lesson file, checked and spelled out for the page. docs/lessons.md describes the format."""

import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, model_validator

from approxlab.data.sources import BuiltIn, Typed
from approxlab.models.kinds import MODELS
from approxlab.schema import Json, Refused, Strict, parse
from approxlab.trainers import TRAINERS
from approxlab.training.spec import Request, Tasks, resolve
from approxlab.training.timeline import Stop

FORMAT = 1
LARGEST = 200_000  # bytes
MOST_EXPERIMENTS = 200

Name = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9-]*$", max_length=40)]
Line = Annotated[str, Field(min_length=1, max_length=200)]
Text = Annotated[str, Field(min_length=1, max_length=10_000)]
Values = Annotated[list[float | int | str], Field(min_length=1, max_length=100)]
View = Literal["fit", "inspector", "landscape", "race", "map", "text"]
Panel = Literal["problem", "network", "trainer", "stop", "runs"]
Part = Literal[
    "transport", "tabs", "notice", "timeline", "left", "right", "curves", "weights",
    "pattern", "response", "sliders", "map", "relief",
]  # fmt: skip

_SETTINGS: dict[str, list[type[Strict]]] = {
    "data": [BuiltIn, Typed],
    "model": [*MODELS.values()],
    "trainer": [*TRAINERS.values()],
    "stop": [Stop],
}
LOCKS = {"seed", "pace", "weights", *_SETTINGS} | {
    f"{table}.{name}"
    for table, kinds in _SETTINGS.items()
    for kind in kinds
    for name in kind.model_fields
}
# A table that gives one of these another value starts afresh, as its other settings may not apply.
DEFINING = ("kind", "problem", "formula", "x")


class Question(Strict):
    """Checked if it has `choices` or a `number`; otherwise answered in the student's own words."""

    ask: Text
    answer: Text
    choices: Annotated[list[Line], Field(min_length=2, max_length=8)] | None = None
    correct: int | None = Field(None, description="Which choice is right, counting from 1.")
    number: float | None = None
    within: float = Field(0.0, ge=0, description="How far from `number` an answer may be.")

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.choices and self.number is not None:
            raise ValueError("give choices or a number, not both")
        if self.choices and not 1 <= (self.correct or 0) <= len(self.choices):
            raise ValueError(f"correct must say which choice is right, 1 to {len(self.choices)}")
        if self.correct is not None and not self.choices:
            raise ValueError("correct needs choices")
        return self


def is_right(question: Json, answer: str) -> bool | None:
    """None for a question that is answered in the student's own words."""
    if question["choices"]:
        return bool(answer == question["choices"][question["correct"] - 1])
    if question["number"] is None:
        return None
    try:
        value = float(answer.replace("−", "-").replace(",", "."))
    except ValueError:
        return False
    return bool(abs(value - question["number"]) <= question["within"] * (1 + 1e-9))


class Variant(Strict):
    label: Line
    setup: Json = Field(default_factory=dict)


class Bench(Strict):
    """What a lesson sets for all of its steps, and a step may set again."""

    setup: Json = Field(default_factory=dict)
    view: View = "fit"
    lock: list[Line] = Field(default_factory=list)
    panels: list[Panel] = Field(default_factory=lambda: list(get_args(Panel)))
    hide: list[Part] = Field(default_factory=list)
    own_seed: bool = False


class Step(Bench):
    id: Name
    title: Line
    text: Text
    variants: list[Variant] = Field(default_factory=list, max_length=8)
    vary: dict[str, Values] = Field(default_factory=dict, max_length=3)
    goal: float | None = Field(None, gt=0, description="The error that a race is timed to.")
    question: Question | None = None


class Lesson(Bench):
    format: Literal[1]
    title: Line
    summary: Annotated[str, Field(min_length=1, max_length=400)]
    steps: list[Step] = Field(min_length=1, max_length=40)

    @model_validator(mode="after")
    def _distinct_ids(self) -> Self:
        id, uses = Counter(step.id for step in self.steps).most_common(1)[0]
        if uses > 1:
            raise ValueError(f"{uses} steps have the id {id!r}; answers are filed under it")
        return self


def read(source: bytes) -> Json:
    """The lesson with each step complete in itself. It does not try the experiments."""
    if len(source) > LARGEST:
        raise Refused(f"A lesson file may have at most {LARGEST:,} bytes.")
    try:
        given = tomllib.loads(source.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise Refused("A lesson is a TOML text file. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise Refused(f"The lesson is not valid TOML: {error}.") from None
    if isinstance(version := given.get("format"), int) and version > FORMAT:
        raise Refused(f"The lesson has format {version}, but this ApproxLab reads up to {FORMAT}.")
    steps = given.get("steps")
    for index, step in enumerate(steps if isinstance(steps, list) else ()):
        with _place(f"Step {index + 1}"):  # as a teacher counts, which pydantic does not
            parse(Step, step)
    lesson = parse(Lesson, given)
    spelled = []
    for index, step in enumerate(lesson.steps):
        with _place(f"Step {index + 1}"):
            spelled.append(_spelled_out(lesson, step))
    return {"title": lesson.title, "summary": lesson.summary, "steps": spelled}


def check(tasks: Tasks, source: bytes) -> Json:
    """As `read`, for a lesson whose every experiment must be one that the server would start."""
    lesson = read(source)
    trials = [
        (f"Step {index + 1}{label}", setup)
        for index, step in enumerate(lesson["steps"])
        for label, setup in _trials(step)
    ]
    if len(trials) > MOST_EXPERIMENTS:
        raise Refused(f"A lesson may have at most {MOST_EXPERIMENTS} experiments and map values.")
    for where, setup in trials:
        with _place(where):
            request = parse(Request, setup, "setup")
            if "dataset" in request.data:
                raise Refused("a lesson cannot use a dataset. Give its rows as data.x and data.y.")
            resolve(tasks, request)
    return lesson


def _trials(step: Json) -> Iterator[tuple[str, Json]]:
    """Each experiment, and each value of a map by itself."""
    for experiment in step["experiments"]:
        yield f", {experiment['label']!r}" if experiment["label"] else "", experiment["setup"]
        for path, values in step["vary"].items():
            table, _, name = path.partition(".")
            for value in values:
                change = {table: {name: value} if name else value}
                yield f", vary {path} = {value}", _merged(experiment["setup"], change)


def _spelled_out(lesson: Lesson, step: Step) -> Json:
    inherited = Bench.model_fields.keys() - step.model_fields_set - {"setup"}
    step = step.model_copy(update={name: getattr(lesson, name) for name in inherited})
    if bool(step.vary) != (step.view == "map"):
        raise Refused('view = "map" and vary go together')
    if step.view == "race" and len(step.variants) < 2:
        raise Refused("a race needs at least two variants")
    for name in step.lock:
        if name not in LOCKS:
            near = get_close_matches(name, LOCKS, 1)
            hint = f" Did you mean {near[0]!r}?" if near else ""
            raise Refused(f"lock: there is no setting {name!r}.{hint}")
    base = _merged(_with_nulls(lesson.setup), _with_nulls(step.setup))
    experiments = [
        {"label": variant.label, "setup": _merged(base, _with_nulls(variant.setup))}
        for variant in step.variants
    ] or [{"label": "", "setup": base}]
    return step.model_dump(exclude={"setup", "variants"}) | {
        "vary": _with_nulls(step.vary),
        "experiments": [] if step.view == "text" else experiments,
        "question": step.question and {"id": step.id} | step.question.model_dump(),
    }


def _with_nulls(value: Any, depth: int = 0) -> Any:
    """TOML has no null, so a setup says "none"."""
    if depth > 8:
        raise Refused("setup: this is nested deeper than any setting")
    if isinstance(value, int) and abs(value) >= 2**63:
        raise Refused("a whole number is too large. Write it with an exponent, as in 1e20.")
    if isinstance(value, dict):
        return {name: _with_nulls(each, depth + 1) for name, each in value.items()}
    if isinstance(value, list):
        return [_with_nulls(each, depth + 1) for each in value]
    return None if value == "none" else value


def _merged(base: Json, changes: Json) -> Json:
    merged = base | changes
    for name in base.keys() & changes.keys():
        old, new = base[name], changes[name]
        if not (isinstance(old, dict) and isinstance(new, dict)):
            continue
        if all(new[key] == old.get(key) for key in DEFINING if key in new):
            merged[name] = old | new
    return merged


@contextmanager
def _place(where: str) -> Iterator[None]:
    try:
        yield
    except Refused as error:
        raise Refused(f"{where}: {error}") from None
