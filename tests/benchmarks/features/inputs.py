"""Tables and runs to time features on. `--seed` draws others."""

import numpy as np

from approxlab.arrays import Array
from approxlab.schema import Json
from tests.server import Server

rng = np.random.default_rng(0)
SITES = np.array(["north pit", "quarry 2", "Øster", "delta", "ridge", "old mill"])


def reseed(seed: int) -> None:
    rng.bit_generator.state = np.random.default_rng(seed).bit_generator.state


def numbers(rows: int, inputs: int) -> tuple[Array, Array]:
    """Skewed inputs of unlike sizes, and a noisy target that bends with the first few."""
    x = rng.gamma(4, 1, (rows, inputs))
    y = np.sqrt(x[:, 0]) * np.cos(x[:, 1] / 3) + 0.2 * x[:, 2:6].sum(axis=1)
    return (x * 10.0 ** (np.arange(inputs) % 4)).round(3), rng.normal(y, 0.05).round(4)


def survey(rows: int, inputs: int = 6) -> bytes:
    """As CSV: a label of each row's own, a date, a category, numbers with blanks, and `yield`."""
    x, y = numbers(rows, inputs)
    gauges = x.astype(str)
    gauges[rng.random(rows) < 0.1, -1] = ""
    labels = np.char.add("core-", rng.permutation(rows).astype(str))
    days = (np.datetime64("2011-03-01") + rng.integers(4000, size=rows)).astype(str)
    cells = np.column_stack([labels, days, rng.choice(SITES, rows), gauges, y.astype(str)])
    names = ["core", "drilled", "site", *(f"gauge {k} (kPa)" for k in range(inputs)), "yield"]
    return "\n".join(map(",".join, [names, *cells.tolist()])).encode()


def inline(rows: int) -> Json:
    x, y = numbers(rows, 8)
    return {"x": x.tolist(), "y": y[:, None].tolist()}


def drawn(samples: int) -> Json:
    """Three outputs with validation and test rows, so nine errors an epoch."""
    return {
        "formula": ["sin(3*x1)*x2", "exp(-x1*x2)", "x1^2 - x2"],
        "domain": [[-1, 1], [0, 2]],
        "samples": samples,
        "noise": 0.05,
        "seed": int(rng.integers(2**31)),
        "split": {"validation": 0.2, "test": 0.2},
    }


def small_run(epochs: int) -> Json:
    network = {"model": {"hidden": [4]}, "trainer": {"kind": "backprop", "mode": "batch"}}
    return {"data": drawn(30), "stop": {"epochs": epochs, "patience": None}, **network}


def upload(server: Server, content: bytes) -> str:
    response = server.api.post("/datasets", params={"name": "survey.csv"}, content=content)
    return response.raise_for_status().json()["id"]


def frozen(server: Server, dataset: str, hidden: list[int]) -> tuple[str, str]:
    """The paths of a briefly trained session, and of its model."""
    spec = {"model": {"hidden": hidden}, "trainer": {"kind": "adam"}, "stop": {"epochs": 3}}
    session, _ = server.train(data={"dataset": dataset, "split": {"test": 0.2}}, **spec)
    return session, "/models/" + server.call("POST", f"{session}/model")["id"]


def committee(server: Server) -> str:
    """The path of an auto-fit's model."""
    data = {"dataset": upload(server, survey(250))}
    study = server.call("POST", "/studies", {"data": data})
    return "/models/" + server.finish(f"/studies/{study['id']}")["model"]


def typical(server: Server, model: str) -> list[float | str]:
    return server.call("POST", f"{model}/profile", {"points": 2})["at"]
