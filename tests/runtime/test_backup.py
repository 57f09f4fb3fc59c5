import subprocess

from tests.server import COMMAND, Server
from tests.tables import as_csv, beams


def back_up(source, target):
    command = [COMMAND, "backup", target, "--data-dir", source]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def test_a_copy_of_a_running_server_serves_the_same_work(tmp_path):
    file, copy = as_csv(beams(30)), tmp_path / "copies" / "monday"
    with Server(tmp_path / "data") as server:
        dataset = server.api.post("/datasets", content=file).json()["id"]
        done, _ = server.train(data={"dataset": dataset}, stop={"epochs": 3})
        running = server.create(stop={"epochs": None})
        changed = server.call("PATCH", running, {"trainer": {"gain_hidden": 0.07}})
        points = server.call("GET", f"{done}/points")
        assert back_up(server.data_dir, copy).returncode == 0
        assert "exists already" in back_up(server.data_dir, copy).stderr
        assert "not an ApproxLab data folder" in back_up(tmp_path, tmp_path / "other").stderr
    assert [path.name for path in copy.parent.iterdir()] == ["monday"]
    with Server(copy) as restored:
        assert restored.call("GET", f"{done}/points") == points
        assert restored.api.get(f"/datasets/{dataset}/file").content == file
        assert restored.call("GET", running)["changes"] == changed["changes"]
