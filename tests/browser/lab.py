"""The Lab as a user sees it: by roles, labels and pixels."""

import csv
import json
from urllib.parse import parse_qs, urlencode, urlsplit

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

LAPTOP = {"width": 1366, "height": 768}
PATIENCE_MS = 20_000
OVERFLOW = """() => {
    const { scrollWidth, clientWidth, scrollHeight, clientHeight } = document.documentElement;
    return [scrollWidth - clientWidth, scrollHeight - clientHeight];
}"""

expect.set_options(timeout=PATIENCE_MS)


def link(**setup):
    """The fragment of an address that sets up a new run."""
    return "#" + urlencode({"setup": json.dumps({"stop": {"epochs": None}, "pace": 60} | setup)})


class Lab:
    def __init__(self, page, server):
        self.page, self.server = page, server
        page.set_default_timeout(PATIENCE_MS)
        self.notice = page.locator(".notice")
        self.connection = page.locator(".connection")
        self.epoch_reading = page.locator(".epoch .value")

    def open(self, address=""):
        self.page.goto(f"{self.server.url}/{address}")
        return self.live()

    def live(self):
        expect(self.connection).to_have_text("Live")
        return self

    @property
    def path(self):
        """The API path of the session in the address bar."""
        fragment = urlsplit(self.page.evaluate("location.href")).fragment
        return "/sessions/" + parse_qs(fragment)["session"][0]

    @property
    def epoch(self):
        return int(self.epoch_reading.inner_text().replace(",", ""))

    def session(self):
        return self.server.call("GET", self.path)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def card(self, name):
        return self.page.get_by_role("region", name=name)

    def box(self, name):
        return self.page.get_by_role("spinbutton", name=name, exact=True)

    def enter(self, name, value):
        self.box(name).fill(str(value))
        self.box(name).press("Enter")

    def choose(self, name, value):
        self.page.get_by_role("combobox", name=name, exact=True).select_option(value)

    def view(self, card, name):
        self.card(card).get_by_role("radio", name=name, exact=True).check()

    def tab(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()
        self.page.get_by_role("tabpanel", name=name, exact=True).wait_for()

    def unfold(self, name):
        self.page.get_by_text(name, exact=True).click()

    def until(self, condition):
        for _ in range(PATIENCE_MS // 25):
            if result := condition():
                return result
            self.page.wait_for_timeout(25)
        raise AssertionError("The condition never held")

    def moves_on(self, action):
        """Do something that opens another session, and return that session."""
        before = self.path
        action()
        self.until(lambda: self.path != before)
        self.painted()
        return self.session()

    def reach(self, epoch):
        self.until(lambda: self.epoch >= epoch)

    def play(self, epochs):
        goal = self.epoch + epochs
        self.button("Play").click()
        self.reach(goal)

    def pause(self):
        """Pause, and return the session once the page shows its last epoch."""
        self.button("Pause").click()
        return self.at_rest()

    def at_rest(self):
        session = self.server.finish(self.path)
        expect(self.epoch_reading).to_have_text(f"{session['epoch']:,}")
        self.painted()
        return session

    def painted(self):
        """Wait until every chart has had its turn to paint."""
        self.page.evaluate(
            "async () => { for (let i = 0; i < 8; i++) await new Promise(requestAnimationFrame); }"
        )

    def overflow(self, width=None):
        """How far the page scrolls sideways, on a screen of this width if one is given."""
        if width:
            self.page.set_viewport_size({"width": width, "height": 800})
        self.painted()
        return self.page.evaluate(OVERFLOW)[0]

    def serious_findings(self):
        return [
            (violation["id"], [node["html"] for node in violation["nodes"]])
            for violation in Axe().run(self.page).response["violations"]
            if violation["impact"] in ("serious", "critical")
        ]

    def pixels(self, card):
        self.painted()
        canvases = self.card(card).locator("canvas")
        return hash(tuple(canvases.evaluate_all("all => all.map(each => each.toDataURL())")))

    def readings(self, card, height=0.5):
        """The different texts that a pointer reads as it crosses a chart, from left to right."""
        sweep = """(chart, height) => {
            const box = chart.getBoundingClientRect(), tip = chart.querySelector(".tip");
            const texts = new Set(), clientY = box.top + height * box.height;
            for (let clientX = box.left; clientX < box.right; clientX += 0.5) {
                chart.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY }));
                if (!tip.hidden) texts.add(tip.textContent.replaceAll("−", "-"));
            }
            chart.dispatchEvent(new PointerEvent("pointerleave"));
            return [...texts];
        }"""
        self.painted()
        return self.card(card).locator(".chart").evaluate(sweep, height)

    def curve(self):
        """Each epoch on the learning curves, with the values that hovering there shows."""
        hovered = [text.split("\n") for text in self.readings("Learning curves")]
        return {
            int(epoch.split()[1].replace(",", "")): [
                float(line.split()[-1].replace(",", ""))
                for line in lines
                if not line.startswith("at ")
            ]
            for epoch, *lines in hovered
        }

    def save(self, card, form):
        self.painted()
        self.card(card).get_by_role("button", name="Save").click()
        with self.page.expect_download() as download:
            self.card(card).get_by_role("button", name=form).click()
        return download.value.path()

    def table(self, card):
        return list(csv.DictReader(self.save(card, "CSV").read_text("utf-8").splitlines()))


class Framed(Lab):
    """The Lab inside the open step."""

    def __init__(self, outer):
        frame = outer.page.locator("iframe").element_handle().content_frame()
        frame.set_default_timeout = lambda _: None  # a frame has its page's
        super().__init__(frame, outer.server)
        self.page.locator(".lab").wait_for()

    @property
    def path(self):
        """After a switch the address has only a setup, until its session is made."""
        self.until(lambda: "session=" in self.page.evaluate("location.hash"))
        return super().path
