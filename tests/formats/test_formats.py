"""What each released version stored still opens, whole."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from approxlab.runtime.format import FORMAT
from tests.formats.sample import HERE, OPTIONS, ROWS, TOKEN
from tests.server import Server


def assert_holds(found, expected, where):
    """Later versions may add fields, and another machine may round otherwise."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_holds(found[name], value, f"{where}.{name}")
    elif isinstance(expected, list):
        for each, value in zip(found, expected, strict=True):
            assert_holds(each, value, where)
    else:
        assert found == (pytest.approx(expected) if isinstance(expected, float) else expected), (
            where
        )


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_kept_data_folder_and_model_file_open(tmp_path, version):
    sample, data = HERE / str(version), tmp_path / "data"
    shutil.copytree(sample / "datasets", data / "datasets")
    with closing(sqlite3.connect(data / "approxlab.sqlite")) as db:
        db.executescript((sample / "store.sql").read_text())
    answers = json.loads((sample / "answers.json").read_text())
    with Server(data, *OPTIONS) as anonymous:
        server = anonymous.bearer(TOKEN)
        for method, path, body, expected in answers["calls"]:
            assert_holds(server.call(method, path, body), expected, path)
        for session in server.call("GET", "/sessions")["items"]:
            path = f"/sessions/{session['id']}"
            server.call("PATCH", path, {"stop": {"epochs": None}})
            assert server.call("POST", path + "/step")["epoch"] == session["epoch"] + 1
        model = server.api.post("/models", content=(sample / "model.json").read_bytes()).json()
        found = server.call("POST", f"/models/{model['id']}/predict", ROWS)
        assert_holds(found, answers["model"], "model.json")
