"""Bayesian regularisation (MacKay 1992; Foresee and Hagan 1997), with a penalty for each input.

It takes Levenberg-Marquardt's steps on ½·SSE + ½·Σ λ_g·|w_g|², and sets each group's λ from the
evidence. With A = JᵀJ + diag(λ), the data determine γ_g = Σ (1 − λ_g·A⁻¹_ii) of the group's
weights, the noise variance is σ² = SSE / (N − γ), and λ_g = σ²·γ_g / |w_g|².
"""

from typing import Literal

import numpy as np
from pydantic import ConfigDict

from approxlab.arrays import Array, Indices
from approxlab.models.curvature import cholesky, inverse_diagonal
from approxlab.models.network import Network
from approxlab.models.objective import Objective
from approxlab.trainers.lm import Damped, LmTrainer
from approxlab.trainers.marquardt import Marquardt
from approxlab.trainers.method import State

# Estimating from a network that has learnt nothing yet would conclude that there is no signal.
WARM_UP, INTERVAL = 10, 3  # steps
FIRST_PENALTY = 0.01  # of the targets' variance
STRONGEST = 1e3  # of JᵀJ's largest entry: a group that is penalised so is as good as gone
SETTLED = 1e-3  # the penalties have converged once no γ moves further, nor σ² by this share
FREE = 0  # the group with no penalty


class Bayes(Damped):
    """Levenberg-Marquardt that finds its own weight decay, and so resists overfitting."""

    model_config = ConfigDict(title="Bayesian regularisation")

    kind: Literal["bayes"] = "bayes"

    def trainer(self, objective: Objective, state: State, seed: int) -> "BayesTrainer":
        return BayesTrainer(self, objective, state, seed)


def groups(network: Network) -> Indices:
    """Which weights share a penalty: each input's, each later layer's, and each layer's biases.

    The output's biases, and Gaussians' centres and widths, have no reason to be near zero.
    """
    numbers, count = [], FREE + 1
    for layer in network.layers:
        columns = np.zeros(layer.columns, np.intp)
        if layer is network.layers[0]:
            columns[: layer.inputs] = network.basis.roles if network.basis else range(layer.inputs)
        columns[-1] = columns.max() + 1
        columns = columns + count if layer.kind == "dense" else np.full_like(columns, FREE)
        count = max(count, columns.max() + 1)
        if layer is network.layers[-1]:
            columns[-1] = FREE
        numbers.append(np.tile(columns, layer.units))
    return np.concatenate(numbers)


class BayesTrainer(LmTrainer[Bayes]):
    def prepare(self) -> None:
        super().prepare()
        network = self.objective.network
        self._groups = groups(network)
        if "penalties" not in self.state:
            variance = self.objective.table[-network.outputs :].var(axis=1).mean()
            penalties = np.full(self._groups.max() + 1, FIRST_PENALTY * variance)
            penalties[FREE] = 0
            self.state.update(penalties=penalties, determined=0 * penalties, steps=0)
        self._settled = False

    def epoch(self, done: int) -> bool:
        self._settled = False
        return super().epoch(done) or not self._settled

    def penalty_on(self, rows: int) -> Array:
        """A prior does not depend on how many rows it is set against."""
        return np.asarray(self.state["penalties"][self._groups])

    def step(self, stage: Marquardt) -> float:
        fall = super().step(stage)
        self.state["steps"] = steps = self.state["steps"] + 1
        if fall < 1e-6 or (steps >= WARM_UP and (steps - WARM_UP) % INTERVAL == 0):
            self._settled = self._weigh_evidence(stage) < SETTLED
        return 0.0 if self._settled and fall < 1e-6 else fall

    def _weigh_evidence(self, stage: Marquardt) -> float:
        """Set the penalties, and return the largest change in a group's γ or, as a share, in σ²."""
        state, curvature = self.state, stage.origin.curvature
        # Below this, JᵀJ is only rounding; such directions count as undetermined.
        ridge = self.penalty_on(0) + 4 * np.finfo(curvature.precision).eps * curvature.scale
        factor = cholesky(curvature.matrix().astype(float, "F"), ridge)
        if factor is None:
            state["relative"] = 0.0  # ask for the next JᵀJ in double precision
            return 0.0 if curvature.precision is np.float64 else np.inf
        shares = (1 - ridge * inverse_diagonal(factor)).clip(0, 1)
        determined = np.bincount(self._groups, shares)
        sizes = np.bincount(self._groups, self.weights**2)
        errors = stage.objective.errors()
        spare = max(errors.size - determined.sum(), 1.0)
        noise = float(np.vdot(errors, errors) / spare)
        penalties = noise * np.maximum(determined, 1e-9) / np.maximum(sizes, 1e-300)
        penalties[FREE] = 0
        change = float(np.abs(determined - state["determined"]).max())
        change = max(change, abs(noise - state.get("noise", 0.0)) / max(noise, 1e-300))
        state["noise"] = noise
        state["penalties"] = np.minimum(penalties, STRONGEST * curvature.scale)
        state["determined"] = determined
        return change

    def readings(self, sse: Array) -> dict[str, float]:
        readings = super().readings(sse)
        if effective := float(self.state["determined"].sum()):
            spare = max(self.objective.rows * len(sse) - effective, 1.0)
            readings |= {"effective_weights": effective, "noise": float(sse.sum() / spare) ** 0.5}
        return readings
