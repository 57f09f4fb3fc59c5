"""The array types that every layer shares.

Signals are stored as the lecture writes them: a row a variable, a column an example.
"""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Nested:
    """Tells OpenAPI how an array is sent: as lists this deep. With `gaps`, null is not finite."""

    depth: int
    gaps: bool = False

    def __get_pydantic_core_schema__(self, *_: object) -> dict[str, Any]:
        schema: dict[str, Any] = {"type": "float"}
        if self.gaps:
            schema = {"type": "nullable", "schema": schema}
        for _level in range(self.depth):
            schema = {"type": "list", "items_schema": schema}
        return schema


Vector = Annotated[Array, Nested(1)]
Rectangle = Annotated[Array, Nested(2)]
Readings = Annotated[Array, Nested(1, gaps=True)]
Sheet = Annotated[Array, Nested(2, gaps=True)]
Sheets = Annotated[Array, Nested(3, gaps=True)]
