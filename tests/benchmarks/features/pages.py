"""Opening the dashboard's pages, each time in a fresh profile."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache

from playwright.sync_api import Browser, expect

from tests.benchmarks.features.timing import Feature
from tests.browser.chromium import chromium
from tests.browser.lab import LAPTOP, Lab
from tests.server import Server

opened = ExitStack()  # closed when the benchmark ends


@cache
def _browser() -> Browser:
    return opened.enter_context(chromium())


def showing(selector: str) -> Callable[[Lab], object]:
    return lambda lab: lab.page.locator(selector).first.wait_for()


def at_epoch(epoch: int) -> Callable[[Lab], object]:
    return lambda lab: expect(lab.epoch_reading).to_have_text(f"{epoch:,}")


def page(
    server: Server, name: str, needs: int, address: str, ready: Callable[[Lab], object]
) -> Feature:
    """From entering the address to the frame after the page is ready."""
    labs: list[Lab] = []

    def fresh() -> None:
        labs.append(Lab(_browser().new_page(viewport=LAPTOP), server))

    def visit() -> None:
        lab = labs.pop()
        lab.page.goto(f"{server.url}/{address}")
        ready(lab)
        lab.page.evaluate("new Promise(requestAnimationFrame)")

    def again() -> None:
        for context in _browser().contexts:
            context.close()
        fresh()

    return Feature(f"Page: {name}", needs, visit, again)


def close_pages() -> None:
    if _browser.cache_info().currsize:
        for context in _browser().contexts:
            context.close()
