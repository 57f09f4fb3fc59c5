"""How settings are declared and checked, and how bad input is refused."""

import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Annotated, Any, TypeVar

import orjson
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    TypeAdapter,
    ValidationError,
)

Json = dict[str, Any]
Seed = Annotated[int, Field(ge=0, lt=2**53)]  # larger integers do not survive JavaScript
Matrix = list[list[float]]
Reading = float | None  # in a reply, a number that is not finite is null


class Refused(Exception):
    """Input that cannot be used. The message names the cause, for a person to read."""


class Strict(BaseModel):
    """Immutable settings that refuse unknown names, wrong types and non-finite numbers."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        strict=True,
        allow_inf_nan=False,
        str_max_length=1_000_000,  # any bound also makes pydantic refuse broken Unicode
    )


@dataclass(frozen=True)
class Like:
    """Tells OpenAPI the shape of a value that is checked elsewhere. It is free until asked for."""

    shape: Any

    def __get_pydantic_json_schema__(self, _: object, describe: GetJsonSchemaHandler) -> Json:
        # In a union of one, a model keeps its name and its own settings.
        return describe({"type": "union", "choices": [TypeAdapter(self.shape).core_schema]})


def any_of(shapes: Iterable[type]) -> Like:
    return Like(reduce(or_, shapes))


def _storable(value: object) -> object:
    try:
        orjson.dumps(reduce(lambda inner, _: [inner], range(16), value))  # as a reply may nest it
    except TypeError as error:
        raise ValueError(f"it has a value that cannot be stored: {error}") from None
    return value


# For JSON that is kept as it was sent: no broken Unicode, vast integer or deep nest.
STORABLE = AfterValidator(_storable)


def setting(default: Any, title: str, description: str, **rules: Any) -> Any:
    """Declare a setting once, for validation, OpenAPI and the dashboard's control.

    `slider`, `log` and `when` are hints for the control; other keywords go to pydantic.
    """
    hints: Json = {key: rules.pop(key) for key in ("slider", "log", "when") if key in rules}
    return Field(default, title=title, description=description, json_schema_extra=hints, **rules)


class Limits(BaseModel):
    """How large a request may be. Each is checked before memory is spent on it."""

    model_config = ConfigDict(frozen=True)

    max_body_bytes: int = 16_000_000
    max_upload_bytes: int = 200_000_000
    max_unpacked_bytes: int = 1_000_000_000
    max_message_bytes: int = 64_000
    max_silence_seconds: int = 30
    max_rows: int = 2_000_000
    max_columns: int = 1_000
    max_cells: int = 50_000_000
    max_inline_cells: int = 500_000
    max_weights: int = 200_000
    max_factored_weights: int = 5_000
    max_epochs: int = 5_000_000
    max_changes: int = 50_000
    max_formula_length: int = 2_000
    max_formula_variables: int = 20
    max_running: int = 200
    max_studies: int = 20
    max_runs: int = 100_000
    max_curve_points: int = 5_000_000
    max_storage_bytes: int = 50_000_000_000
    max_viewers: int = 200
    max_students: int = 200
    student_running: int = 3
    student_studies: int = 2
    student_sockets: int = 20
    student_bytes: int = 200_000_000

    def check(
        self, name: str, amount: int, what: str, hint: str = "", refusal: type[Refused] = Refused
    ) -> None:
        limit = getattr(self, name)
        if amount > limit:
            raise refusal(
                f"{amount:,} {what} is over the limit of {limit:,} "
                f"(APPROXLAB_{name.upper()}). {hint}".strip()
            )


def explain(errors: Iterable[Mapping[str, Any]], where: str = "") -> str:
    """Say which field is wrong and why, without echoing input that JSON may not hold."""
    sentences = []
    for error in list(errors)[:5]:
        path = ".".join(str(part) for part in (where, *error["loc"]) if part not in ("", "body"))
        reason = error["msg"].removeprefix("Value error, ")
        if error["type"] == "extra_forbidden":
            reason = "no such field"
        sentences.append(f"{path}: {reason}" if path else reason)
    return "; ".join(sentences)


S = TypeVar("S", bound=BaseModel)


def parse(model: type[S], values: object, where: str = "") -> S:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        detail = explain(error.errors(), where)
        if any(e["type"] == "extra_forbidden" and len(e["loc"]) == 1 for e in error.errors()):
            detail += f" (the fields are {', '.join(model.model_fields)})"
        raise Refused(detail) from None


def choose(table: Mapping[str, Any], kind: object, where: str) -> Any:
    if not isinstance(kind, str) or kind not in table:
        shown = repr(kind[:40]) if isinstance(kind, str) else reprlib.repr(kind)
        raise Refused(f"{where}: {shown} is not one of {', '.join(table)}")
    return table[kind]
