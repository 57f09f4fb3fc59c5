"""The Lessons page, as a student and a teacher use it."""

import json
from functools import partial

import pytest
from playwright.sync_api import expect

from tests.browser.lab import OVERFLOW, Framed
from tests.lessons.files import SAMPLE, edited


def visit(lab, lesson="", step=""):
    lab.page.goto(f"{lab.server.url}/?page=lessons#lesson={lesson}&step={step}")
    expect(lab.page.locator(".lessons")).to_be_visible()
    return lab.page


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def title(page):
    return page.get_by_role("heading", level=2).first


@pytest.fixture
def uploaded(server):
    """Uploads a file, and gives its lesson's id."""
    yield lambda text: server.api.post("/lessons", content=text).raise_for_status().json()["id"]
    for lesson in server.call("GET", "/lessons")["items"]:
        if not lesson["built_in"]:
            server.call("DELETE", f"/lessons/{lesson['id']}")


def test_a_student_works_through_steps_and_a_reload_loses_nothing(lab):
    page = visit(lab)
    total = lab.server.call("GET", "/lessons")["total"]
    expect(page.get_by_role("listitem")).to_have_count(total)
    link(page, "Adaline and the error bowl").click()
    inner = Framed(lab)
    inner.play(3)
    run = inner.pause()
    assert run["spec"]["model"]["kind"] == "adaline"

    verdict, explanation = page.locator(".judgement"), page.get_by_text("What is left is noise")
    page.get_by_label("The gain is too small").check()
    lab.button("Check").click()
    expect(verdict).to_contain_text("Not quite")
    expect(explanation).to_be_hidden()
    page.get_by_label("The points are noisy").check()
    page.keyboard.press("Enter")
    expect(verdict).to_have_text("Right.")

    page.reload()
    expect(page.get_by_label("The points are noisy")).to_be_checked()
    expect(explanation).to_be_visible()
    inner = Framed(lab)
    assert inner.at_rest()["id"] == run["id"]
    with inner.page.expect_navigation():
        lab.button("Reset experiment").click()
    assert inner.session()["epoch"] == 0

    link(page, "Next").click()
    expect(title(page)).to_have_text("The delta rule")
    expect(title(page)).to_be_focused()
    for typed, words in (("half", "Type a number"), ("0.5", "Not quite"), ("−0,5", "Right")):
        page.get_by_role("textbox").fill(typed)
        page.keyboard.press("Enter")
        expect(verdict).to_contain_text(words)
    link(page, "Lessons").click()
    expect(page.get_by_role("listitem").first).to_contain_text("2 of 4 done")
    link(page, "Adaline and the error bowl").click()
    expect(title(page)).to_have_text("The delta rule")


def test_each_other_view_runs_a_live_experiment(lab):
    page = visit(lab, "sums", "sigmoids")
    inner = Framed(lab)
    inner.enter("h₃ → y", -0.3)
    ask = partial(lab.server.call, "POST", f"{inner.path}/predict", {"inputs": [[1]]})
    lab.until(lambda: ask()["outputs"][0][0] == pytest.approx(0.559123, abs=1e-6))  # from §4.3

    visit(lab, "adaline", "bowl")
    expect(title(page)).to_have_text("The bowl")
    inner = Framed(lab)
    inner.play(3)
    expect(inner.card("Error landscape")).to_contain_text("100% of the weights' movement")

    visit(lab, "gains", "momentum")
    expect(title(page)).to_have_text("Momentum")
    expect(Framed(lab).page.get_by_role("row", name="Momentum 0.9")).to_contain_text("last epoch")

    visit(lab, "gains", "map")
    expect(title(page)).to_have_text("The gain map")
    expect(Framed(lab).card("What to run")).to_contain_text("48 runs in")


def test_an_experiment_may_have_more_rows_than_a_shared_link_holds(lab, uploaded):
    rows = [[index / 7] for index in range(400)]
    visit(lab, uploaded(edited('problem = "sine", samples = 30', f"x = {rows}, y = {rows}")))
    assert Framed(lab).session()["spec"]["data"]["x"] == rows


def test_variants_keep_the_locks_and_each_student_has_a_seed_of_their_own(new_lab, uploaded):
    lesson, lab, other = uploaded(SAMPLE), new_lab(), new_lab()
    page = visit(lab, lesson)
    inner = Framed(lab)
    bold = inner.session()
    expect(page.get_by_text(f"Your own seed: {bold['spec']['seed']}")).to_be_visible()
    expect(inner.box("Output gain")).to_be_disabled()
    expect(inner.box("Hidden gain")).to_be_enabled()
    lm = inner.moves_on(page.get_by_role("radio", name="LM").first.check)
    assert (lm["spec"]["trainer"]["kind"], lm["spec"]["seed"]) == ("lm", bold["spec"]["seed"])
    inner.unfold("Stop rules and seed")
    expect(inner.box("Seed")).to_be_disabled()
    assert inner.moves_on(page.get_by_role("radio", name="Bold").check)["id"] == bold["id"]

    inner.play(2)
    link(page, "Next").click()
    assert lab.server.finish(f"/sessions/{bold['id']}")["state"] == "paused"

    visit(other, lesson)
    assert Framed(other).session()["spec"]["seed"] != bold["spec"]["seed"]


HOSTILE = """<img src=x onerror="document.title='hit'"><script>document.title='hit'</script>"""


@pytest.mark.usefixtures("uploaded")
def test_a_teacher_uploads_downloads_and_deletes_and_text_stays_text(new_lab, tmp_path):
    lab = new_lab(refusals=True)
    page, file = visit(lab), tmp_path / "lesson.toml"

    def upload(text):
        file.write_text(text, "utf-8")
        with page.expect_file_chooser() as chooser:
            lab.button("Upload a lesson").click()
        chooser.value.set_files(file)

    upload(edited('"sine"', '"sign"'))
    expect(page.get_by_role("alert")).to_contain_text("Step 1, 'Bold': data.problem")
    text = f"**{HOSTILE}** `{HOSTILE}` [a](javascript:x)\n- {HOSTILE}\n> {HOSTILE}\n```\n{HOSTILE}"
    source = edited('"Press **Play**."', json.dumps(text))
    for words in ("Waves", "Two short steps.", "Bold", "Backprop", "Which is quicker?"):
        source = source.replace(f'"{words}"', json.dumps(HOSTILE))
    upload(source)
    card = page.get_by_role("list", name="Uploaded").get_by_role("listitem")
    with page.expect_download() as download:
        card.get_by_role("link", name="Download").click()
    assert download.value.path().read_text("utf-8") == source

    link(card, HOSTILE).click()
    prose = page.locator(".telling .prose")
    expect(prose.locator("strong, code, li, .displayed")).to_have_text([HOSTILE] * 5)
    expect(page.locator("main :is(img, script), .prose a")).to_have_count(0)

    page.go_back()
    card.get_by_role("button", name="Delete").click()
    lab.button("Delete").click()
    expect(card).to_have_count(0)
    assert all(each["built_in"] for each in lab.server.call("GET", "/lessons")["items"])
    visit(lab, "gone")
    expect(page.get_by_role("alert")).to_have_text("There is no lesson 'gone'.")


def test_it_fits_every_screen_and_axe_finds_nothing_serious_in_either_theme(lab):
    def assert_accessible():
        for theme in ("dark", "light"):
            page.emulate_media(color_scheme=theme)
            assert lab.serious_findings() == [], theme

    page = visit(lab)
    assert_accessible()
    visit(lab, "bumps", "staircase")
    inner = Framed(lab)
    page.get_by_label("That good weights exist").check()
    lab.button("Check").click()
    assert_accessible()
    assert inner.page.evaluate(OVERFLOW) == [0, 0]

    background = "getComputedStyle(document.body).backgroundColor"
    lab.button("Switch between light and dark").click()
    lab.until(lambda: inner.page.evaluate(background) == page.evaluate(background))
    assert [lab.overflow(width) for width in (820, 360)] == [0, 0]
