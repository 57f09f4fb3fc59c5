"""The best output layer for the hidden signals as they are, by regularised least squares."""

import numpy as np
import scipy

from approxlab.arrays import Array
from approxlab.models.objective import Objective


def solve_output(objective: Objective, decay: float) -> Array:
    """The linear output layer that minimises SSE + decay·|weights but the biases|².

    The rows are folded into one triangle by QR, a block at a time. Unlike the normal equations,
    that does not square the condition number. Where the answer is not unique, it is the shortest.
    """
    layer = objective.network.layers[-1]
    columns = layer.columns
    triangle = np.zeros((layer.inputs if decay else 0, columns + layer.units))
    np.fill_diagonal(triangle, np.sqrt(decay))
    waiting: list[Array] = [triangle]
    rows = 0
    for each in objective.passes():
        waiting.append(np.vstack([each.signals[-1].inputs, each.table[-layer.units :]]).T)
        rows += each.rows
        if rows >= 2 * columns:  # fewer would spend most of the work on the triangle itself
            folded = scipy.linalg.qr(
                np.vstack(waiting), mode="r", overwrite_a=True, check_finite=False
            )[0]
            waiting, rows = [folded[:columns]], 0
    system = np.vstack(waiting)
    if not np.isfinite(system).all():
        return np.full((layer.units, columns), np.nan)
    solution = scipy.linalg.lstsq(
        system[:, :columns], system[:, columns:], cond=1e-13, lapack_driver="gelsy"
    )[0]
    return np.asarray(solution).T


def ridge_output(objective: Objective, decay: float) -> Array:
    """The same by the normal equations: far quicker, and safe when the decay is ample."""
    layer = objective.network.layers[-1]
    gram, moments = np.diag(decay * layer.decayed()[0]), np.zeros((layer.columns, layer.units))
    for each in objective.passes():
        hidden = each.signals[-1].inputs
        gram += hidden @ hidden.T
        moments += hidden @ each.table[-layer.units :].T
    return np.asarray(scipy.linalg.solve(gram, moments, assume_a="pos", check_finite=False)).T
