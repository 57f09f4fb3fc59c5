"""Training methods, one to a file. A new one needs a line in `TRAINERS`."""

from typing import Annotated

from approxlab.schema import Json, any_of
from approxlab.trainers.adam import Adam
from approxlab.trainers.backprop import Backprop
from approxlab.trainers.bayes import Bayes
from approxlab.trainers.lbfgs import Lbfgs
from approxlab.trainers.least_squares import LeastSquares
from approxlab.trainers.lm import Lm
from approxlab.trainers.method import Method
from approxlab.trainers.perceptron import Perceptron
from approxlab.trainers.rprop import Rprop
from approxlab.trainers.scg import Scg

TRAINERS: dict[str, type[Method]] = {
    "backprop": Backprop,
    "adam": Adam,
    "rprop": Rprop,
    "scg": Scg,
    "lbfgs": Lbfgs,
    "lm": Lm,
    "bayes": Bayes,
    "least_squares": LeastSquares,
    "perceptron": Perceptron,
}
TrainerSettings = Annotated[Json, any_of(TRAINERS.values())]
