"""Joining, handing in, and leaving."""

import csv
import io

import pytest

from tests.tables import as_csv, beams


def test_a_name_is_tidied_and_taken_once(guest, enrol):
    ada = enrol("  Zoë   O'Neil ")
    assert ada.call("GET", "/me")["workspace"]["name"] == "Zoë O'Neil"
    again = guest.api.post("/workspaces", json={"name": "zoe\u0308 o'neil"})
    assert again.status_code == 409
    assert "personal link" in again.json()["detail"]


@pytest.mark.parametrize("name", ["", "  ", "\u200b", "a\0b", "x" * 81])
def test_a_name_that_is_none_is_refused(guest, name):
    assert guest.api.post("/workspaces", json={"name": name}).status_code == 422


def test_a_new_join_link_shuts_the_old_one_and_keeps_the_class(owner, guest, enrol):
    ada = enrol()
    owner.call("POST", "/classroom/link")
    assert guest.api.post("/workspaces", json={"name": "Late"}).status_code == 401
    assert ada.call("GET", "/me")["role"] == "student"


def test_a_server_without_a_class_admits_no_student(server):
    assert server.call("GET", "/me")["classroom"] is False
    assert "--classroom" in server.api.post("/workspaces", json={"name": "Ada"}).json()["detail"]


def test_a_handed_in_run_outlives_its_session_and_never_changes(owner, enrol):
    ada = enrol()
    session, trained = ada.train(stop={"epochs": 20}, seed=4)
    history = ada.call("GET", f"{session}/history")
    handin = ada.call("POST", "/handins", {"lesson": "gains", "session": trained["id"]})
    frozen = f"/sessions/{handin['session']}"
    ada.call("POST", f"{session}/restart")
    ada.call("DELETE", session)
    for client in (ada, owner):
        assert client.api.patch(frozen, json={"stop": {"epochs": 30}}).status_code == 409
        assert client.api.delete(frozen).status_code == 409
        for verb in ("step", "resume", "restart"):
            assert client.api.post(f"{frozen}/{verb}").status_code == 409
    assert ada.api.delete(f"/handins/{handin['id']}").status_code == 403
    assert ada.call("GET", "/sessions")["total"] == 0
    assert owner.call("GET", frozen)["spec"] == trained["spec"]
    assert owner.call("GET", f"{frozen}/history") == history
    fork = owner.call("POST", f"{frozen}/fork", {"stop": {"epochs": 25}})
    assert owner.finish(f"/sessions/{fork['id']}")["epoch"] == 25
    owner.call("DELETE", f"/handins/{handin['id']}")
    assert owner.api.get(frozen).status_code == 404
    assert ada.call("GET", "/storage")["bytes"] == 0


def test_the_owner_gets_every_hand_in_as_one_csv_whose_text_stays_text(owner, enrol):
    ada, ben = enrol("=Ada()"), enrol("Bén, Jr.")
    _, run = ada.train(stop={"epochs": 5})
    essay = '=1+1, "quoted"\nand a second line'
    answers = {"three-gains": essay, "map": "The hidden gain"}
    ada.call("POST", "/handins", {"lesson": "gains", "answers": answers, "session": run["id"]})
    answers = {"three-gains": "-1.5", "map": "The output gain"}
    ben.call("POST", "/handins", {"lesson": "gains", "answers": answers})
    ben.call("POST", "/handins", {"lesson": "adaline", "session": ben.train()[1]["id"]})
    assert owner.call("GET", "/handins", lesson="gains")["total"] == 2
    text = owner.api.get("/handins?format=csv").content.decode("utf-8-sig")
    first, second, third = csv.DictReader(io.StringIO(text, newline=""))
    [column] = [name for name in first if "three-gains: An Adaline's error" in name]
    assert (first["student"], first[column], first["right"]) == ("'=Ada()", f"'{essay}", "1")
    assert (first["epoch"], float(first["sse"])) == ("5", sum(run["sse"]))
    assert (second["student"], second[column], second["right"]) == ("Bén, Jr.", "-1.5", "0")
    assert (second["checked"], second["epoch"], third[column]) == ("1", "", "")
    assert list(second).index("blank") < list(second).index(column) < list(second).index("epoch")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"lesson": "gains", "answers": {"nope": "x"}}, "no question 'nope'"),
        ({"lesson": "gains", "answers": {"map": " "}}, "nothing to hand in"),
        ({"lesson": "nope"}, "no lesson 'nope'"),
    ],
)
def test_a_faulty_hand_in_names_its_fault(enrol, body, cause):
    assert cause in enrol().api.post("/handins", json=body).json()["detail"]


def test_removing_a_student_frees_all_but_what_the_owners_fork_reads(school, owner, enrol):
    before, ada = owner.call("GET", "/storage")["bytes"], enrol()
    dataset = ada.api.post("/datasets", content=as_csv(beams(30))).json()["id"]
    session, run = ada.train(data={"dataset": dataset}, stop={"epochs": 3})
    ada.call("POST", f"{session}/model")
    ada.call("POST", "/handins", {"lesson": "gains", "session": run["id"]})
    ada.create(pace=10)
    fork = "/sessions/" + owner.call("POST", f"{session}/fork", {"paused": True})["id"]
    owner.call("DELETE", f"/workspaces/{ada.id}")
    assert ada.api.get("/me").status_code == 401
    assert owner.api.get(session).status_code == 404
    assert owner.call("GET", f"{fork}/points")["epoch"] == run["epoch"]
    owner.call("DELETE", fork)
    assert owner.call("GET", "/storage")["bytes"] == before
    assert not list((school.data_dir / "datasets").glob(f"{dataset}*"))
