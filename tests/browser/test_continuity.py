"""Reloads, links and lost connections."""

import subprocess
import sys

import numpy as np
from playwright.sync_api import expect

from tests.browser.lab import link
from tests.server import Server

NOTE_SOCKETS = """
    window.WebSocket = class extends WebSocket {
        constructor(url) { super(url); window.socket = this; }
    };
"""


def assert_whole_curve(lab):
    """The chart has each epoch's error as the server does. Short runs leave each its own pixel."""
    lab.at_rest()
    history = lab.server.call("GET", f"{lab.path}/history")
    lab.until(lambda: list(lab.curve()) == history["epochs"])
    np.testing.assert_allclose(list(lab.curve().values()), history["sse"], rtol=6e-3)


def test_a_reload_keeps_the_run_its_curve_and_its_settings(lab):
    lab.open(link(stop={"epochs": 40})).enter("Hidden gain", 0.05)
    lab.play(40)
    path = lab.path
    lab.view("Fit 2", "Residual")

    lab.page.reload()

    assert lab.live().path == path
    assert_whole_curve(lab)
    expect(lab.box("Hidden gain")).to_have_value("0.05")
    expect(lab.card("Fit 2").get_by_role("radio", name="Residual")).to_be_checked()


def test_a_refused_setting_is_explained_and_not_kept(lab):
    lab.open().unfold("More about the trainer")
    lab.enter("Hidden gain", 0.05)
    lab.until(lambda: lab.session()["changes"])
    lab.enter("Momentum", 1)
    expect(lab.notice).to_contain_text("momentum")
    expect(lab.box("Momentum")).to_have_value("0")

    trainer = lab.moves_on(lab.button("Add a layer").click)["spec"]["trainer"]

    assert (trainer["gain_hidden"], trainer["momentum"]) == (0.05, 0)


def test_a_dropped_connection_leaves_no_gap_in_the_curve(new_lab):
    lab = new_lab(refusals=True, script=NOTE_SOCKETS)
    lab.open(link(stop={"epochs": 10})).play(10)

    lab.page.context.set_offline(True)
    lab.page.evaluate("socket.close()")
    expect(lab.notice).to_contain_text("connection to the server is lost")
    lab.server.call("PATCH", lab.path, {"stop": {"epochs": 150}, "pace": None})
    lab.server.call("POST", f"{lab.path}/resume")
    assert (lab.server.finish(lab.path)["epoch"], lab.epoch) == (150, 10)
    lab.page.context.set_offline(False)

    assert_whole_curve(lab.live())
    assert "since=10" in lab.page.evaluate("socket.url")


def test_the_lab_outlives_a_crash_of_the_server(new_lab, tmp_path):
    with Server(tmp_path / "data") as server:
        lab = new_lab(server, refusals=True).open(link(stop={"epochs": 200}, pace=30))
        lab.play(15)
        server.kill()
        expect(lab.connection).to_have_text("Offline")
        server.start()
        assert_whole_curve(lab.live())
        lab.play(5)


def test_another_network_is_a_new_run_and_back_returns_to_the_old_one(lab):
    lab.open().play(10)
    old, epoch = lab.path, lab.pause()["epoch"]

    assert lab.moves_on(lab.button("Add a layer").click)["spec"]["model"]["hidden"] == [11, 11]
    expect(lab.page.locator(".runs")).to_contain_text("fap2d · mlp 2-11-2")
    with_faded_curve = lab.pixels("Learning curves")
    lab.page.get_by_role("checkbox", name="Show the curve").uncheck()
    assert lab.pixels("Learning curves") != with_faded_curve

    lab.page.go_back()
    expect(lab.epoch_reading).to_have_text(str(epoch))
    expect(lab.box("Units in layer 2")).to_have_count(0)
    assert lab.path == old


def test_a_link_to_a_deleted_session_sets_it_up_again(new_lab):
    first = new_lab().open(link(data={"problem": "sinc"}, seed=7))
    first.choose("Trainer", "adam")
    first.until(lambda: "adam" in first.page.url)
    address, old = first.page.url, first.session()
    first.page.goto(f"{first.server.url}/icon.svg")
    first.server.call("DELETE", f"/sessions/{old['id']}")

    second = new_lab(refusals=True)
    second.page.goto(address)
    new = second.live().session()

    assert new["id"] != old["id"]
    assert (new["sse"], new["spec"]["seed"]) == (old["sse"], 7)
    assert new["current"]["trainer"]["kind"] == "adam"


def test_a_damaged_link_says_so_and_offers_a_fresh_start(lab):
    lab.page.goto(f"{lab.server.url}/{link(seed=1)[:-9]}")
    expect(lab.page.get_by_role("alert")).to_contain_text("cut short")
    lab.page.get_by_role("link", name="Start afresh").click()
    lab.live()


def test_the_copied_code_repeats_a_steered_run(lab):
    lab.open().play(5)
    lab.enter("Hidden gain", 0.02)
    lab.until(lambda: lab.session()["changes"])
    lab.reach(lab.epoch + 5)
    session = lab.pause()

    lab.button("Code").click()
    for language, shell in {"Python": sys.executable, "curl": "sh"}.items():
        code = lab.page.get_by_role("textbox", name=language).input_value()
        printed = subprocess.check_output([shell, "-c", code], text=True)
        assert all(repr(error) in printed for error in session["sse"]), language


def test_a_lab_framed_in_another_page_leaves_out_the_unticked_panels(lab, tmp_path):
    lab.open().button("Share").click()
    lab.page.get_by_role("checkbox", name="problem").uncheck()
    frame = lab.page.get_by_role("textbox", name="Embed").input_value()

    course = tmp_path / "course.html"
    course.write_text(frame)

    lab.page.goto(course.as_uri())
    embedded = lab.page.frame_locator("iframe")
    embedded.get_by_role("button", name="Step one epoch").click()

    expect(embedded.locator(".epoch .value")).to_have_text("1")
    expect(embedded.get_by_role("slider", name="Hidden gain")).to_be_visible()
    expect(embedded.get_by_role("combobox", name="Problem")).to_have_count(0)
    expect(embedded.get_by_role("banner")).to_be_hidden()
