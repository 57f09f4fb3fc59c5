"""What outlives a killed server. The tests share one kill, with all their work in place."""

import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
from numpy.testing import assert_allclose

from tests.api import test_fitting as fitting
from tests.api import test_sweeps as sweeps
from tests.api.test_datasets import detail, files, upload
from tests.api.test_teaching import LINE, edit, flat, weights
from tests.lessons.files import SAMPLE
from tests.server import Server, eventually
from tests.tables import beams

LIMITS = {"APPROXLAB_MAX_BODY_BYTES": "2000", "APPROXLAB_MAX_UPLOAD_BYTES": "4000"}
LARGEST = b"x,y\n" + b"1,2\n" * 999


def begin_fit(server):
    dataset = fitting.upload(server, beams())
    path = fitting.start(server, {"dataset": dataset, "split": {"test": 0.3}})
    server.call("DELETE", f"/datasets/{dataset}")
    return path


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("restart") / "data", env=LIMITS) as server:
        yield server
    assert server.log.read_text() == ""


@pytest.fixture(scope="module")
def before(own):
    """What there was at the kill. The server has started again."""
    was = SimpleNamespace(lesson=own.api.post("/lessons", content=SAMPLE).json())
    was.edited = own.create(**LINE, paused=True)
    own.call("PATCH", was.edited, edit(0, 0, 0, 2))
    was.dataset = own.call("PATCH", upload(own, iter([LARGEST]))[0], {"missing": ["2"]})

    was.old, was.kept = sweeps.start(own, temporary=True), sweeps.start(own, temporary=True)
    assert own.call("GET", "/studies") == {"items": [], "total": 0}
    assert own.call("POST", f"{was.kept}/keep")["temporary"] is False
    own.call("DELETE", was.kept, if_temporary=True)
    assert own.call("GET", "/studies")["total"] == 1

    was.fit = begin_fit(own)
    eventually(lambda: own.call("GET", was.fit)["done"] > 5)
    rules = [{"epochs": 5}, {"epochs": None, "seconds": 0.7}]
    was.sweep = sweeps.start(own, vary={"stop": rules, "seed": [0, 1]}, temporary=True)
    was.runs = eventually(lambda: own.call("GET", f"{was.sweep}/runs")["runs"])
    was.files = files(own)
    own.kill()

    (own.data_dir / "datasets" / "unfinished.upload").write_text("1,2")
    with closing(sqlite3.connect(own.data_dir / "approxlab.sqlite")) as db, db:
        query = "SELECT count(*) FROM study_parts WHERE instr(?, study)"
        was.stored = {
            each: db.execute(query, (each,)).fetchone()[0] for each in (was.sweep, was.fit)
        }
        query = "UPDATE studies SET created = '2020-01-01' WHERE instr(?, id)"
        db.execute(query, (was.old + was.kept,))
    own.start()
    return was


def test_an_edit_is_kept(own, before):
    assert weights(own, before.edited) == [[[2, 0]]]
    own.call("POST", f"{before.edited}/step")
    # The errors are 1, 1, 0 and 2, so Σεx = 7 and Σε = 4.
    assert_allclose(flat(weights(own, before.edited)), [2 + 0.02 * 7, 0.02 * 4])


def test_a_lesson_is_kept_until_it_is_deleted(own, before):
    path = f"/lessons/{before.lesson['id']}"
    assert own.call("GET", path) == before.lesson
    assert own.api.get(f"{path}/source").text == SAMPLE
    own.call("DELETE", path)
    assert [own.api.get(path).status_code, own.api.delete(path).status_code] == [404, 404]


def test_a_dataset_is_kept_and_an_unfinished_upload_is_not(own, before):
    path = f"/datasets/{before.dataset['id']}"
    assert (own.call("GET", path), files(own)) == (before.dataset, before.files)
    assert own.call("GET", path + "/rows", limit=1)["rows"] == [[1, None]]
    assert own.call("PATCH", path, {"missing": None})["columns"][1]["mean"] == 2


def test_uploads_have_their_own_limit(own, before):
    for content in (LARGEST + b"\n", iter([LARGEST, b"\n"])):
        response = own.api.post("/datasets", content=content)
        assert "4,000 bytes (APPROXLAB_MAX_UPLOAD_BYTES)" in detail(response, 413)
    response = own.api.patch(f"/datasets/{before.dataset['id']}", json={"sheet": "s" * 2000})
    assert "APPROXLAB_MAX_BODY_BYTES" in detail(response, 413)


def test_a_sweep_resumes_the_rest(own, before):
    assert before.stored[before.sweep] < 4
    runs = sweeps.finished(own, before.sweep)
    assert [run["stop_reason"] for run in runs] == ["epochs", "epochs", "time", "time"]
    assert all(run in runs for run in before.runs)  # with the same seconds, so not trained again
    assert own.call("GET", before.sweep)["done"] == 4


def test_only_old_temporary_sweeps_expire(own, before):
    assert own.api.get(before.old).status_code == 404
    assert len(sweeps.finished(own, before.kept)) == 6


def test_an_autofit_ends_with_the_model_of_one_that_was_left_alone(own, before):
    assert before.stored[before.fit] == 0
    resumed, whole = (own.call("GET", path, wait=100) for path in (before.fit, begin_fit(own)))
    assert own.call("GET", f"/models/{resumed['model']}/export") == own.call(
        "GET", f"/models/{whole['model']}/export"
    )
