"""Questioning a fitted model: the profiler, the surface, optimising, predicting and printing."""

from datetime import date

import pytest
from playwright.sync_api import expect

from tests.browser.fitting import Fitting, as_text, fitted, number, wear, wear_rows

LOAD, MARCH = "load (kN)", date(2024, 3, 1)
CENTRE_OPACITY = """(canvas) =>
    canvas.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data[3]"""


@pytest.fixture(scope="module")
def study(server):
    columns = {"inputs": [LOAD, "metal", "day"], "targets": ["wear (mg)", "heat"]}
    return fitted(server, "rig", as_text(wear_rows()), **columns)


@pytest.fixture
def report(new_lab, study):
    return Fitting(new_lab(refusals=True)).visit(f"study={study['id']}").reported()


def test_the_profiler_follows_typing_keys_and_drags_and_ends_on_the_newest(report):
    def slider(name):
        return report.page.get_by_role("slider", name=name, exact=True)

    report.set("day", "2024-03-01T00:00")
    slider("metal").press("End")
    slider(LOAD).press("Home")
    report.predicts(wear(1, "steel", MARCH))
    slider("metal").press("ArrowLeft")
    report.predicts(wear(1, "brass", MARCH))

    held = []
    report.page.route("**/profile", lambda route: held.append(route))
    box = slider(LOAD).bounding_box()
    report.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 60)
    report.page.mouse.down()
    report.page.mouse.move(box["x"] + box["width"] + 20, box["y"] + 60, steps=12)
    report.page.mouse.up()
    expect(report.setting(LOAD)).to_have_value("9")
    assert len(held) == 1  # the rest of the drag waits for its answer
    report.page.unroute("**/profile")
    report.predicts(wear(9, "brass", MARCH))
    report.predicts(100 - 3 * 9, target=1)

    report.page.reload()
    report.predicts(wear(9, "brass", MARCH))
    curve = [r for r in report.table("Profiler") if (r["input"], r["target"]) == (LOAD, "heat")]
    assert len(curve) > 10
    for row in curve:
        assert float(row["lower"]) < float(row["prediction"]) < float(row["upper"])
        assert float(row["prediction"]) == pytest.approx(100 - 3 * float(row["value"]), abs=0.15)
    assert report.save("Profiler", "PNG").read_bytes().startswith(b"\x89PNG")


def test_optimising_hits_a_value_keeps_held_inputs_and_admits_a_miss(report):
    report.set("day", "2024-03-01T00:00")
    report.setting("metal").select_option("brass")
    report.tick("Hold day").check()
    report.tick("Hold metal").check()
    report.view("Profiler", "Hit a value")
    report.enter("Value to hit", wear(6, "brass", MARCH))
    expect(report.card("Profiler")).to_contain_text("with 2 inputs held")
    assert number(report.setting(LOAD).input_value()) == pytest.approx(6, abs=0.05)
    report.enter("Value to hit", 500)
    expect(report.card("Profiler")).to_contain_text("out of reach")
    report.choose("Target to optimise", "1")
    report.view("Profiler", "Maximise")
    report.button("Find the inputs").click()
    expect(report.card("Profiler")).to_contain_text("The highest heat")
    assert number(report.setting(LOAD).input_value()) < 2


def test_predictions_are_flagged_beyond_the_data_and_a_whole_table_comes_back(report):
    card = report.card("Predict")
    report.choose("Up", "1")
    report.set("day", "2024-03-01T00:00", "Predict")
    report.setting("metal", "Predict").select_option("steel")
    report.set(LOAD, 5, "Predict")
    report.predicts(wear(5, "steel", MARCH), "Predict")
    expect(card).to_contain_text("Within the data")
    report.until(lambda: any("metal brass" in t for t in report.readings("Surface", 0.75)))
    assert report.card("Surface").locator("canvas").first.evaluate(CENTRE_OPACITY) == 255
    assert not any("extrapolated" in text for text in report.readings("Surface", 0.75))
    report.set("day", "2026-03-01T00:00", "Predict")
    expect(card).to_contain_text("Extrapolation")
    report.until(lambda: all("extrapolated" in t for t in report.readings("Surface", 0.75)))

    report.give("Predict a whole table…", "new.csv", b"metal,size\nbrass,1\nsteel,2\n")
    expect(card.get_by_role("alert")).to_contain_text("has no column")
    tables = report.server.call("GET", "/datasets")["total"]
    new = as_text([["day", "metal", LOAD], [MARCH, "steel", 4.5], [MARCH, "wood", 2.5]]).encode()
    good, bad = report.csv_of(lambda: report.give("Predict a whole table…", "new.csv", new))
    assert float(good["wear (mg) predicted"]) == pytest.approx(wear(4.5, "steel", MARCH), abs=0.1)
    assert "wood" in bad["problem"]
    expect(card).to_contain_text("1 row could not be predicted")
    assert report.server.call("GET", "/datasets")["total"] == tables


def test_any_row_of_the_leaderboard_can_be_kept(report, study):
    formula = report.page.get_by_role("textbox", name="Formula for heat")
    expect(formula).to_have_value(study["smallest"]["formulas"][1])
    report.card("Leaderboard").get_by_role("button", name="Show all").click()
    report.card("Leaderboard").get_by_role("button", name="mean").click()
    expect(report.card("Report")).to_contain_text("no better than its mean")
    assert report.address["model"] != study["model"]
    report.page.reload()
    expect(report.card("Leaderboard").get_by_role("row", name="Shown")).to_contain_text("mean")
    report.page.go_back()
    expect(report.summary).to_contain_text("±0.0")


def test_the_page_is_accessible_fits_its_screen_and_prints_light(lab, study):
    report = Fitting(lab).visit(f"study={study['id']}").reported()
    for fold in report.page.locator("summary").all():
        fold.click()
    expect(report.button("Make row 2 the header")).to_be_visible()
    for theme, width in (("light", 1366), ("dark", 360)):
        report.page.emulate_media(color_scheme=theme)
        assert report.overflow(width) == 0
        assert report.serious_findings() == []

        report.page.evaluate("dispatchEvent(new Event('beforeprint'))")
        expect(report.card("Table")).to_be_hidden()
        expect(report.card("Report")).to_have_css("background-color", "rgb(255, 255, 255)")
        report.page.evaluate("dispatchEvent(new Event('afterprint'))")
        expect(report.card("Table")).to_be_visible()
