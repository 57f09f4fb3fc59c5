"""The model file: all that is needed to predict, as versioned JSON."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
import orjson
from pydantic import Field, model_validator

from approxlab.arrays import Array, Flags
from approxlab.data.encoding import Encoder, Feature, Input
from approxlab.results.band import Band
from approxlab.results.derived import Deriving
from approxlab.results.members import Member
from approxlab.results.support import Region, Support
from approxlab.schema import STORABLE, Json, Refused, Strict, parse

VERSION = 1


class Target(Strict):
    name: str
    unit: str | None = None
    low: float
    high: float
    rmse: float | None = None  # on rows that took no part in fitting or choosing, if any
    band: Band | None = None


@dataclass(frozen=True)
class Prediction:
    """(targets, rows) arrays. A model that was never judged on unseen rows has no intervals."""

    outputs: Array
    lower: Array | None
    upper: Array | None
    extrapolated: Flags


class Model(Deriving):
    """Each target is the sum of what the members' outputs add to it."""

    format: Literal["approxlab-model"] = "approxlab-model"
    version: Literal[1] = 1
    name: str = Field("model", max_length=200)
    inputs: list[Input] = Field(min_length=1)
    targets: list[Target] = Field(min_length=1)
    encodings: list[list[Feature]]
    members: list[Member] = Field(min_length=1)
    support: Support | None = None
    report: Annotated[Json, STORABLE] | None = None

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        encodings = self.encodings
        if self.support:
            encodings = [*encodings, self.support.features]
            if any(len(row) != len(self.inputs) for row in self.support.anchors):
                raise ValueError("each anchor needs a value for each input")
            if self._out_of_range(self.support.raw).any():
                raise ValueError("an anchor lies outside the inputs' ranges")
        for feature in (feature for features in encodings for feature in features):
            if feature.input >= len(self.inputs):
                raise ValueError(f"a feature reads input {feature.input}, which does not exist")
            if feature.kind == "level" and feature.level >= len(self.inputs[feature.input].levels):
                raise ValueError(f"a feature flags level {feature.level}, which does not exist")
        for member in self.members:
            if [len(each) for each in self.encodings[member.encoding :][:1]] != [member.inputs]:
                raise ValueError(f"there is no encoding {member.encoding} that suits its member")
        served = {output.target for member in self.members for output in member.outputs}
        if served != set(range(len(self.targets))):
            raise ValueError("the members' outputs must serve each target, and no other")
        return self

    @classmethod
    def parse(cls, file: bytes) -> Self:
        try:
            content = orjson.loads(file.removeprefix(b"\xef\xbb\xbf"))
        except orjson.JSONDecodeError as error:
            raise Refused(f"This is not a model file: it is not valid JSON ({error}).") from None
        if not isinstance(content, dict) or content.get("format") != "approxlab-model":
            raise Refused('This is not a model file: it lacks "format": "approxlab-model".')
        if isinstance(version := content.get("version"), int) and version > VERSION:
            raise Refused(
                f"The model file has version {version}, but this ApproxLab reads up to {VERSION}. "
                "Upgrade ApproxLab."
            )
        return parse(cls, content, "model file")

    def dump(self) -> bytes:
        return orjson.dumps(self.model_dump())

    @property
    def size(self) -> int:
        return sum(member.network.size for member in self.members)

    @cached_property
    def region(self) -> Region | None:
        return Region(self.inputs, self.support) if self.support else None

    @cached_property
    def _encoders(self) -> list[Encoder]:
        return [Encoder(self.inputs, features) for features in self.encodings]

    @cached_property
    def _bounds(self) -> tuple[Array, Array]:
        low, high = np.array([(each.low, each.high) for each in self.inputs]).T[..., None]
        slack = 1e-9 * (high - low)
        return low - slack, high + slack

    def _out_of_range(self, raw: Array) -> Flags:
        low, high = self._bounds
        return np.asarray(((raw < low) | (raw > high)).any(axis=0))

    def opinions(self, raw: Array) -> Iterator[tuple[int, float, Array]]:
        """Each member's prediction for these raw values, with its target and its share."""
        encoded = [encode(raw) for encode in self._encoders]
        for member in self.members:
            outputs = member.predict(encoded[member.encoding])
            for output, values in zip(member.outputs, outputs, strict=True):
                yield output.target, output.share, output.restore(values)

    def predict(self, raw: Array) -> Array:
        """Raw values, (inputs, rows), to (targets, rows) in the data's own units."""
        total = np.zeros((len(self.targets), raw.shape[1]))
        with np.errstate(all="ignore"):
            for target, share, values in self.opinions(raw):
                total[target] += share * values
        return total

    def consensus(self, raw: Array) -> tuple[Array, Array]:
        """What `predict` gives, and how far the members disagree about it."""
        outputs, disagreement = np.empty((2, len(self.targets), raw.shape[1]))
        opinions: list[list[tuple[float, Array]]] = [[] for _ in outputs]
        with np.errstate(all="ignore"):
            for target, share, opinion in self.opinions(raw):
                opinions[target].append((share, opinion))
            for index, own in enumerate(opinions):
                shares, values = zip(*own, strict=True)
                outputs[index], disagreement[index] = pooled(np.array(shares), np.array(values))
        return outputs, disagreement

    def foresee(self, raw: Array, level: float | None) -> Prediction:
        """Predictions, with extrapolation flags and intervals that cover this share of rows."""
        if level is not None and not 0 < level < 1:
            raise Refused(f"interval: {level} is not between 0 and 1")
        bands = [target.band for target in self.targets if target.band]
        (outputs, disagreement), lower, upper = self.consensus(raw), None, None
        with np.errstate(all="ignore"):
            if level is not None and len(bands) == len(self.targets):
                each = zip(bands, outputs, disagreement, strict=True)
                half = np.array([band.half_width(y, d, level) for band, y, d in each])
                lower, upper = outputs - half, outputs + half
            beyond = self._out_of_range(raw)
            if self.region:
                beyond |= self.region.excludes(raw)
        return Prediction(outputs, lower, upper, beyond)


def pooled(shares: Array, opinions: Array) -> tuple[Array, Array]:
    """The weighted sum of (members, rows) predictions, and their standard deviation about it."""
    total = (shares[:, None] * opinions).sum(axis=0)  # in order, to equal `predict` bit for bit
    return total, np.sqrt(np.abs(shares) @ np.square(opinions - total))
