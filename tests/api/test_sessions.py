"""Creating and steering sessions."""

import pytest

from tests.server import eventually

ENDLESS = {"epochs": None}


def test_a_patch_applies_from_the_next_epoch_and_keeps_the_past(server):
    plain, _ = server.train(stop={"epochs": 20})
    path, _ = server.train(stop={"epochs": 10})
    patch = {"trainer": {"gain_hidden": 0.01}, "stop": {"epochs": 20}}
    session = server.call("PATCH", path, patch)
    assert (session["state"], session["stop_reason"], session["revision"]) == ("paused", None, 1)
    assert session["changes"] == [{"epoch": 10, "patch": patch}]
    assert session["spec"]["trainer"]["gain_hidden"] == 0.1
    assert session["current"]["trainer"] == session["spec"]["trainer"] | {"gain_hidden": 0.01}
    server.call("POST", f"{path}/resume")
    server.finish(path)
    before, after = (server.call("GET", f"{each}/history")["sse"] for each in (plain, path))
    assert after[:11] == before[:11]
    assert after[11] != before[11]
    assert len(after) == 21


def test_another_kind_brings_its_own_defaults(server):
    path = server.create(paused=True, trainer={"gain_hidden": 0.5})
    assert (
        "gain_hidden"
        not in server.call("PATCH", path, {"trainer": {"kind": "lm"}})["current"]["trainer"]
    )
    back = server.call("PATCH", path, {"trainer": {"kind": "backprop"}})
    assert back["current"]["trainer"]["gain_hidden"] == 0.1


def test_a_null_pace_is_full_speed_and_an_absent_one_is_unchanged(server):
    path = server.create(paused=True, pace=5)
    assert server.call("PATCH", path, {"stop": {"sse": 1}})["current"]["pace"] == 5
    assert server.call("PATCH", path, {"pace": None})["current"]["pace"] is None


def test_pause_holds_and_step_takes_exactly_one_epoch(server):
    path = server.create(stop=ENDLESS)
    server.reach(path, 100)
    epoch = server.call("POST", f"{path}/pause")["epoch"]
    server.train()  # long enough for any stray report to arrive
    assert server.call("GET", path)["epoch"] == epoch
    steps = [server.call("POST", f"{path}/step") for _ in range(3)]
    assert [(s["state"], s["epoch"] - epoch) for s in steps] == [("paused", n) for n in (1, 2, 3)]


def test_pace_holds_a_session_back(server):
    path = server.create(pace=0.001)
    server.reach(path, 1)
    server.train()
    session = server.call("POST", f"{path}/pause")
    assert session["epoch"] == 1
    server.call("PATCH", path, {"pace": None})
    server.call("POST", f"{path}/resume")
    assert server.finish(path)["epoch"] == 1000


def test_restart_returns_to_the_same_weights_with_the_current_settings(server):
    path, _ = server.train(stop={"epochs": 50})
    server.call("PATCH", path, {"trainer": {"gain_hidden": 0.03}})
    assert server.call("POST", f"{path}/restart")["run"] == 1
    session = server.finish(path)
    fresh, _ = server.train(stop={"epochs": 50}, trainer={"gain_hidden": 0.03})
    assert server.call("GET", f"{path}/history") == server.call("GET", f"{fresh}/history")
    assert (session["changes"], session["spec"]["trainer"]["gain_hidden"]) == ([], 0.03)


def test_a_fork_shares_the_past_and_outlives_its_parent(server):
    changes = [{"epoch": 30, "patch": {"trainer": {"momentum": 0.5}}}]
    parent, _ = server.train(changes=changes, stop={"epochs": 3000})
    past = server.call("GET", f"{parent}/history")["sse"]
    early = server.call("GET", f"{parent}/weights", epoch=77)
    same = server.call("POST", f"{parent}/fork", {"epoch": 1234})
    other = server.call("POST", f"{parent}/fork", {"epoch": 1234, "trainer": {"gain_hidden": 0.01}})
    server.call("DELETE", parent)
    assert server.api.get(parent).status_code == 404
    same, other = (
        f"/sessions/{server.finish('/sessions/' + s['id'])['id']}" for s in (same, other)
    )
    assert server.call("GET", f"{same}/history")["sse"] == past
    branch = server.call("GET", f"{other}/history")["sse"]
    assert branch[:1235] == past[:1235]
    assert branch[1235] != past[1235]
    assert server.call("GET", f"{other}/weights", epoch=77) == early


@pytest.mark.parametrize(
    ("stop", "reason"),
    [({"epochs": 0}, "epochs"), ({"sse": 9}, "goal"), ({"epochs": None, "seconds": 0.05}, "time")],
)
def test_each_stop_rule_ends_the_run(server, stop, reason):
    path, session = server.train(stop=stop)
    assert (session["state"], session["stop_reason"]) == ("finished", reason)
    refusal = server.api.post(f"{path}/resume")
    assert refusal.status_code == 409
    assert session["message"] in refusal.json()["detail"]


def test_the_goal_stops_at_the_first_epoch_that_meets_it(server):
    path, _ = server.train(stop={"sse": 9})
    *before, last = map(sum, server.call("GET", f"{path}/history")["sse"])
    assert min(before) > 9 >= last


def test_early_stopping_predicts_from_the_best_epoch_without_rewinding(server):
    data = {
        "problem": "sine",
        "samples": 50,
        "noise": 0.3,
        "split": {"validation": 0.3, "test": 0.1},
    }
    path, session = server.train(data=data, model={"hidden": [20]}, stop={"patience": 6})
    history = server.call("GET", f"{path}/history")
    best = history["validation_sse"].index(min(history["validation_sse"]))
    assert (session["stop_reason"], session["best_epoch"], session["epoch"]) == (
        "validation",
        best,
        best + 6,
    )
    assert len(history["test_sse"]) == best + 7
    points = server.call("GET", f"{path}/points", epoch=best)
    assert (
        server.call("POST", f"{path}/predict", {"inputs": points["inputs"]})["outputs"]
        == points["outputs"]
    )


@pytest.mark.parametrize(
    ("model", "gains", "trouble"),
    [
        ({}, {"gain_output": 1}, "saturated"),
        ({}, {"gain_hidden": 1000}, "saturated"),
        ({"output": "linear"}, {"gain_output": 1}, "diverged"),
    ],
)
def test_the_advice_after_too_large_a_gain_leads_back_to_health(server, model, gains, trouble):
    path, healthy = server.train(model=model, stop={"epochs": 300})
    server.call("PATCH", path, {"trainer": gains, "stop": {"epochs": 1500}})
    server.call("POST", f"{path}/resume")
    session = server.finish(path)
    assert trouble in (session["diagnosis"], session["stop_reason"])
    assert trouble in session["message"].lower()
    assert 100 < session["advice"]["fork"]["epoch"] <= 310
    fork = server.call("POST", f"{path}/fork", session["advice"]["fork"])
    cured = server.finish(f"/sessions/{fork['id']}")
    assert (cured["diagnosis"], cured["stop_reason"]) == (None, "epochs")
    assert sum(cured["sse"]) < sum(healthy["sse"])


def test_a_diverged_session_goes_on_once_a_setting_changes(server):
    path, session = server.train(model={"kind": "adaline"}, trainer={"gain_output": 5})
    assert session["stop_reason"] == "diverged"
    assert server.api.post(f"{path}/resume").status_code == 409
    server.call("PATCH", path, {"trainer": {"gain_output": 0.002}, "stop": {"epochs": 5000}})
    server.call("POST", f"{path}/resume")
    assert sum(server.finish(path)["sse"]) < 13


def test_sessions_are_listed_newest_first_in_pages(server):
    made = [server.create(paused=True) for _ in range(3)]
    page = server.call("GET", "/sessions", offset=1, limit=2)
    assert [f"/sessions/{item['id']}" for item in page["items"]] == made[1::-1]
    server.call("DELETE", made[0])
    assert server.call("GET", "/sessions")["total"] == page["total"] - 1


def test_a_long_epoch_can_be_paused_and_holds_nobody_up(server):
    # Each epoch of this takes many seconds.
    data = {"problem": "friedman1", "samples": 1_000_000}
    slow = server.create(
        data=data, model={"hidden": [3]}, trainer={"kind": "adam", "batch_size": 1}
    )
    eventually(lambda: server.call("GET", slow)["state"] == "running")
    assert server.call("GET", slow)["epoch_seconds"] > 1
    assert server.train()[1]["epoch"] == 1000
    paused = server.call("POST", f"{slow}/pause")
    assert (paused["state"], paused["epoch"]) == ("paused", 0)
    server.call("DELETE", slow)


def test_a_fork_of_a_run_of_several_megabytes_has_its_whole_past(server):
    wide = {"formula": [f"x1^{k % 5}" for k in range(40)], "domain": [[0, 1]], "samples": 8}
    trainer = {"kind": "backprop", "gain_hidden": 1e-4, "gain_output": 1e-4}
    path, _ = server.train(data=wide | {"split": None}, trainer=trainer, stop={"epochs": 8000})
    fork = "/sessions/" + server.call("POST", f"{path}/fork", {"epoch": 7001, "paused": True})["id"]
    assert server.call("GET", "/sessions", limit=1)["items"][0]["stored_bytes"] > 2_000_000
    whole, copied = (server.api.get(f"{each}/history?format=csv").text for each in (path, fork))
    assert copied.splitlines() == whole.splitlines()[: 1 + 7002]
    for epoch in (0, 3500, 7001):
        weights = [server.call("GET", f"{each}/weights", epoch=epoch) for each in (path, fork)]
        assert weights[0] == weights[1]
