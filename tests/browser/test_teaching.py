"""The timeline, the inspector, the landscape, editing points, locks and shared links."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.lab import OVERFLOW, link
from tests.server import Server

# The lecture's §4.3, but for the last output weight, which is −0.3 there.
THREE = {
    "data": {"problem": "three_sigmoids"},
    "model": {"hidden": [3], "weights": [[[2, -1], [3, -4], [0.75, -2]], [[0.5, 0.1, 0, 0]]]},
}
LINE = {
    "data": {"x": [[0], [1], [2], [3]], "y": [[1], [3], [4], [8]], "scale": False},
    "model": {"kind": "adaline"},
    "trainer": {"kind": "backprop", "gain_output": 0.02},
}


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


def headline(lab):
    return [number(text) for text in lab.page.locator(".readings .value").all_inner_texts()]


def assert_usable(lab):
    lab.painted()
    assert lab.serious_findings() == []
    assert lab.page.evaluate(OVERFLOW) == [0, 0]
    assert lab.overflow(360) == 0


def test_the_timeline_shows_a_past_epoch_and_a_change_there_branches(lab):
    path, session = lab.server.train(stop={"epochs": 200})
    short, stopped = lab.server.train(stop={"epochs": 50})
    lab.open(f"#session={session['id']}").at_rest()
    newest = lab.table("Fit 1")
    lab.enter("Go to epoch", 51)
    lab.page.get_by_role("slider", name="Timeline").press("ArrowLeft")
    expect(lab.epoch_reading).to_have_text("50")
    lab.until(lambda: headline(lab) == [float(f"{sse:.3g}") for sse in stopped["sse"]])
    weights = np.ravel(lab.server.call("GET", f"{short}/weights")["weights"][0])
    drawn = [float(row["weight"]) for row in lab.table("Weights")]
    assert drawn[:33] == pytest.approx(weights, abs=1e-6)
    surface = np.ravel(lab.server.call("GET", f"{short}/surfaces")["surfaces"][0])
    assert [float(row["model"]) for row in lab.table("Fit 1")] == pytest.approx(surface, abs=1e-6)
    lab.button("Newest").click()
    assert lab.table("Fit 1") == newest

    lab.enter("Go to epoch", 50)
    lab.moves_on(lambda: lab.enter("Hidden gain", 0.01))
    lab.until(lambda: lab.session()["current"]["trainer"]["gain_hidden"] == 0.01)
    assert lab.session()["epoch"] == 50
    assert lab.server.call("GET", path)["changes"] == []
    expect(lab.card("Learning curves")).to_contain_text("other branches")


def test_the_inspector_steps_a_pattern_and_its_sliders_act_at_once(lab):
    lab.open("?view=inspector" + link(**THREE))
    lab.enter("Training row", 41)  # x = 1
    worked = lab.page.locator(".worked")
    lab.button("Next").click()
    expect(worked).to_have_text("u1=2.00·1.00+(−1.00)=1.00")
    lab.button("h₂").click()
    lab.button("Next").click()
    expect(worked).to_have_text("h2=tanh(−1.00)=−0.762")
    lab.button("Step 8: ε").click()
    expect(worked).to_have_text("ε1=0.559−0.305=0.254")
    expect(lab.page.locator(".verdict")).to_contain_text("agree on all 10 weights")
    expect(lab.card("Response")).to_contain_text("h₃'s share")

    slider = lab.page.get_by_role("slider", name="h₃ → y")
    for _ in range(3):
        slider.press("ArrowLeft")
    lab.until(lambda: headline(lab)[0] < 1e-20)
    assert max(abs(float(row["residual"])) for row in lab.table("Response")) < 1e-6
    assert lab.session()["epoch"] == 0
    assert_usable(lab)
    lab.page.emulate_media(color_scheme="dark")
    lab.painted()
    assert lab.serious_findings() == []


def test_the_landscape_is_the_error_bowl_and_a_click_moves_the_weights(new_lab):
    lab = new_lab(webgl=True).open(link(**LINE))
    lab.page.get_by_role("tab", name="Fit").press("ArrowRight")
    lab.page.keyboard.press("ArrowRight")
    lab.page.get_by_role("tabpanel", name="Landscape").wait_for()
    assert "view=landscape" in lab.page.url
    card = lab.card("Error landscape")
    expect(card).to_contain_text("Press Play")
    lab.button("Step one epoch").click()
    expect(card).to_contain_text("100% of the weights' movement")
    for row in lab.table("Error landscape")[::97]:
        fitted = float(row["x → y"]) * np.arange(4) + float(row["bias of y"])
        assert float(row["sse"]) == pytest.approx(np.square([1, 3, 4, 8] - fitted).sum(), 1e-4)

    card.locator(".chart").hover(position={"x": 200, "y": 100})
    pointed = [number(line.split()[-1]) for line in card.locator(".tip").inner_text().split("\n")]
    lab.page.mouse.down()
    lab.page.mouse.up()
    (change,) = lab.until(lambda: lab.session()["changes"])
    values = [edit["value"] for edit in change["patch"]["weights"]]
    assert values == pytest.approx(pointed[:2], abs=0.06)
    assert_usable(lab)


def test_points_are_added_moved_and_removed(lab):
    lab.open(link(**LINE))
    card, mouse = lab.card("Fit 1"), lab.page.mouse
    card.get_by_role("button", name="Edit points").click()
    lab.painted()
    box = card.locator(".u-over").bounding_box()

    def at(x, y):
        """The axes reach beyond the rows, by 8% across and 20% upward."""
        across, up = (x + 0.24) / 3.48, (y + 0.4) / 9.8
        return box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"]

    def rows(action):
        data = lab.moves_on(action)["spec"]["data"]
        return np.hstack([data["x"], data["y"]])

    def drag():
        mouse.move(*at(2, 4))
        mouse.down()
        mouse.move(*at(2.5, 2), steps=2)
        mouse.up()

    assert rows(lambda: mouse.click(*at(1.5, 7)))[4] == pytest.approx([1.5, 7], abs=0.1)
    assert rows(drag)[2] == pytest.approx([2.5, 2], abs=0.1)
    lab.page.keyboard.down("Shift")
    assert rows(lambda: mouse.click(*at(1, 3)))[:, 0] == pytest.approx([0, 2.5, 3, 1.5], abs=0.1)
    lab.page.keyboard.up("Shift")
    lab.box("x of a new point").fill("9")
    assert list(rows(lambda: lab.enter("y of a new point", -1))[-1]) == [9, -1]
    assert lab.session()["current"]["trainer"]["gain_output"] == 0.02


def test_a_hidden_units_line_is_drawn_where_its_potential_is_zero(lab):
    model = {"hidden": [1], "weights": [[[2, 0, -1]], [[0, 0]]]}  # a flat output, a line at x₁ = ½
    lab.open(link(data={"problem": "xor"}, model=model))
    expect(lab.card("Fit 1")).to_contain_text("each unit's line")
    lab.painted()
    darkest = """(chart) => {
        const canvas = chart.querySelector(":scope > canvas");
        const [all, area] = [canvas, chart.querySelector(".u-over")].map(
            (each) => each.getBoundingClientRect());
        const { data, width } = canvas.getContext("2d").getImageData(
            area.left - all.left, area.top - all.top, area.width, area.height);
        const ink = Array(width).fill(0);
        for (let i = 0; i < data.length / 4; i++) ink[i % width] += data[4 * i + 3];
        return ink.indexOf(Math.max(...ink)) / width;
    }"""
    assert lab.card("Fit 1").locator(".chart").evaluate(darkest) == pytest.approx(0.75, abs=0.02)


def test_locked_settings_show_but_cannot_be_changed(lab):
    locks = "trainer.gain_hidden,model,seed,weights"
    lab.open(f"?embed=runs&view=inspector&views=inspector&lock={locks}" + link(seed=7))
    lab.unfold("Stop rules and seed")
    for name, value in {"Hidden gain": "0.1", "Seed": "7", "Units in layer 1": "11"}.items():
        expect(lab.box(name)).to_be_disabled()
        expect(lab.box(name)).to_have_value(value)
    expect(lab.box("bias of h₁")).to_be_disabled()
    expect(lab.page.get_by_role("combobox", name="Trainer")).to_be_disabled()
    expect(lab.page.get_by_role("tab")).to_have_count(0)
    lab.enter("Output gain", 0.001)
    lab.until(lambda: lab.session()["current"]["trainer"]["gain_output"] == 0.001)


def test_a_shared_link_repeats_the_run_on_another_server(new_lab, tmp_path):
    lab = new_lab().open("?view=inspector" + link(seed=5))
    lab.play(5)
    lab.enter("Hidden gain", 0.02)
    lab.reach(lab.epoch + 5)
    lab.enter("bias of h₁", 1.5)
    lab.until(lambda: len(lab.session()["changes"]) == 2)
    lab.reach(lab.epoch + 5)
    session, path = lab.pause(), lab.path
    lab.button("Share").click()
    address = lab.page.get_by_role("textbox", name="This setup").input_value()
    lab.page.close()

    with Server(tmp_path / "data") as other:
        copy = new_lab(other).open(address.removeprefix(f"{lab.server.url}/"))
        expect(copy.card("One pattern")).to_be_visible()
        other.call("PATCH", copy.path, {"stop": {"epochs": session["epoch"]}, "pace": None})
        copy.button("Play").click()
        copy.reach(session["epoch"])
        for route in ("weights", "history"):
            repeated = other.call("GET", f"{copy.path}/{route}")
            assert repeated == lab.server.call("GET", f"{path}/{route}")
        copy.page.close()


def test_a_dataset_of_the_library_can_be_the_problem(lab):
    table = "load,span,sag\n" + "".join(f"{i % 7}.5,{i % 5}.25,{i * i % 11}.1\n" for i in range(30))
    dataset = lab.server.api.post("/datasets?name=beams.csv", content=table).json()
    lab.open()
    data = lab.moves_on(lambda: lab.choose("Problem", f"dataset:{dataset['id']}"))["spec"]["data"]
    assert (data["inputs"], data["targets"]) == (["load", "span"], ["sag"])
    lab.unfold("From these columns")
    layout = lab.moves_on(lab.page.get_by_role("checkbox", name="span").uncheck)["layout"]
    assert layout["inputs"] == ["load"]
    layout = lab.moves_on(lambda: lab.choose("Column to predict", "span"))["layout"]
    assert (layout["inputs"], layout["outputs"]) == (["load"], ["span"])
