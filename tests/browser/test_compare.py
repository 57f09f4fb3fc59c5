"""The gain map and the race."""

import json
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.browser.lab import OVERFLOW, link
from tests.server import eventually

GAINS = {"trainer.gain_hidden": [0.01, 0.1], "trainer.gain_output": [0.001, 0.003, 1.0]}
ENTRANTS = [
    {"label": "<b>Slow</b>", "setup": {}},
    {"label": "LM", "setup": {"trainer": {"kind": "lm"}}},
]


def address(view, epochs=60, **query):
    fields = {name: json.dumps(value) for name, value in query.items()}
    return f"?view={view}&{urlencode(fields)}{link(stop={'epochs': epochs})}"


def finished(lab, runs):
    expect(lab.page.locator(".compare:visible").get_by_role("status")).to_contain_text(f"{runs} in")
    lab.painted()


def started(lab, button):
    """Press it, and return the path of the study that it starts."""
    with lab.page.expect_response(lambda response: response.url.endswith("/studies")) as answer:
        lab.button(button).click()
    return "/studies/" + answer.value.json()["id"]


def assert_usable(lab):
    assert lab.page.evaluate(OVERFLOW) == [0, 0]
    assert lab.serious_findings() == []
    assert [lab.overflow(width) for width in (820, 360)] == [0, 0]


def test_a_cell_opens_the_run_that_it_shows(new_lab):
    lab = new_lab(color_scheme="dark").open(address("map", vary=GAINS | {"seed": [0, 1, 2]}))
    path = started(lab, "Run the map")
    finished(lab, "18 runs")
    runs = lab.server.call("GET", f"{path}/runs")["runs"]
    rows = lab.table("Map of errors")
    assert [float(row["sse"]) for row in rows] == pytest.approx([sum(r["sse"]) for r in runs])
    assert [bool(row["unstable"]) for row in rows] == [
        r["trainer.gain_output"] == "1" for r in rows
    ]
    assert lab.save("Map of errors", "PNG").read_bytes().startswith(b"\x89PNG")
    assert all("3 of 3 runs unstable" in text for text in lab.readings("Map of errors", 0.2))

    chart = lab.card("Map of errors").get_by_role("application")
    size = chart.bounding_box()
    middle_right = {"x": 0.7 * size["width"], "y": 0.5 * size["height"]}
    lab.moves_on(lambda: chart.click(position=middle_right))
    cell = [run for run in runs if list(run["settings"].values())[:2] == [0.1, 0.003]]
    median = sorted(cell, key=lambda run: sum(run["sse"]))[1]
    lab.until(lambda: lab.session()["state"] == "finished")
    assert (lab.session()["sse"], lab.session()["epoch"]) == (median["sse"], 60)
    expect(lab.page.get_by_role("tab", name="Fit")).to_have_attribute("aria-selected", "true")

    lab.page.get_by_role("tab", name="Gain map").click()
    expect(lab.page.locator(".outcome p")).not_to_contain_text("changed")
    lab.view("Map of errors", "best")
    for key in ("ArrowLeft", "ArrowDown"):
        chart.press(key)
    expect(lab.card("Fan of curves")).to_contain_text("Hidden gain 0.01 · Output gain 0.001")
    spec = lab.moves_on(lambda: chart.press("Enter"))["spec"]
    best = min(runs[:3], key=lambda run: sum(run["sse"]))
    trainer = spec["trainer"]
    assert [trainer["gain_hidden"], trainer["gain_output"], spec["seed"]] == [
        *best["settings"].values()
    ]
    lab.page.get_by_role("tab", name="Gain map").click()
    assert_usable(lab)


def test_any_settings_are_axes_and_only_a_kept_map_stays(lab):
    server = lab.server
    listed = server.call("GET", "/studies")["total"]
    lab.open(address("map", epochs=5))
    lab.choose("Across", "model.hidden")
    lab.enter("Across steps", 2)
    lab.choose("Up", "model.init")
    lab.enter("Seeds", 1)
    first = started(lab, "Run the map")
    finished(lab, "6 runs")
    assert server.call("GET", first)["request"]["vary"] == {
        "model.hidden": [[1], [32]],
        "model.init": ["lecture", "uniform", "nguyen_widrow"],
        "seed": [0],
    }
    for axis in ("Up", "Across"):
        lab.choose(axis, "")
    second = started(lab, "Run the map")
    finished(lab, "24 runs")
    assert len({row["run"] for row in lab.table("Fan of curves")}) == 24
    expect(lab.card("Map of errors")).to_be_hidden()
    eventually(lambda: server.api.get(first).status_code == 404)
    assert server.call("GET", "/studies")["total"] == listed

    lab.button("Keep").click()
    expect(lab.button("Kept")).to_be_visible()
    assert f"map={second.split('/')[-1]}" in lab.page.evaluate("location.search")
    lab.page.goto(f"{server.url}/?page=library#shelf=studies")
    lab.page.get_by_role("link", name="Sweep").first.click()
    expect(lab.button("Kept")).to_be_visible()
    opened = lab.moves_on(lab.page.get_by_role("button", name="Open seed 7,").click)
    assert opened["spec"]["seed"] == 7
    lab.page.get_by_role("tab", name="Gain map").click()
    started(lab, "Run the map")
    finished(lab, "24 runs")
    assert server.call("GET", second)["done"] == 24
    assert server.call("GET", "/studies")["total"] == listed + 1


def test_a_map_says_why_it_was_refused_and_can_be_stopped(new_lab):
    lab = new_lab(refusals=True).open(address("map", 5_000_000, vary=GAINS))
    lab.enter("Across from", -1)
    lab.button("Run the map").click()
    status = lab.page.locator(".outcome p")
    expect(status).to_contain_text("trainer.gain_hidden = -1")
    lab.enter("Across from", 0.01)
    lab.button("Run the map").click()
    expect(status).to_contain_text("0 of 6 runs done")
    lab.button("Stop").click()
    expect(status).to_contain_text("Stopped after 0 of 6 runs")


def test_a_race_from_a_link_times_each_entrant_to_the_goal(lab):
    def first_epoch_at(goal, **setup):
        session = lab.server.train(stop={"epochs": 400, "sse": goal}, **setup)[1]
        return str(session["epoch"]) if session["stop_reason"] == "goal" else "not reached"

    def cell(entrant, column):
        row = lab.page.get_by_role("row").filter(has_text=entrant)
        return row.get_by_role("cell").nth(column)

    sessions = lab.server.call("GET", "/sessions")["total"]
    lab.open(address("race", 400, entrants=ENTRANTS, goal=10, start=True))
    finished(lab, "2 runs")
    assert lab.server.call("GET", "/sessions")["total"] == sessions + 1  # the Lab's own
    for goal in (10, 2):
        lab.enter("Error to reach", goal)
        for each in ENTRANTS:
            expect(cell(each["label"], 0)).to_have_text(first_epoch_at(goal, **each["setup"]))
    expect(cell("<b>Slow</b>", 0)).to_have_text("not reached")
    expect(cell("LM", 2)).to_have_text("fastest")

    lab.choose("Add an entrant", "Network: Gaussian RBF network")
    lab.button("Remove LM").click()
    lab.enter("Most epochs", 20)
    expect(lab.page.locator(".outcome p")).to_contain_text("changed since")
    started(lab, "Run the race")
    finished(lab, "2 runs")
    rows = [row for row in lab.table("By training time") if row["run"].startswith("Gaussian")]
    assert [int(row["epoch"]) for row in rows] == list(range(21))
    assert float(rows[-1]["seconds"]) > 0
    lab.moves_on(lab.button("Open Gaussian RBF network").click)
    lab.until(lambda: lab.session()["state"] == "finished")
    assert sum(lab.session()["sse"]) == pytest.approx(float(rows[-1]["sse"]))
    lab.page.get_by_role("tab", name="Race").click()
    assert_usable(lab)
