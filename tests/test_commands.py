"""The command line and the Python functions, run as their users run them."""

import csv
import json
import subprocess
import sys

import numpy as np
import pyarrow
import pytest
from typer.testing import CliRunner

import approxlab
from approxlab.cli import app
from tests.server import COMMAND
from tests.tables import as_csv, autofit, beams


def run(folder, *arguments, code=0):
    done = subprocess.run([COMMAND, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return done


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    (folder / "model.csv").write_bytes(as_csv(beams()))
    printed = run(folder, "fit", "model.csv", "--target", "sag", "-o", "model.json").stdout
    assert printed.startswith("Predicts sag to about ±")
    return folder


def test_fit_gives_the_model_that_every_other_interface_does(folder):
    assert (
        approxlab.load(folder / "model.json").export("json")
        == autofit(beams(), ["sag"])[1].parts[0]
    )


def test_predict_adds_columns_to_a_table(folder):
    rows = list(
        csv.DictReader(run(folder, "predict", "model.json", "model.csv").stdout.splitlines())
    )
    predicted = [float(row["sag predicted"]) for row in rows]
    np.testing.assert_allclose(predicted, beams()["sag"], atol=0.2)
    np.testing.assert_allclose(predicted, approxlab.load(folder / "model.json").predict(beams()))


def test_export_writes_code_that_runs(folder):
    run(folder, "export", "model.json", "-o", "beam.py")
    exec((folder / "beam.py").read_text(), scope := {})
    assert scope["predict"]([[3, 3, "steel", None]]) == [[pytest.approx(2.7, abs=0.1)]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("fit absent.csv", "absent.csv"),
        ("fit model.csv --target sagg", "no column 'sagg'"),
        ("fit model.csv --split sideways", "data.split.by"),
        ("fit model.csv --read heder_row=2", "heder_row: no such field"),
        ("fit model.csv -o nowhere/model.json", "no folder"),
        ("predict model.csv model.csv", "not a model file"),
        ("predict model.json model.csv -o model.csv", "is being read"),
        ("export model.json --format cobol", "'cobol' is not one of"),
        ("export model.json -o model.txt", "Add --format"),
    ],
)
def test_a_mistake_gets_one_line_and_spoils_no_file(folder, monkeypatch, arguments, cause):
    monkeypatch.chdir(folder)
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    result = CliRunner().invoke(app, arguments.split(), catch_exceptions=False)
    last = result.stderr.splitlines()[-1]
    assert result.exit_code == 1
    assert last.startswith("approxlab: ")
    assert cause in last
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before


def test_the_installed_command_reports_a_mistake_likewise(folder):
    assert run(folder, "fit", "absent.csv", code=1).stderr.startswith("approxlab: absent.csv")


SCRIPT = """
import json, sys
import numpy as np
import approxlab

X = np.random.default_rng(0).uniform(-1, 1, (40, 2))
approxlab.fit(X, X[:, 0] * X[:, 1], seed=0, split={"test": 0.2}).save("product.json")
model = approxlab.load("product.json")
lower, upper = model.interval([[0.5, 0.5]])
flags = model.extrapolated([[0, 0], [3, 0]])
found = [model.predict([[0.5, 0.5], [0.2, -0.5]]), lower, upper, flags]
print(json.dumps([each.tolist() for each in found] + ["fastapi" in sys.modules]))
"""


def test_a_script_needs_no_main_guard_and_no_server(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, "-W", "error", "script.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    predicted, lower, upper, extrapolated, served = json.loads(done.stdout)
    assert predicted == pytest.approx([0.25, -0.1], abs=1e-3)
    assert lower[0] <= predicted[0] <= upper[0]
    assert (extrapolated, served) == ([False, True], False)


def test_columns_are_matched_by_name_or_else_by_position(folder):
    model = approxlab.load(folder / "model.json")
    by_name = model.predict(
        {"heat": [20], "alloy": ["brass"], "span": [3], "load": [2], "more": [0]}
    )
    assert by_name == model.predict([[2, 3, "brass", 20]]) == model.predict([2, 3, "brass", 20])
    shuffled = {"span": [3], "heat": [20], "load": [2], "alloy": ["brass"]}
    assert by_name == model.predict(pyarrow.table(shuffled))
    assert by_name == model.predict(np.rec.fromarrays(shuffled.values(), names=list(shuffled)))
    with pytest.raises(approxlab.Refused, match="no column 'load'"):
        model.predict({"span": [3], "heat": [20], "lode": [2], "alloy": ["brass"]})
    with pytest.raises(approxlab.Refused, match="Row 1, alloy: 'tin'"):
        model.predict([[2, 3, "brass", 20], [2, 3, "tin", 20]])


@pytest.mark.parametrize(
    ("module", "slow"),
    [
        ("cli", ["numpy", "pydantic", "rich"]),
        ("api.server", ["scipy.linalg", "scipy.special", "pyarrow", "distributed"]),
    ],
)
def test_starting_waits_for_no_library_that_it_does_not_need(module, slow):
    code = f"import sys, approxlab.{module}; print([m for m in {slow} if m in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
