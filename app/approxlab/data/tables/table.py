"""A table as read: columns of one kind each, and an account of what was assumed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from approxlab.arrays import Array
from approxlab.data.tables.options import Kind
from approxlab.schema import Json, Refused

DAY_MS = 86_400_000


class Labels(Sequence[str]):
    """Strings packed end to end as UTF-8, so that millions of them cost no Python objects."""

    def __init__(self, offsets: NDArray[np.int64], packed: NDArray[np.uint8]) -> None:
        self.offsets, self.packed = offsets, packed

    @classmethod
    def of(cls, labels: Sequence[str]) -> "Labels":
        if isinstance(labels, Labels):
            return labels
        parts = [label.encode() for label in labels]
        offsets = np.cumsum([0, *map(len, parts)], dtype=np.int64)
        return cls(offsets, np.frombuffer(b"".join(parts), np.uint8))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        at, end = range(len(self))[index], self.offsets.item
        return str(self.packed.data[end(at) : end(at + 1)], "utf-8")


@dataclass(frozen=True, eq=False)
class Column:
    """`values` is float64, with NaN where a cell is missing.

    It holds the number; for a date, days since 1970-01-01 UTC; otherwise an index into `levels`.
    """

    name: str
    kind: Kind
    unit: str | None
    values: Array
    levels: Sequence[str] = ()

    def cells(self, rows: slice = slice(None)) -> list[Any]:
        """These rows as JSON shows them: numbers, labels, ISO 8601 dates, and None."""
        return self._show(self.values[rows])

    def _show(self, values: Array) -> list[Any]:
        present = ~np.isnan(values)
        filled = np.where(present, values, 0)
        shown: list[Any] = filled.tolist()
        if self.kind == "date":
            ms = np.rint(filled * DAY_MS).astype(np.int64)
            shown = [
                text.removesuffix(".000").removesuffix("T00:00:00")
                for text in np.datetime_as_string(ms.astype("datetime64[ms]")).tolist()
            ]
        elif self.kind != "number" and present.any():
            used, which = np.unique(filled.astype(int), return_inverse=True)
            labels = [self.levels[index] for index in used.tolist()]
            shown = [labels[index] for index in which.tolist()]
        for row in np.flatnonzero(~present).tolist():
            shown[row] = None
        return shown

    def summary(self, most_levels: int = 200) -> Json:
        """`mean`, `min` and `max` are as `cells` shows them, and None for labels."""
        present = self.values[~np.isnan(self.values)]
        mean = low = high = None
        if self.kind in ("number", "date") and len(present):
            scale = 2.0**32 if np.abs(present).max() > 1e290 else 1.0  # or the sum overflows
            figures = [(present / scale).mean() * scale, present.min(), present.max()]
            mean, low, high = self._show(np.array(figures))
        return {
            "name": self.name,
            "kind": self.kind,
            "unit": self.unit,
            "missing": len(self.values) - len(present),
            "distinct": len(self.levels) or len(np.unique(present)),
            "mean": mean,
            "min": low,
            "max": high,
            "levels": list(self.levels[:most_levels]) if self.kind == "category" else None,
        }


@dataclass(frozen=True)
class Question:
    """Something that the file leaves open. Each choice is `{"label", "options"}`.

    The first choice is the one assumed. Reading again with a choice's options settles the matter.
    """

    what: str
    why: str
    assumed: str
    choices: list[Json]


@dataclass(frozen=True, eq=False)
class Table:
    columns: Sequence[Column]
    notes: list[str] = field(default_factory=list)
    understood: Json = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)

    @property
    def rows(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def __getitem__(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        raise no_such_column(name, self.names)


def no_such_column(name: str, names: Sequence[str]) -> Refused:
    return Refused(f"There is no column {name[:80]!r}. The columns are {quoted(names, 40)}.")


def quoted(texts: Sequence[str], most: int = 5) -> str:
    """Users' words in a sentence, bounded in number and length."""
    return listed([repr(text[:80]) for text in texts[:most]], len(texts))


def listed(shown: Sequence[str], total: int) -> str:
    parts = [*shown, f"{total - len(shown):,} more"] if total > len(shown) else list(shown)
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
