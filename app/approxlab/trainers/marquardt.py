"""One damped Gauss-Newton step: (JᵀJ + μ·M)·Δw = Jᵀε."""

from dataclasses import dataclass

import numpy as np
import scipy

from approxlab.arrays import Array
from approxlab.models.curvature import (
    Curvature,
    Solve,
    back_substitute,
    cholesky,
    curvature,
    solver,
    unit_bends,
)
from approxlab.models.objective import Objective
from approxlab.models.steps import run
from approxlab.trainers.method import State, penalised_cost, penalised_descent
from approxlab.trainers.metric import Metric

# Of JᵀJ's largest entry. Bolder first steps saturate units, and end in poorer minima; but where
# the output layer cannot be solved for exactly, it has to move on the same damping, and wants less.
FIRST_DAMPING, FIRST_JOINT_DAMPING = 0.01, 0.001
OUTPUT_DAMPING = 0.03  # of μ: the output layer is linear, so its steps can be trusted further
SINGLE_ABOVE = 1e-7  # while μ is this share of that entry, it hides float32's rounding of JᵀJ
SINGLE_FROM = 2e6  # rows × weights²; below this, converting costs more than it saves
# A step that falls short is corrected for the bend of the valley, but only once the error is this
# share of the targets' variance. Before that, noise spoils the model more than the bend does.
CLOSE_FIT = 1e-3
GOOD_ENOUGH = 0.8  # of the predicted fall
CORRECTIONS = 2
LONGEST_CORRECTION = 0.75  # of the step
# While errors stay large, Gauss-Newton crawls towards a minimum. After a step that removes less
# than this share of the cost, the next is Newton's instead (Fletcher and Xu's switch).
CRAWL = 3e-3
SHORTER = 0.4  # of a step that overshoots: trying that costs less than a new factor
FASTEST_EASING = 0.2  # of μ, after one step


@dataclass(slots=True)
class Origin:
    """Where a step starts from."""

    weights: Array
    cost: float
    descent: Array
    curvature: Curvature
    bends: Array | None  # what a Newton step adds to it
    errors: Array | None  # of the curvature's rows, if steps from here are to be corrected


class Marquardt:
    """Steps on some rows, with JᵀJ taken from a sample of them, which may be all.

    `state` keeps the damping, for each row so that it carries over to more rows.
    """

    origin: Origin  # of the last step

    def __init__(self, objective: Objective, sample: Objective, state: State) -> None:
        self.objective, self.sample, self.state = objective, sample, state
        network = objective.network
        self.penalty: Array | None = None
        self._layered, self._squashed = len(network.layers) > 1, not network.linear_output
        self._metric = Metric(sample)
        targets = objective.table[-network.outputs :]
        sums = targets.dot(objective.table[-network.outputs - 1])  # with the row of ones
        spread = np.vdot(targets, targets) - sums.dot(sums) / objective.rows
        self._close = CLOSE_FIT * spread / 2

    def cost(self) -> float:
        return penalised_cost(self.objective, self.penalty)

    def step(self) -> float:
        """Move, and return the share of the cost that went; 0 if there is no better point."""
        objective, state = self.objective, self.state
        self.origin = origin = self._survey()
        scale = origin.curvature.scale
        first = FIRST_DAMPING if self._layered and not self._squashed else FIRST_JOINT_DAMPING
        damping, growth = state.get("damping", 0) * objective.rows or first * scale, 2
        while 0 < damping < 1e16 * scale:
            objective.check()
            if solve := self._solver(damping):
                step = solve(origin.descent).astype(float, copy=False)
                predicted = float(step.dot(damping * self._metric.times(step) + origin.descent)) / 2
                if 0 <= predicted <= 1e-15 * origin.cost:
                    break
                fall = origin.cost - self._try(origin.weights + step, damping)
                if origin.errors is not None and fall < GOOD_ENOUGH * predicted:
                    fall = origin.cost - self._correct(step, solve, damping)
                if overshot := not fall > 0:
                    fall = origin.cost - self._try(origin.weights + SHORTER * step, damping)
                if fall > 0 and predicted > 0:
                    # Nielsen's rule: the better the prediction was, the less damping is needed.
                    trust = 0 if overshot else min(fall / predicted, 1) ** 0.5
                    damping *= max(FASTEST_EASING, 1 - (2 * trust - 1) ** 3)
                    state["damping"], state["relative"] = damping / objective.rows, damping / scale
                    state["fall"] = share = fall / origin.cost
                    return share
            damping, growth = damping * growth, 2 * growth
        objective.move(origin.weights)
        state["damping"] = state["relative"] = 0.0
        return 0.0

    def _solver(self, damping: float) -> Solve | None:
        origin, ridge = self.origin, damping * self._metric.shares
        if self.penalty is not None:
            ridge = ridge + self.penalty
        blocks = self._metric.blocks(damping)
        if origin.bends is not None:
            blocks = origin.bends if blocks is None else blocks + origin.bends
        if blocks is None:
            return origin.curvature.solver(ridge)
        return solver(origin.curvature.matrix(), ridge, blocks)

    def _follow(self) -> None:
        if self.sample is not self.objective:
            self.sample.moved()

    def _survey(self) -> Origin:
        objective, sample = self.objective, self.sample
        descent, cost = penalised_descent(objective, self.penalty), self.cost()
        self._follow()
        single = (
            self.state.get("relative", 1) > SINGLE_ABOVE
            and sample.rows * len(descent) ** 2 > SINGLE_FROM
            and 1e-20 < cost < 1e20
        )
        close = cost < self._close
        crawling = self.state.get("fall", 1) < CRAWL and sample is objective and not close
        bends = unit_bends(objective) if crawling else None
        bend = curvature(sample, np.float32 if single else np.float64, objective.rows / sample.rows)
        errors = sample.errors().copy() if close and bend.can_pull else None
        return Origin(objective.weights.copy(), cost, descent, bend, bends, errors)

    def _try(self, weights: Array, damping: float) -> float:
        """Move there, then fit the output layer again to the new hidden signals.

        A squashed output is treated as linear at its steepest, which can only fall short.
        """
        objective = self.objective
        objective.move(weights)
        if self._layered and (current := objective.resident):
            last = current.signals[-1]
            hidden, ridge = last.inputs.T, OUTPUT_DAMPING * damping
            errors, steepest = objective.errors(), 1.0
            if self._squashed:
                run(current.output_slopes)
                errors, steepest = errors * last.slope, last.slope.max()
            descent = errors.dot(hidden)
            if self.penalty is not None:
                own = objective.network.matrices(self.penalty)[-1]
                descent, ridge = descent - own * last.weights, ridge + own.max(axis=0)
            # For so few columns, the general product is several times faster than the symmetric.
            if (
                factor := cholesky(
                    scipy.linalg.blas.dgemm(steepest**2, hidden, hidden, trans_a=1), ridge
                )
            ) is not None:
                np.add(last.weights, back_substitute(factor, descent.T).T, last.weights)
                objective.moved_output()
        return self.cost()

    def _correct(self, step: Array, solve: Solve, damping: float) -> float:
        """Go on solving the damped problem with the same factor, from the errors really met.

        The first round is geodesic acceleration, with the second derivative taken over the step.
        """
        objective, origin, reached = self.objective, self.origin, self.cost()
        assert origin.errors is not None
        hidden = slice(objective.network.spans[-1].start)
        longest = LONGEST_CORRECTION**2 * step[hidden].dot(step[hidden])
        for _ in range(CORRECTIONS):
            best = objective.weights.copy()
            self._follow()
            descent = origin.descent + origin.curvature.pull(self.sample.errors() - origin.errors)
            moved = best - origin.weights
            descent -= damping * self._metric.times(moved)
            correction = solve(descent if self.penalty is None else descent - self.penalty * moved)
            if not correction[hidden].dot(correction[hidden]) < longest:
                break
            if not (corrected := self._try(best + correction, damping)) < reached:
                objective.move(best)
                break
            reached = corrected
        return self.cost()
