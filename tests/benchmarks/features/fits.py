"""Tables and fitted models: by their rows, their columns and their weights."""

from collections.abc import Iterator

import approxlab
from tests.benchmarks.features import inputs
from tests.benchmarks.features.pages import page
from tests.benchmarks.features.timing import LEVEL, LINEAR, SQUARE, Feature, Wire, command
from tests.server import Server

Features = Iterator[Feature]
EXPORTS = ("json", "python", "c", "javascript", "matlab", "xlsx", "latex")


def _saved(server: Server, name: str, content: bytes):
    (path := server.data_dir.with_name(name)).write_bytes(content)
    return path


def _table(server: Server, content: bytes, page_needs: int) -> Features:
    wire, id = Wire(server), inputs.upload(server, content)
    path, spec = f"/datasets/{id}", {"model": {"hidden": [8]}, "trainer": {"kind": "adam"}}
    yield Feature("Upload", LINEAR, wire("POST", "/datasets", content))
    yield Feature("50 rows", page_needs, wire("GET", f"{path}/rows?offset=200"))
    yield Feature("First lines", page_needs, wire("GET", f"{path}/lines"))
    yield Feature("Suggestions", LINEAR, wire("GET", f"{path}/suggestions"))
    correct = wire("PATCH", path, {"missing": ["-999"]})
    yield Feature("Correct", LINEAR, correct)
    create = wire("POST", "/sessions", spec | {"data": {"dataset": id}, "paused": True})
    yield Feature("Create a session", LINEAR, create, correct)
    yield page(server, "open it", page_needs, f"?page=fit#dataset={id}", "table td")


def _questions(server: Server, model: str, profile_needs: int = LINEAR) -> Features:
    wire, row = Wire(server), inputs.typical(server, model)
    yield Feature("Report", LINEAR, wire("GET", f"{model}/report"))
    yield Feature("Predict a row", LINEAR, wire("POST", f"{model}/predict", {"inputs": [row]}))
    yield Feature("Profile", profile_needs, wire("POST", f"{model}/profile"))
    axes = [each["name"] for each in server.call("GET", model)["inputs"][1:3]]
    yield Feature("Surface", LINEAR, wire("POST", f"{model}/surface", {"axes": axes}))
    yield Feature("Optimise", LINEAR, wire("POST", f"{model}/optimise"))
    for format in EXPORTS:
        yield Feature(f"Export {format}", LINEAR, wire("GET", f"{model}/export?format={format}"))
    file = _saved(server, "model.json", wire.send("GET", f"{model}/export"))
    yield Feature("Upload the model", LINEAR, wire("POST", "/models", file.read_bytes()))
    yield Feature("Command: export", LINEAR, command("export", file, "--format", "c"))
    yield Feature("Python: load", LINEAR, lambda: approxlab.load(file))
    loaded = approxlab.load(file)
    yield Feature("Python: predict a row", LINEAR, lambda: loaded.predict([row]))
    address = f"?page=fit#model={model.rpartition('/')[2]}"
    yield page(server, "the report", profile_needs, address, ".figure strong")


def table_rows(server: Server, rows: int) -> Features:
    yield from _table(server, inputs.survey(rows), LEVEL)


def table_columns(server: Server, columns: int) -> Features:
    yield from _table(server, content := inputs.survey(1000, columns), LINEAR)
    session, model = inputs.frozen(server, inputs.upload(server, content), [8])
    yield Feature("Freeze", LINEAR, Wire(server)("POST", f"{session}/model"))
    yield from _questions(server, model, SQUARE)  # a curve for each input, through every input


def model_weights(server: Server, units: int) -> Features:
    session, model = inputs.frozen(server, inputs.upload(server, inputs.survey(500)), [units])
    yield Feature("Freeze", LINEAR, Wire(server)("POST", f"{session}/model"))
    yield from _questions(server, model)


def predicted_rows(server: Server, rows: int) -> Features:
    wire, model, content = Wire(server), inputs.committee(server), inputs.survey(rows)
    cells = [line.split(",")[2:-1] for line in content.decode().splitlines()[1:]]
    given = [[site, *(float(cell) if cell else None for cell in rest)] for site, *rest in cells]
    yield Feature("Predict", LINEAR, wire("POST", f"{model}/predict", {"inputs": given}))
    whole = f"{model}/predictions?dataset={inputs.upload(server, content)}"
    yield Feature("Predict a dataset", LINEAR, wire("GET", whole))
    file = _saved(server, "model.json", wire.send("GET", f"{model}/export"))
    table = _saved(server, "survey.csv", content)
    yield Feature("Command: predict", LINEAR, command("predict", file, table))
    loaded = approxlab.load(file)
    yield Feature("Python: predict", LINEAR, lambda: loaded.predict(given))
    yield Feature("Python: interval", LINEAR, lambda: loaded.interval(given))


def fitted_rows(server: Server, rows: int) -> Features:
    table = _saved(server, "survey.csv", inputs.survey(rows))
    yield Feature("Command: fit", LINEAR, command("fit", table, "-o", table.with_suffix(".json")))
    x, y = inputs.numbers(rows, 6)
    yield Feature("Python: fit", LINEAR, lambda: approxlab.fit(x, y))
