"""Parts of a model file that keep what they work out from their fields."""

from collections.abc import Mapping
from typing import Any, Self

from approxlab.schema import Strict


class Deriving(Strict):
    """A changed copy works out its cached properties afresh. Pydantic would copy them."""

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        copy = super().model_copy(update=update, deep=deep)
        for name in vars(copy).keys() - type(copy).model_fields.keys():
            del copy.__dict__[name]
        return copy
