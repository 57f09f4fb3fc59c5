"""Every kind of problem and model, and the charts that show them."""

import re
from functools import partial

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.lab import link


def checked_views(lab):
    return [lab.card(card).locator("input:checked").input_value() for card in ("Fit 1", "Fit 2")]


def step(lab):
    epoch = lab.epoch
    lab.button("Step one epoch").click()
    lab.reach(epoch + 1)


def test_the_surfaces_turn_together_and_can_be_read_by_hovering_and_saved(new_lab):
    lab = new_lab(webgl=True).open()
    assert len(lab.save("Fit 1", "PNG").read_bytes()) > 40_000  # its axes alone take 30,000
    assert_reads_first_target(lab.readings("Fit 1"))
    other = lab.pixels("Fit 2")
    lab.card("Fit 1").locator(".chart").drag_to(lab.card("Fit 1").get_by_role("heading"))
    assert lab.pixels("Fit 2") != other


def test_each_kind_of_problem_opens_in_its_views_and_each_view_moves(new_lab):
    first_views = {
        "sinc": ["curve", "errors"],
        "franke": ["surface", "map"],
        "xor": ["map", "surface"],
        "friedman1": ["surface", "scatter"],
    }
    lab = new_lab(webgl=True).open(link(data={"problem": "sine"}, trainer={"kind": "rprop"}))
    for problem, views in first_views.items():
        lab.moves_on(partial(lab.choose, "Problem", problem))
        assert checked_views(lab) == views
        for radio in lab.card("Fit 1").get_by_role("radio").all():
            radio.check()
            before = lab.pixels("Fit 1")
            step(lab)
            lab.until(lambda before=before: lab.pixels("Fit 1") != before)


def test_every_built_in_problem_trains_and_choosing_another_keeps_playing(lab):
    lab.open(link(pace=20)).play(1)
    problems = [problem["name"] for problem in lab.server.call("GET", "/problems")["items"]]
    for problem in reversed(problems):
        assert (
            lab.moves_on(partial(lab.choose, "Problem", problem))["spec"]["data"]["problem"]
            == problem
        )
        lab.reach(2)
        errors = lab.server.call("GET", f"{lab.path}/history")["sse"]
        assert errors[2] != errors[0], problem


def test_each_kind_of_model_steps_with_every_trainer_offered(lab):
    lab.open(link(data={"problem": "runge", "noise": 0.1}))
    for kind in ("rbf", "mlp", "adaline", "basis"):
        assert_steps_with_every_trainer(lab, kind)


def assert_steps_with_every_trainer(lab, kind):
    start = lab.moves_on(lambda: lab.choose("Kind of network", kind))
    offered = lab.page.get_by_role("combobox", name="Trainer").locator("option")
    trainers = offered.evaluate_all("options => options.map(option => option.value)")
    assert (start["spec"]["model"]["kind"], trainers) == (kind, start["layout"]["trainers"])

    for trainer in trainers:
        lab.choose("Trainer", trainer)
        lab.until(lambda kind=trainer: lab.session()["current"]["trainer"]["kind"] == kind)
        lab.button("Restart from the same weights").click()
        expect(lab.epoch_reading).to_have_text("0")
        step(lab)
        if trainer == "backprop":
            expect(lab.box("Output gain")).to_be_visible()
            expect(lab.box("Hidden gain")).to_have_count(int(kind in ("mlp", "rbf")))
    weights = lab.server.call("GET", f"{lab.path}/weights")["weights"]
    drawn = [float(row["weight"]) for row in lab.table("Weights")]
    assert drawn == pytest.approx(np.concatenate([np.ravel(matrix) for matrix in weights]), 1e-5)


def test_a_perceptron_learns_two_classes_that_a_line_separates(lab):
    lab.open(link(data={"problem": "line"}, model={"kind": "adaline"}, pace=None))
    session = lab.moves_on(lambda: lab.choose("Output", "step"))
    assert session["current"]["trainer"]["kind"] == "perceptron"
    lab.button("Play").click()
    expect(lab.page.locator(".readings .value")).to_have_text("0.00")


def test_the_ellipses_of_gaussian_units_are_drawn_and_follow_them(new_lab):
    note_ellipses = """
        const { beginPath, lineTo, stroke } = CanvasRenderingContext2D.prototype;
        let path = [];
        window.ellipses = [];
        Object.assign(CanvasRenderingContext2D.prototype, {
            beginPath() { path = []; beginPath.call(this); },
            lineTo(x, y) { path.push([x, y]); lineTo.call(this, x, y); },
            stroke(...given) {
                if (path.length > 20 && this.lineWidth === 1) ellipses.push(path);
                stroke.apply(this, given);
            },
        });
    """
    lab = new_lab(script=note_ellipses)
    lab.open(
        link(data={"problem": "peaks"}, model={"kind": "rbf", "hidden": [4], "covariance": "full"})
    )

    for _ in range(3):
        step(lab)
        lab.painted()
        outlines = np.array(lab.page.evaluate("ellipses.slice(-4)"))[:, :-1] * [1, -1]
        gaussians = lab.server.call("GET", f"{lab.path}/surfaces")["gaussians"]
        centres = np.array(gaussians["centres"])
        drawn = outlines.mean(axis=1)
        zoom = np.ptp(drawn[:, 0]) / np.ptp(centres[:, 0])
        np.testing.assert_allclose((drawn - drawn[0]) / zoom, centres - centres[0], atol=1e-4)
        # Points spread evenly round a 1σ ellipse have half its covariance.
        spreads = [2 * np.cov(outline.T / zoom, bias=True) for outline in outlines]
        np.testing.assert_allclose(spreads, gaussians["covariances"], rtol=1e-3, atol=1e-4)


def test_a_slice_follows_the_chosen_inputs_and_the_scatter_ends_up_to_date(lab):
    lab.open(link(data={"problem": "friedman1"}, stop={"epochs": 10})).play(10)
    lab.card("Fit 1").get_by_label("Second input of the slice").select_option("3")
    lab.until(lambda: "x₄" in lab.table("Fit 1")[0])

    expected = lab.server.call("GET", f"{lab.path}/surfaces", axes=[0, 3])["surfaces"]
    drawn = [float(row["model"]) for row in lab.table("Fit 1")]
    assert drawn == pytest.approx(np.ravel(expected), abs=1e-4)
    residuals = np.array([float(row["residual"]) for row in lab.table("Fit 2")])
    assert [residuals @ residuals] == pytest.approx(lab.session()["sse"], rel=1e-4)


def test_typed_formulas_are_learnt_and_a_bad_one_is_explained(new_lab):
    lab = new_lab(refusals=True).open()
    lab.moves_on(lambda: lab.choose("Problem", "formula"))
    formulas = lab.page.get_by_role("textbox", name="Formulas")

    formulas.fill("<b>x1")
    lab.button("Apply").click()
    expect(lab.notice).to_contain_text("<b>x1")

    formulas.fill("x1^2\nsin(x1)\nabs(x1)")
    lab.box("x1 to").fill("5")
    data = lab.moves_on(lab.button("Apply").click)["spec"]["data"]
    assert (data["formula"], data["domain"]) == (["x1^2", "sin(x1)", "abs(x1)"], [[-3, 5]])
    lab.card("Fit 2").get_by_label("Output").select_option("2")
    expect(lab.card("Fit 2").get_by_role("heading")).to_contain_text("abs(x₁)")

    lab.unfold("Samples, noise and split")
    lab.moves_on(lambda: lab.enter("Samples", 50))
    lab.moves_on(lambda: lab.enter("Validation share", 0.2))
    lab.moves_on(lambda: lab.enter("Test share", 0.1))
    session = lab.moves_on(lambda: lab.enter("Split seed", 3))
    assert session["layout"]["rows"] == {"train": 35, "validation": 10, "test": 5}
    assert session["spec"]["data"]["split"]["seed"] == 3


def test_without_webgl_the_maps_show_the_outputs_the_right_way_round_and_every_chart_saves(lab):
    lab.open()
    assert checked_views(lab) == ["map", "map"]
    expect(lab.page.get_by_role("radio", name="3-D")).to_have_count(0)
    assert_reads_first_target(lab.readings("Fit 1", 0.4))
    expect(lab.card("Fit 1")).to_contain_text("target's contours")

    step(lab)
    rows = {"Fit 1": 49 * 49, "Fit 2": 49 * 49, "Learning curves": 2, "Weights": 57}
    for card, count in rows.items():
        picture = lab.save(card, "PNG").read_bytes()
        assert picture.startswith(b"\x89PNG")
        assert len(picture) > 8000  # a blank one with its title packs into less
        assert len(lab.table(card)) == count


def test_a_contour_of_a_bowl_is_a_whole_circle(lab):
    trace = """async () => {
        const { contour } = await import("./js/logic/contours.js");
        const axis = (length) => Array.from({ length }, (_, i) => 0.1 * (i - (length - 1) / 2));
        const [xs, ys] = [axis(41), axis(31)];
        return contour([xs, ys], xs.flatMap((x) => ys.map((y) => x * x + y * y)), 1.05 ** 2);
    }"""
    lab.page.goto(f"{lab.server.url}/icon.svg")
    segments = np.array(lab.page.evaluate(trace))
    np.testing.assert_allclose(np.linalg.norm(segments, axis=2), 1.05, rtol=3e-3)
    length = np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1).sum()
    assert length == pytest.approx(2 * np.pi * 1.05, rel=3e-3)


def assert_reads_first_target(readings):
    numbers = [re.findall(r"-?\d[\d.e-]*", text) for text in readings]
    x1, x2, _, target, _ = np.array(numbers, dtype=float).T
    assert x1[-1] - x1[0] > 1
    np.testing.assert_allclose(target, x1 * np.exp(-(x1**2) - x2**2), atol=0.01)


def test_hovering_a_link_shows_its_weight(lab):
    weights = [[[0.25, 0.5]], [[-1.5, 0.75]]]
    lab.open(
        link(data={"problem": "sine"}, model={"kind": "mlp", "hidden": [1], "weights": weights})
    )
    assert lab.readings("Weights", 0.45) == [
        "x → unit 1\nweight 0.250",
        "unit 1\nbias 0.500",
        "unit 1 → y\nweight -1.50",
        "y\nbias 0.750",
    ]
