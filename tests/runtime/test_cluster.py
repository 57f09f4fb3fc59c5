"""Studies on a real Dask scheduler and workers. The tests share them, and run in this order."""

import json
import os
import socket
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from tests.server import COMMAND, Server, eventually
from tests.tables import as_csv, beams

GAINS = {"trainer.gain_hidden": [0.01, 0.1, 3], "seed": [0, 1]}  # the last gain overflows
MANY = {"base": {"stop": {"epochs": 20}}, "vary": {"seed": list(range(24))}, "timed": True}


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"tcp://127.0.0.1:{listener.getsockname()[1]}"


class Dask:
    def __init__(self, folder):
        self.folder, self.address, self.processes = folder, free_address(), {}

    def _start(self, name, program, *arguments, **env):
        options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        with (self.folder / f"{name}.log").open("a") as log:
            self.processes[name] = subprocess.Popen(
                [sys.executable, "-m", f"distributed.cli.dask_{program}", *options, *arguments],
                stderr=log,
                cwd=self.folder,
                env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self.folder / name)} | env,
            )

    def scheduler(self):
        self._start("scheduler", "scheduler", "--port", self.address.rpartition(":")[2])
        eventually(lambda: "Scheduler at" in (self.folder / "scheduler.log").read_text())

    def worker(self, name, threads=1, **env):
        self._start(name, "worker", self.address, "--no-nanny", f"--nthreads={threads}", **env)

    def computing(self, name):
        return list(filter(is_alive, psutil.Process(self.processes[name].pid).children()))

    def tables(self, name):
        return list((self.folder / name).rglob("*.table"))

    def kill(self, *names):
        for process in map(self.processes.pop, names):
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    cluster = Dask(tmp_path_factory.mktemp("dask"))
    try:
        cluster.scheduler()
        yield cluster
    finally:
        cluster.kill(*cluster.processes)


@pytest.fixture(scope="module")
def spread(dask, tmp_path_factory):
    """Its data folder is relative to where it runs, so that the path is of no use to a worker."""
    folder = tmp_path_factory.mktemp("spread") / "data"
    options = "--data-dir", "data", "--scheduler", dask.address
    with Server(folder, *options, env={"APPROXLAB_LOG_LEVEL": "info"}) as running:
        yield running
    assert "Traceback" not in running.log.read_text()


def start(server, kind="sweep", **request):
    return "/studies/" + server.call("POST", "/studies", {"kind": kind} | request)["id"]


def upload(server):
    response = server.api.post("/datasets?name=beams.csv", content=as_csv(beams(40)))
    return {"dataset": response.raise_for_status().json()["id"], "split": {"test": 0.3}}


def finished(server, path):
    study = server.call("GET", path, wait=100)
    assert (study["state"], study["message"]) == ("finished", None), study
    return study


def runs(server, path):
    assert not finished(server, path)["cut_short"]
    return [run | {"train_seconds": 0} for run in server.call("GET", f"{path}/runs")["runs"]]


def waits(server, path, words):
    eventually(lambda: words in (server.call("GET", path)["message"] or ""))


def test_without_workers_studies_are_checked_and_wait_and_can_be_ended(spread):
    bad = spread.api.post("/studies", json={"kind": "sweep", "vary": {"trainer.momentum": [-1]}})
    assert (bad.status_code, "momentum" in bad.json()["detail"]) == (422, True)

    path = start(spread, vary=GAINS)
    with spread.stream(path) as socket:
        assert "Waiting for a Dask worker" in next(
            filter(None, (json.loads(each)["message"] for each in socket))
        )
    assert spread.call("POST", f"{path}/stop")["cut_short"]

    fit = finished(spread, start(spread, "autofit", data=upload(spread), seconds=0.5))
    assert fit["cut_short"]
    assert spread.call("GET", f"/models/{fit['model']}/report")["rows"] == 40


def test_a_worker_of_another_version_gets_nothing_and_a_late_one_everything(dask, spread, server):
    record = dask.folder / "site" / "approxlab-0.0.1.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text("Name: approxlab\nVersion: 0.0.1\n")
    request = {"base": {"model": {"output": "linear"}, "stop": {"epochs": 99}}, "vary": GAINS}
    path = start(spread, **request)
    dask.worker("old", PYTHONPATH=str(record.parent))
    eventually(lambda: "is not used: it has ApproxLab 0.0.1, not" in spread.log.read_text())
    waits(spread, path, "Waiting for a Dask worker")

    dask.worker("first", threads=2, OPENBLAS_NUM_THREADS="2")
    assert runs(spread, path) == runs(server, start(server, **request))
    assert not dask.computing("old")
    assert "RuntimeWarning" not in (dask.folder / "first.log").read_text()
    dask.kill("old")


def test_an_autofit_of_an_upload_is_the_local_one_though_its_worker_is_killed(dask, spread, server):
    data = upload(spread)
    path = start(spread, "autofit", data=data)
    eventually(lambda: dask.tables("first"))
    done = spread.call("GET", path)["done"]
    eventually(lambda: spread.call("GET", path)["done"] > done + 5)
    orphans = dask.computing("first")
    dask.kill("first")
    waits(spread, path, "Waiting for a Dask worker")
    assert len(orphans) == 2

    dask.worker("second", threads=2)
    local = finished(server, start(server, "autofit", data=upload(server)))
    remote = finished(spread, path)
    assert remote["leaderboard"] == local["leaderboard"]
    assert spread.call("GET", f"/models/{remote['model']}/export", format="json") == server.call(
        "GET", f"/models/{local['model']}/export", format="json"
    )
    assert spread.log.read_text().count(f"Sent {data['dataset']}") == 2
    assert not any(map(is_alive, orphans))

    assert dask.tables("second")
    spread.call("DELETE", path)
    spread.call("DELETE", f"/datasets/{data['dataset']}")
    eventually(lambda: not dask.tables("second"))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_the_command_fits_on_the_cluster_and_leaves_nothing_there(dask, tmp_path):
    (tmp_path / "beams.csv").write_bytes(as_csv(beams(12)))
    command = [COMMAND, "fit", "beams.csv", "--input", "load", "--split", "time"]
    before = dask.computing("second")
    with subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | {"APPROXLAB_SCHEDULER": dask.address}
    ) as fit:
        eventually(lambda: dask.tables("second") or fit.poll() is not None)
        assert fit.poll() is None
    assert fit.returncode == 0
    assert json.loads((tmp_path / "model.json").read_text())["report"]["rows"] == 12
    assert (dask.tables("second"), dask.computing("second")) == ([], before)


def test_a_deleted_study_frees_the_cluster_of_a_call_that_would_never_end(dask, spread):
    [stuck, _] = dask.computing("second")
    stuck.suspend()
    try:
        path = start(spread, **MANY)
        eventually(lambda: spread.call("GET", path)["done"] == 23)
        spread.call("DELETE", path)
        eventually(lambda: not is_alive(stuck))
    finally:
        with suppress(psutil.NoSuchProcess):
            stuck.kill()


def test_a_sweep_outlives_its_scheduler(dask, spread, server):
    [stuck] = dask.computing("second")
    stuck.suspend()  # so that the sweep cannot end too soon
    try:
        path = start(spread, **MANY)
        eventually(lambda: spread.call("GET", path)["done"] == 23)
        dask.kill("scheduler", "second")
    finally:
        stuck.kill()
    waits(spread, path, "Waiting for the Dask scheduler")
    dask.scheduler()
    dask.worker("third")
    assert runs(spread, path) == runs(server, start(server, **MANY))


@pytest.mark.parametrize(
    ("prelude", "words"),
    [
        ("", "it does not answer"),
        ("import sys; sys.modules['distributed'] = None; ", "the extra `cluster`"),
    ],
)
def test_a_scheduler_that_cannot_be_used_is_refused_in_a_line(tmp_path, prelude, words):
    program = f"{prelude}from approxlab.cli import app; app()"
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        options = ["--port", "0", "--data-dir", tmp_path, "--scheduler", address]
        result = subprocess.run(
            [sys.executable, "-c", program, "serve", *options], capture_output=True, text=True
        )
    [line] = result.stderr.splitlines()
    assert (result.returncode, result.stdout, words in line) == (1, "", True), line
