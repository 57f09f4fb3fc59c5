"""Makes the sample of a new format: python -m tests.formats.sample. Never remake an old one."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from approxlab.runtime.format import FORMAT
from tests.server import Server
from tests.tables import as_csv, beams

HERE = Path(__file__).parent
TOKEN = "sample"
OPTIONS = ("--classroom", "--token", TOKEN)
ROWS = {"inputs": [[3, 3, "brass", None], [9, 2, "steel", 20]]}


def fill(server):
    """One of everything. Returns calls whose answers describe it all."""
    dataset = server.api.post("/datasets?name=beams.csv", content=as_csv(beams(12))).json()["id"]
    source = server.api.get("/lessons/adaline/source").content
    lesson = server.api.post("/lessons", content=source).json()["id"]
    edit = {"weights": [{"layer": 0, "unit": 0, "column": 0, "value": 0.5}]}
    changes = [{"epoch": 2, "patch": {"trainer": {"momentum": 0.5}} | edit}]
    steered, _ = server.train(model={"hidden": [2]}, stop={"epochs": 5}, changes=changes)
    data = {"dataset": dataset, "split": {"test": 0.3}}
    own, _ = server.train(data=data, model={"hidden": [2]}, stop={"epochs": 12})
    given, _ = server.train(data={"x": [[0], [1], [2]], "y": [[1], [3], [4]]}, stop={"epochs": 2})
    frozen = server.call("POST", own + "/model")["id"]
    requests = (
        {"kind": "autofit", "data": {"dataset": dataset}, "seconds": 1e-6},
        {"kind": "sweep", "base": {"stop": {"epochs": 3}}, "vary": {"seed": [0, 1]}},
    )
    fit, sweep = (f"/studies/{server.call('POST', '/studies', each)['id']}" for each in requests)
    server.call("GET", sweep, wait=60)
    model = server.call("GET", fit, wait=60)["model"]
    paths = [f"/datasets/{dataset}", f"/datasets/{dataset}/rows", f"/lessons/{lesson}"]
    paths += [
        each + part for each in (steered, own, given) for part in ("", "/history", "/weights")
    ]
    student = server.call("POST", "/workspaces", {"name": "Student"})
    hers = server.bearer(student["token"])
    shown, run = hers.train(stop={"epochs": 2})
    hers.call("POST", shown + "/share")
    answers = {"map": "The hidden gain"}
    handin = hers.call(
        "POST", "/handins", {"lesson": "gains", "answers": answers, "session": run["id"]}
    )
    paths += ["/classroom", "/workspaces", "/handins", shown + "/share"]
    paths += [f"/sessions/{handin['session']}/history"]
    paths += [fit, sweep + "/runs", f"/models/{model}/report"]
    asked = [own, f"/models/{frozen}", f"/models/{model}"]
    calls = [("GET", path, None) for path in paths] + [
        ("POST", p + "/predict", ROWS) for p in asked
    ]
    return calls, frozen


def main():
    target = HERE / str(FORMAT)
    target.mkdir()
    with TemporaryDirectory() as folder:
        data = Path(folder, "data")
        with Server(data, *OPTIONS) as anonymous:
            server = anonymous.bearer(TOKEN)
            calls, model = fill(server)
            answers = [[*call, server.call(*call)] for call in calls]
            file = server.api.get(f"/models/{model}/export").content
            predicted = server.call("POST", f"/models/{model}/predict", ROWS)
        with closing(sqlite3.connect(data / "approxlab.sqlite")) as db:
            lines = [*db.iterdump(), f"PRAGMA user_version = {FORMAT};"]
        shutil.copytree(data / "datasets", target / "datasets")
    (target / "store.sql").write_text("\n".join(lines) + "\n")
    (target / "model.json").write_bytes(file)
    (target / "answers.json").write_text(json.dumps({"calls": answers, "model": predicted}) + "\n")


if __name__ == "__main__":
    main()
