"""Fit data as a user sees it, and small tables whose truth is known."""

import csv
from datetime import date, timedelta
from urllib.parse import parse_qsl, urlsplit

import numpy as np
from playwright.sync_api import expect

from tests.browser.lab import Lab

DROP = """([name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
BONUS = {"brass": 0, "steel": 5}
FIRST_DAY = date(2024, 1, 1)


def wear(load, metal, day):
    return 10 + 2 * load + BONUS[metal] + (day - FIRST_DAY).days / 50


def wear_rows(count=30):
    """A header, then rows of `wear` with a little noise, and a second target."""
    rng = np.random.default_rng(0)
    rows = [["run", "load (kN)", "metal", "day", "heat", "wear (mg)"]]
    for run, load in enumerate(rng.permutation(np.linspace(1, 9, count)).round(2).tolist()):
        metal, day = list(BONUS)[run % 2], FIRST_DAY + timedelta(int(rng.integers(200)))
        heat, worn = np.array([100 - 3 * load, wear(load, metal, day)]) + rng.normal(0, 0.02, 2)
        rows.append([run + 1, load, metal, day, round(float(heat), 3), round(float(worn), 3)])
    return rows


def as_text(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def upload(server, name, text):
    response = server.api.post("/datasets", params={"name": name}, content=text.encode())
    return response.raise_for_status().json()["id"]


def fitted(server, name, text, **columns):
    """A finished auto-fit of a table."""
    data = {"dataset": upload(server, name, text), **columns}
    study = server.call("POST", "/studies", {"data": data, "name": name})
    return server.finish(f"/studies/{study['id']}")


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


class Fitting(Lab):
    def __init__(self, lab):
        super().__init__(lab.page, lab.server)
        self.summary = self.page.locator(".summary")

    def visit(self, fragment="", page="fit"):
        self.page.goto(f"{self.server.url}/?page={page}#{fragment}")
        expect(self.page.locator(".document")).to_be_visible()
        return self

    @property
    def address(self):
        return dict(parse_qsl(urlsplit(self.page.evaluate("location.href")).fragment))

    def card(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def drop(self, name, content):
        self.page.evaluate(DROP, [name, list(content)])

    def give(self, button, name, content):
        with self.page.expect_file_chooser() as chooser:
            self.button(button).click()
        chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})

    def tick(self, name):
        return self.page.get_by_role("checkbox", name=name, exact=True)

    def setting(self, name, card="Profiler"):
        return (
            self.card(card).locator("input, select").and_(self.page.get_by_label(name, exact=True))
        )

    def set(self, name, value, card="Profiler"):
        self.setting(name, card).fill(str(value))
        self.setting(name, card).press("Enter")

    def predicts(self, value, card="Profiler", target=0, within=0.15):
        figure = self.card(card).locator(".figure strong").nth(target)
        self.until(lambda: abs(number(figure.inner_text()) - value) < within)

    def reported(self):
        """Wait for the whole report."""
        expect(self.card("Predict").locator(".figure").first).to_be_visible()
        self.painted()
        return self

    def download(self, action):
        with self.page.expect_download() as download:
            action()
        return download.value

    def csv_of(self, action):
        text = self.download(action).path().read_text("utf-8-sig")
        return list(csv.DictReader(text.splitlines()))
