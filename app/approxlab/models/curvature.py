"""JᵀJ, the Gauss-Newton curvature, built without ever holding the Jacobian of a large table.

Symmetric matrices here are in Fortran order with only the lower triangle filled, as BLAS's `syrk`
writes them and LAPACK's Cholesky reads them, so that nothing is mirrored or transposed on the way.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import scipy

from approxlab.arrays import Array
from approxlab.models.network import Pass
from approxlab.models.objective import Objective
from approxlab.models.steps import run

Solve = Callable[[Array], Array]
Precision = type[np.float32] | type[np.float64]
Ridge = Array | float

# The most values of a Jacobian that are formed at once. One that fits whole is kept, for `pull`.
PANEL = 2**22
# With more output weights than this, eliminating them first saves more than its extra calls cost.
ELIMINATE_FROM = 100
SHORT_BUFFER = 128
LONG_VECTOR = 100  # beyond this, two triangular solves beat LAPACK's, which is made for matrices


class _Routine(dict[int, Any]):
    """A BLAS or LAPACK routine for each precision, by the bytes in one value.

    It is looked up at first use, as the server has no need of SciPy, which is slow to import.
    """

    def __init__(self, library: str, name: str) -> None:
        self._library, self._name = library, name

    def __missing__(self, size: int) -> Any:
        library, prefix = getattr(scipy.linalg, self._library), {4: "s", 8: "d"}[size]
        return self.setdefault(size, getattr(library, prefix + self._name))


SYRK, TRSM, TRSV = (_Routine("blas", name) for name in ("syrk", "trsm", "trsv"))
POTRF, POTRS, TRTRI = (_Routine("lapack", name) for name in ("potrf", "potrs", "trtri"))


def _largest(values: Array) -> float:
    return float(values[values.argmax()])  # `max` takes several times as long to call


def cholesky(matrix: Array, ridge: Ridge, blocks: Array | None = None) -> Array | None:
    """The factor of matrix + diag(ridge) + blocks, or None if that is numerically indefinite."""
    damped = matrix.copy("F")
    if blocks is not None:
        add_blocks(damped, blocks)
    damped.ravel("F")[:: len(damped) + 1] += ridge
    factor, failed = POTRF[matrix.itemsize](damped, 1, 0, 1)  # lower, in place
    return None if failed else factor


def back_substitute(factor: Array, right: Array) -> Array:
    if right.ndim == 1 and len(right) > LONG_VECTOR:
        trsv = TRSV[factor.itemsize]
        return trsv(factor, trsv(factor, right, lower=1), lower=1, trans=1)  # type: ignore[no-any-return]
    return POTRS[factor.itemsize](factor, right, 1)[0]  # type: ignore[no-any-return]


def solver(matrix: Array, ridge: Ridge, blocks: Array | None = None) -> Solve | None:
    factor = cholesky(matrix, ridge, blocks)
    return None if factor is None else lambda descent: back_substitute(factor, descent)


def inverse_diagonal(factor: Array) -> Array:
    """The diagonal of (factor·factorᵀ)⁻¹. The factor is overwritten."""
    inverse = np.tril(TRTRI[factor.itemsize](factor, 1, 0, 1)[0])
    return np.asarray(np.vecdot(inverse.T, inverse.T))


class Curvature(ABC):
    """JᵀJ at the objective's present weights. It stays valid when they move on.

    `weight` multiplies it, so that a sample of the rows can stand for all of them.
    """

    scale: float  # about the largest entry

    def __init__(self, objective: Objective, precision: Precision, weight: float) -> None:
        self.network, self.rows = objective.network, objective.rows
        self.precision, self.weight = precision, weight
        self._kept: list[Array] = []
        with np.errstate():  # which also restores the size of the buffer
            # NumPy would copy rows that are shorter than its buffer, at twice the product's cost.
            np.setbufsize(SHORT_BUFFER)
            self.build(objective)

    @abstractmethod
    def build(self, objective: Objective) -> None: ...

    @abstractmethod
    def matrix(self) -> Array:
        """The lower triangle."""

    def solver(self, ridge: Ridge) -> Solve | None:
        """Solves (JᵀJ + diag(ridge))·step = descent; None if that is numerically indefinite."""
        return solver(self.matrix(), ridge)

    @property
    def can_pull(self) -> bool:
        return bool(self._kept)

    def pull(self, errors: Array) -> Array:
        """Jᵀ·errors, for any (outputs, rows) errors."""
        pairs = zip(self._kept, errors.astype(self.precision), strict=True)
        return self.weight * sum(jacobian.dot(error) for jacobian, error in pairs)  # type: ignore[return-value]

    def _sum_of_squares(self, panels: Iterator[Array], count: int) -> Array:
        """Σ panel·panelᵀ. The panels are kept if there are only `count`, small enough in all."""
        total, keep = None, True
        for panel in panels:
            keep = keep and panel.shape[1] == self.rows and count * panel.size <= PANEL
            if keep:
                self._kept.append(panel)
            # AᵀA, lower, added in place
            total = SYRK[panel.itemsize](self.weight, panel.T, 1.0, total, 1, 1, 1)
        assert total is not None
        return total  # type: ignore[no-any-return]

    def _sensitivities(self, current: Pass, layers: int) -> list[Array]:
        """Of the first so many layers. They are the same for every output."""
        pairs = zip(self.network.layers[:layers], current.signals, strict=False)
        return [layer.sensitivity(own).astype(self.precision, copy=False) for layer, own in pairs]

    def _stacked(
        self,
        objective: Objective,
        current: Pass,
        height: int,
        factors: list[Array],
        sensitivities: list[Array],
    ) -> Iterator[Array]:
        """Each layer's factor ⊗ sensitivity, one above the other, in panels of columns.

        Rows that are left over at the bottom get the last layer's inputs.
        """
        width, spans = max(PANEL // height, 1), self.network.spans
        for start in range(0, current.rows, width):
            objective.check()
            columns, count = slice(start, start + width), min(width, current.rows - start)
            panel = np.empty((height, count), self.precision)
            for factor, sensitivity, span in zip(factors, sensitivities, spans, strict=False):
                np.multiply(
                    factor[:, None, columns].astype(self.precision, copy=False),
                    sensitivity[..., columns],
                    panel[span].reshape(len(factor), -1, count),
                )
            if len(factors) < len(spans):
                panel[spans[-1].start :] = current.signals[-1].inputs[:, columns]
            yield panel

    def _jacobians(self, objective: Objective) -> Iterator[Array]:
        """∂y/∂w, (weights, rows), an output at a time, from the ordinary backward pass."""
        size = self.network.size
        for current in objective.sloped_passes():
            deltas = [signals.delta for signals in current.signals]
            sensitivities = self._sensitivities(current, len(deltas))
            for output in range(self.network.outputs):
                current.probe.fill(0)
                current.probe[output].fill(1)
                run(current.probe_deltas)
                yield from self._stacked(objective, current, size, deltas, sensitivities)


class PerOutput(Curvature):
    """Any network: one symmetric product for each output."""

    def build(self, objective: Objective) -> None:
        self._matrix = self._sum_of_squares(self._jacobians(objective), self.network.outputs)
        self.scale = _largest(self._matrix.diagonal())

    def matrix(self) -> Array:
        return self._matrix


class Dual(Curvature):
    """Fewer errors than weights: solve the smaller system in J·Jᵀ, by Woodbury's identity."""

    def build(self, objective: Objective) -> None:
        panels = list(self._jacobians(objective))
        self._jacobian = np.hstack(panels) * self.precision(self.weight**0.5)
        self._kept = panels if len(panels) == self.network.outputs else []
        self.scale = _largest(np.vecdot(self._jacobian, self._jacobian))

    def matrix(self) -> Array:
        return SYRK[self._jacobian.itemsize](1.0, self._jacobian.T, trans=1, lower=1)  # type: ignore[no-any-return]

    def solver(self, ridge: Ridge) -> Solve | None:
        root = np.full(self.network.size, ridge**-0.5, self.precision)
        whitened = self._jacobian * root[:, None]
        factor = cholesky(SYRK[whitened.itemsize](1.0, whitened.T, lower=1), 1.0)
        if factor is None:
            return None

        def solve(descent: Array) -> Array:
            white = (root * descent).astype(self.precision)
            return root * (white - whitened.dot(back_substitute(factor, white.dot(whitened))))  # type: ignore[no-any-return]

        return solve


class Shared(Curvature):
    """Linear outputs on at most one hidden layer: B = [ψ′ ⊗ x; h] serves every output.

    Output k's Jacobian is B with each hidden unit's rows scaled by its weight into k, so every
    block of JᵀJ is a block of the one product B·Bᵀ, times output weights.
    """

    def build(self, objective: Objective) -> None:
        network = self.network
        self._split = split = network.spans[-1].start
        height = split + network.layers[-1].columns

        def panels() -> Iterator[Array]:
            for current in objective.sloped_passes():
                slopes = [signals.slope for signals in current.signals[:-1]]
                sensitivities = self._sensitivities(current, len(slopes))
                yield from self._stacked(objective, current, height, slopes, sensitivities)

        self._gram = self._sum_of_squares(panels(), 1)
        outputs = np.array(network.matrices(objective.weights)[-1][:, :-1], self.precision)
        self._onward: Array = np.repeat(outputs, split // outputs.shape[1], 1)  # (outputs, split)
        self._coupling = self._onward.T.dot(self._onward).T
        self._matrix: Array | None = None
        diagonal = self._gram.diagonal().copy()
        diagonal[:split] *= self._coupling.diagonal()
        self.scale = _largest(diagonal)

    def matrix(self) -> Array:
        if self._matrix is None:
            gram, split, size = self._gram, self._split, self.network.size
            self._matrix = total = np.zeros((size, size), self.precision, "F")
            np.multiply(gram[:split, :split], self._coupling, total[:split, :split])
            columns = len(gram) - split
            for start, onward in zip(range(split, size, columns), self._onward, strict=True):
                own = slice(start, start + columns)
                np.multiply(gram[split:, :split], onward, total[own, :split])
                total[own, own] = gram[split:, split:]
        return self._matrix

    def pull(self, errors: Array) -> Array:
        pulled = errors.astype(self.precision).dot(self._kept[0].T) * self.weight
        hidden = (pulled[:, : self._split] * self._onward).sum(axis=0)
        return np.concatenate([hidden, pulled[:, self._split :].ravel()])

    def solver(self, ridge: Ridge) -> Solve | None:
        """With many outputs, eliminate their weights first: they all share one block, h·hᵀ."""
        gram, split, onward = self._gram, self._split, self._onward
        ridges = (
            np.broadcast_to(ridge, self.network.size)
            if split < self.network.size - ELIMINATE_FROM
            else None
        )
        if ridges is None or np.ptp(ridges[split:].reshape(len(onward), -1), axis=0).any():
            return super().solver(ridge)
        outer = cholesky(gram[split:, split:], ridges[split : len(gram)])
        if outer is None:
            return None
        if not split:
            return lambda descent: back_substitute(
                outer, descent.reshape(len(onward), -1).T
            ).T.ravel()
        cross = gram[split:, :split]
        half = TRSM[gram.itemsize](1.0, outer, cross, lower=1)
        rest = SYRK[gram.itemsize](-1.0, half, 1.0, gram[:split, :split], 1, 1)
        inner = cholesky(rest * self._coupling, ridges[:split])
        if inner is None:
            return None

        def solve(descent: Array) -> Array:
            alone = back_substitute(outer, descent[split:].reshape(len(onward), -1).T)
            hidden = back_substitute(
                inner, descent[:split] - (alone.T @ cross * onward).sum(axis=0)
            )
            outputs = alone - back_substitute(outer, cross @ (onward * hidden).T)
            return np.concatenate([hidden, outputs.T.ravel()])

        return solve


def curvature(
    objective: Objective, precision: Precision = np.float64, weight: float = 1.0
) -> Curvature:
    """The cheapest form for this network and number of rows."""
    network = objective.network
    shared = network.linear_output and len(network.layers) <= 2 and network.outputs > 1
    if 3 * objective.rows * network.outputs < 2 * network.size:
        return Dual(objective, precision, weight)
    return (Shared if shared else PerOutput)(objective, precision, weight)


def solves_whole(objective: Objective) -> bool:
    """Whether no smaller system would serve, so that adding blocks to JᵀJ costs little."""
    network = objective.network
    return network.layers[-1].size <= ELIMINATE_FROM and objective.rows >= network.size


def unit_bends(objective: Objective) -> Array | None:
    """What the Hessian adds to JᵀJ among each hidden unit's own weights: −Σ δ·(ψ″/ψ′)·x·xᵀ.

    (units, columns, columns), or None where that is not most of what JᵀJ leaves out (in deeper
    networks) or would be costly to use.
    """
    network, current = objective.network, objective.resident
    if not current or len(network.layers) != 2 or not network.linear_output:
        return None
    objective.descent()
    signals = current.signals[0]
    bend = network.layers[0].activation.bend(signals.outputs)
    if bend is None or not solves_whole(objective):
        return None
    return (-(signals.delta * bend)[:, None] * signals.inputs) @ signals.inputs.T


def add_blocks(matrix: Array, blocks: Array) -> None:
    """Add square blocks along the start of the diagonal."""
    count, size, _ = blocks.shape
    corner = matrix[: count * size, : count * size].reshape(count, size, count, size)
    np.einsum("iaib->iab", corner)[...] += blocks
