"""Playing and steering the lecture's example."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.lab import link

CHARTS = ("Fit 1", "Fit 2", "Learning curves", "Weights")
THREE_DIGITS = 6e-3


def test_the_first_visit_is_fap2d_paused_and_play_moves_every_chart(new_lab):
    lab = new_lab(webgl=True).open()
    session = lab.session()
    assert (session["state"], session["spec"]["data"]["problem"]) == ("paused", "fap2d")
    assert (session["current"]["pace"], session["current"]["stop"]["epochs"]) == (60, None)
    before = [lab.pixels(chart) for chart in CHARTS]
    assert before == [lab.pixels(chart) for chart in CHARTS]

    lab.play(20)
    lab.pause()

    assert all(lab.pixels(chart) != old for chart, old in zip(CHARTS, before, strict=True))
    surfaces = lab.server.call("GET", f"{lab.path}/surfaces")["surfaces"]
    for card, surface in zip(CHARTS, surfaces, strict=False):
        drawn = [float(row["model"]) for row in lab.table(card)]
        assert drawn == pytest.approx(np.ravel(surface), abs=1e-6)


def test_a_gain_acts_while_it_is_dragged_and_the_run_carries_on(lab):
    lab.open().play(10)
    path = lab.path
    track = lab.page.get_by_role("slider", name="Hidden gain").bounding_box()
    middle = track["y"] + track["height"] / 2

    lab.page.mouse.move(track["x"] + 0.6 * track["width"], middle)
    lab.page.mouse.down()
    lab.page.mouse.move(track["x"] + 0.4 * track["width"], middle, steps=5)
    gain = float(lab.box("Hidden gain").input_value())
    lab.until(lambda: lab.session()["current"]["trainer"]["gain_hidden"] == gain)
    lab.page.mouse.up()
    lab.reach(lab.epoch + 10)
    session = lab.pause()

    assert gain < 0.01
    assert (lab.path, session["run"]) == (path, 0)
    assert session["changes"][0]["epoch"] >= 10
    assert any(f"Hidden gain {gain:g}" in text for text in lab.readings("Learning curves"))


def test_a_drag_waits_for_frames_and_its_last_value_is_never_lost(lab):
    path = lab.open().path
    drag = """async (id) => {
        const { Stream } = await import("./js/api/stream.js");
        const { send } = WebSocket.prototype, sent = [];
        const stream = await new Promise((ready) => {
            const made = new Stream(id, {}, { frame: () => ready(made) });
        });
        // With the clock stopped and messages held up, as by a busy server, no frame comes.
        performance.now = () => 0;
        WebSocket.prototype.send = function (text) { sent.push([this, text]); };
        for (const pace of [1, 2, 3, 4]) {
            stream.update({ pace });
            await new Promise(requestAnimationFrame);
        }
        WebSocket.prototype.send = send;
        for (const [socket, text] of sent) socket.send(text);
        return sent.map(([, text]) => JSON.parse(text).pace).filter(Boolean);
    }"""
    assert lab.page.evaluate(drag, path.split("/")[-1]) == [1]
    lab.page.evaluate("delete performance.now")
    lab.until(lambda: lab.session()["current"]["pace"] == 4)


def test_too_large_a_gain_is_named_and_one_click_leads_back_to_health(lab):
    lab.open(link(pace=300)).play(50)
    lab.enter("Output gain", 5)
    expect(lab.notice).to_contain_text("Saturated")
    ruined = sum(lab.session()["sse"])

    fork = lab.moves_on(lab.notice.get_by_role("button", name="Go back to epoch").click)
    lab.reach(fork["epoch"] + 100)
    healed = lab.pause()

    assert healed["diagnosis"] is None
    assert sum(healed["sse"]) < min(20, ruined / 10)
    expect(lab.box("Output gain")).to_have_value(f"{healed['current']['trainer']['gain_output']:g}")
    expect(lab.card("Learning curves")).to_contain_text("other branches")


def test_a_run_that_overflows_says_so_and_can_go_back(lab):
    lab.open(link(data={"problem": "sinc"}, trainer={"kind": "backprop"}, pace=300)).play(20)
    lab.enter("Output gain", 10)
    expect(lab.notice).to_contain_text("Diverged")
    ruined = lab.at_rest()
    expect(lab.page.locator(".readings .value")).to_have_text("> 1e30")

    fork = lab.moves_on(lab.notice.get_by_role("button", name="Go back to epoch").click)
    lab.reach(ruined["epoch"] + 20)
    healed = lab.pause()

    assert fork["current"]["trainer"]["gain_output"] < 10
    assert any("Hidden gain" in text for text in lab.readings("Learning curves"))
    assert healed["sse"] < lab.server.call("GET", f"{lab.path}/history")["sse"][0]


def test_switching_trainer_keeps_the_run_and_shows_the_new_readings(lab):
    lab.open().play(10)
    path = lab.path
    lab.choose("Trainer", "lm")
    expect(lab.page.locator(".details")).to_contain_text("damping")
    expect(lab.box("Hidden gain")).to_have_count(0)
    lab.until(lambda: sum(lab.session()["sse"]) < 2)
    lab.choose("Trainer", "bayes")
    expect(lab.page.locator(".details")).to_contain_text("effective weights")
    assert lab.path == path


def test_keys_step_and_play_and_a_restart_keeps_the_old_curve(lab):
    lab.open()
    for _ in range(2):
        epoch = lab.epoch
        lab.page.keyboard.press("ArrowRight")
        expect(lab.epoch_reading).to_have_text(str(epoch + 1))
    lab.page.keyboard.press("Space")
    lab.reach(10)
    lab.page.keyboard.press("Space")
    last = lab.at_rest()["epoch"]

    lab.button("Restart from the same weights").click()

    expect(lab.epoch_reading).to_have_text("0")
    expect(lab.page.locator(".runs")).to_contain_text(f"after {last} epochs")
    assert list(lab.curve()) == [0]


def test_a_stop_rule_ends_a_run_at_full_speed(lab):
    lab.open().unfold("Stop rules and seed")
    lab.enter("Epochs", 3000)
    lab.page.get_by_role("slider", name="Speed").press("End")
    lab.until(lambda: lab.session()["current"]["pace"] is None)
    lab.button("Play").click()
    expect(lab.notice).to_contain_text("Finished after 3,000 epochs")
    expect(lab.epoch_reading).to_have_text("3,000")


def test_a_converged_run_follows_its_settings_without_another_play(lab):
    lab.open(link(data={"problem": "runge"}, model={"kind": "basis", "order": 4})).play(1)
    expect(lab.notice).to_contain_text("Converged")
    coarse = lab.session()["sse"]

    lab.moves_on(lambda: lab.enter("Order", 12))
    expect(lab.notice).to_contain_text("Converged at epoch 1")
    fine = lab.session()["sse"]
    lab.enter("Weight decay", 10)
    expect(lab.notice).to_contain_text("Converged at epoch 2")

    assert fine < coarse
    assert fine < lab.session()["sse"]


def test_held_out_errors_are_drawn_in_the_unit_of_the_training_error(lab):
    data = {"problem": "fap2d", "split": {"validation": 0.25, "test": 0.125}}
    lab.open(link(data=data, stop={"epochs": 5})).play(5)
    session = lab.at_rest()
    sums = np.array([session["sse"], session["validation_sse"], session["test_sse"]])
    means = sums / [[160], [64], [32]]

    for unit, expected in {"MSE": means, "SSE": 160 * means, "J": means.sum(axis=1) / 4}.items():
        lab.view("Learning curves", unit)
        assert lab.curve()[5] == pytest.approx(expected.ravel(), rel=THREE_DIGITS)


def test_the_server_is_asked_only_for_what_is_in_sight_and_has_changed(lab):
    def asked_while(epochs):
        """The parts that each call asks for while the run goes on that long."""
        lab.painted()
        lab.page.evaluate("performance.clearResourceTimings()")
        lab.reach(lab.epoch + epochs)
        calls = lab.page.evaluate("performance.getEntriesByType('resource').map((c) => c.name)")
        return [re.findall(r"show=(\w+)", call) for call in calls]

    still = {"kind": "backprop", "gain_hidden": 1e-9, "gain_output": 1e-9}
    lab.open(link(data={"problem": "sine"}, trainer=still, pace=30)).play(10)
    assert len(asked_while(30)) <= 1

    lab.overflow(360)  # which leaves the weights below the fold
    lab.server.call("PATCH", lab.path, {"trainer": {"gain_hidden": 0.001, "gain_output": 0.001}})
    lab.until(lambda: ["points"] in asked_while(10))
    lab.card("Weights").scroll_into_view_if_needed()
    lab.until(lambda: ["units"] in asked_while(10))


def test_a_long_history_is_thinned_without_losing_a_spike(lab):
    thin = """async () => {
        const { History } = await import("./js/logic/history.js");
        const train = new Float32Array(1e6).fill(1);
        train[123457] = 50;
        train[876541] = 0.25;
        const history = new History(1, { train: 1, validation: 0, test: 0 });
        history.add({ first_epoch: 0, epoch: train.length - 1, errors: { train } });
        return history.trace();
    }"""
    lab.page.goto(f"{lab.server.url}/icon.svg")
    trace = lab.page.evaluate(thin)
    epochs, errors = np.array(trace["epochs"]), np.array(trace["sse"]["train"][0])

    assert len(epochs) <= 1024
    assert (epochs[0], epochs[-1]) == (0, 999_999)
    assert (errors.max(), errors.min()) == (50, 0.25)
    assert epochs[[errors.argmax(), errors.argmin()]] == pytest.approx([123457, 876541], abs=2048)
