"""A model as a list of steps: the one description from which every export is printed.

There is one growing list of values, which starts with the raw inputs and ends with the targets.
A step reads a stretch of it, and appends one value for each row of its table.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from math import factorial, isfinite

import numpy as np

from approxlab.data.encoding import Feature
from approxlab.models.basis import PERIOD, Basis, splines
from approxlab.models.gaussian import GaussianLayer
from approxlab.results.exports import rules
from approxlab.results.exports.rules import Rule
from approxlab.results.members import Member
from approxlab.results.model import Model
from approxlab.schema import Matrix, Refused

# Legendre polynomials are written out up to this degree. Beyond it their coefficients cancel
# too many digits, so the recurrence takes over.
WRITTEN_DEGREE = 12

Units = Sequence[tuple[Rule, list[float]]]


@dataclass(frozen=True)
class Step:
    title: str  # steps with the same title fill one vector
    letter: str  # that vector's symbol in equations
    rule: Rule
    reads: range
    writes: range
    table: Matrix


class Program:
    def __init__(self, model: Model) -> None:
        self.model, self.size = model, len(model.inputs)
        self.steps: list[Step] = []
        self._named: dict[Rule, Rule] = {}
        raw, start = range(self.size), self.size
        encoded = {
            index: self._append(
                f"encoding {index + 1}", "z", raw, [*map(self._feature, model.encodings[index])]
            )
            for index in sorted({member.encoding for member in model.members})
        }
        opinions: list[list[tuple[float, Rule, list[float]]]] = [[] for _ in model.targets]
        for number, member in enumerate(model.members, 1):
            places = self._network(f"member {number}", member, encoded[member.encoding])
            for place, output in zip(places, member.outputs, strict=True):
                rule, row = rules.RESTORE, [place - start, output.spread, output.offset]
                if output.log:
                    rule, row = rules.RESTORE_LOG, [*row, output.ceiling, output.shift]
                opinions[output.target].append((output.share, rule, row))
        self._combine(range(start, self.size), opinions)

    @property
    def rules(self) -> list[Rule]:
        return list(self._named.values())

    @property
    def targets(self) -> range:
        return range(self.size - len(self.model.targets), self.size)

    def _append(self, title: str, letter: str, reads: range, units: Units) -> range:
        """Add a step for each run of like units, and say where their values lie."""
        first = self.size
        for (rule, _), run in groupby(units, lambda unit: (unit[0], len(unit[1]))):
            table = [row for _, row in run]
            if not all(isfinite(value) for row in table for value in row):
                raise Refused(
                    f"A constant of {title} overflows, so only the json format can hold this model."
                )
            if rule not in self._named:  # units that differ in β alone need different names
                taken = any(other.name == rule.name for other in self._named)
                name = f"{rule.name}_{len(self._named)}" if taken else rule.name
                self._named[rule] = replace(rule, name=name)
            writes = range(self.size, self.size + len(table))
            self.steps.append(Step(title, letter, self._named[rule], reads, writes, table))
            self.size = writes.stop
        return range(first, self.size)

    def _feature(self, feature: Feature) -> tuple[Rule, list[float]]:
        column = self.model.inputs[feature.input]
        filled = [column.typical] * column.may_be_blank
        extras: dict[str, list[float]] = {
            "value": filled,
            "log": [*filled, feature.shift, feature.floor],
            "level": [feature.level],
            "blank": [],
        }
        row = [feature.input, feature.offset, feature.spread, *extras[feature.kind]]
        return rules.feature(feature.kind, column.may_be_blank), row

    def _network(self, title: str, member: Member, values: range) -> range:
        network = member.network
        if network.basis:
            values = self._basis(title, network.basis, values)
        layers = zip(network.layers, network.matrices(member.weights), strict=True)
        for number, (layer, weights) in enumerate(layers, 1):
            if isinstance(layer, GaussianLayer):
                rule = rules.gaussian(layer.covariance)
                with np.errstate(all="ignore"):  # `_append` refuses what overflows
                    if layer.covariance == "full":
                        shape = layer.factor(weights).reshape(layer.units, -1)
                    else:
                        shape = np.exp(-weights[:, layer.widths])
                weights = np.hstack([weights[:, : layer.inputs], shape])
            else:
                rule = rules.dense(layer.activation.name, layer.activation.beta)
            letter = "o" if number == len(network.layers) else "h"
            units = [(rule, row) for row in weights.tolist()]
            values = self._append(f"{title}, layer {number}", letter, values, units)
        return values

    def _basis(self, title: str, basis: Basis, values: range) -> range:
        width, rule = len(values), rules.feature("value", may_be_blank=False)
        ends = enumerate(zip(basis.low.tolist(), basis.high.tolist(), strict=True))
        units = [(rule, [i, (a + b) / 2, (b - a) / 2 if b > a else 1.0]) for i, (a, b) in ends]
        z = self._append(f"{title}, inputs from -1 to 1", "s", values, units)

        # Function f of input i lies f·width + i after the start of z, counting f from 1.
        name = f"{title}, functions of one input"
        units = [(rule, [i, *row]) for rule, row in _functions(basis) for i in range(width)]
        self._append(name, "b", z, units)
        for degree in range(WRITTEN_DEGREE + 1, basis.order + 1 if basis.family == "power" else 0):
            last = (degree - 1) * width
            units = [
                (rules.LEGENDRE, [i, last + i, last - width + i, degree]) for i in range(width)
            ]
            self._append(name, "b", range(z.start, self.size), units)
        functions = range(z.stop, self.size)
        if width == 1:
            return functions
        units = [
            (rules.PRODUCT, [(f - 1) * width + i for i, f in zip(*term, strict=True) if f])
            for term in basis.terms.tolist()
        ]
        return self._append(f"{title}, basis terms", "p", functions, units)

    def _combine(
        self, values: range, opinions: list[list[tuple[float, Rule, list[float]]]]
    ) -> None:
        if all([share for share, *_ in each] == [1] for each in opinions):
            self._append("targets", "y", values, [each[0][1:] for each in opinions])
            return
        places = [
            self._append(f"opinions of target {number}", "v", values, [one[1:] for one in each])
            for number, each in enumerate(opinions, 1)
        ]
        for reads, each in zip(places, opinions, strict=True):
            self._append("targets", "y", reads, [(rules.TOTAL, [share for share, *_ in each])])


def _functions(basis: Basis) -> Iterator[tuple[Rule, list[float]]]:
    """A basis's functions of one input, in its own order."""
    order = basis.order
    if basis.family == "power":
        for degree in np.eye(min(order, WRITTEN_DEGREE) + 1)[1:]:
            powers = np.polynomial.legendre.leg2poly(degree)
            yield rules.POLYNOMIAL, np.pad(powers, (0, len(degree) - len(powers))).tolist()
    elif basis.family == "trigonometric":
        for rule in rules.COSINE, rules.SINE:
            yield from ((rule, [np.pi / PERIOD * k]) for k in range(1, order + 1))
    elif basis.family == "gaussian":
        for centre in np.linspace(-1, 1, order).tolist():
            yield rules.BUMP, [centre, 2 / max(order - 1, 1)]
    else:
        yield from ((rules.SPLINE, row) for row in _spline_pieces(order))


def _spline_pieces(order: int) -> Iterator[list[float]]:
    """Each B-spline as Taylor polynomials at its knots. The outermost go on for ever."""
    curves = splines(order)
    degree, knots = curves.k, np.unique(curves.t)
    taylor = np.stack([curves(knots[:-1], nu) / factorial(nu) for nu in range(4)], axis=-1)
    edges = [-rules.UNBOUNDED, *knots[1:-1].tolist(), rules.UNBOUNDED]
    for spline in range(order - 1):
        row: list[float] = []
        for piece in range(max(spline - degree, 0), min(spline + 1, order - degree)):
            row += [*edges[piece : piece + 2], float(knots[piece]), *taylor[piece, spline].tolist()]
        yield row + [0.0] * (7 * rules.PIECES - len(row))
