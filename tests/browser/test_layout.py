"""The page fits its screen, and can be used by everyone."""

from playwright.sync_api import expect

from tests.browser.lab import LAPTOP, OVERFLOW, link


def test_it_fits_a_laptop_and_never_scrolls_sideways_on_smaller_screens(lab):
    lab.open(link(data={"problem": "fap2d", "split": {"validation": 0.2, "test": 0.2}}))
    expect(lab.page.get_by_text("Earlier runs stay here")).to_be_in_viewport(ratio=1)
    lab.unfold("More about the trainer")
    assert lab.page.viewport_size == LAPTOP
    assert lab.page.evaluate(OVERFLOW) == [0, 0]
    assert [lab.overflow(width) for width in (1024, 820, 360)] == [0, 0, 0]


def test_axe_finds_nothing_serious_in_either_theme_and_the_chosen_one_is_remembered(lab):
    background = "getComputedStyle(document.body).backgroundColor"
    lab.open(link(trainer={"kind": "backprop", "gain_output": 5})).play(3)
    lab.moves_on(lab.button("One unit more in layer 1").click)
    lab.notice.get_by_role("button").wait_for()
    lab.pause()
    for fold in lab.page.locator("summary:visible").all():
        fold.click()

    def assert_accessible():
        assert lab.serious_findings() == []
        lab.button("Share").click()
        lab.page.get_by_role("dialog").wait_for()
        assert lab.serious_findings() == []
        lab.page.keyboard.press("Escape")

    assert_accessible()
    light, chart = lab.page.evaluate(background), lab.pixels("Weights")
    lab.button("Switch between light and dark").click()
    assert lab.pixels("Weights") != chart
    assert_accessible()
    lab.page.reload()
    assert lab.live().page.evaluate(background) != light
