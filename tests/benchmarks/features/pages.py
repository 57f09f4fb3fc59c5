"""Opening the dashboard's pages, each time in a fresh profile."""

from contextlib import ExitStack
from functools import cache

from playwright.sync_api import Browser

from tests.benchmarks.features.timing import Feature
from tests.browser.chromium import chromium
from tests.browser.lab import LAPTOP
from tests.server import Server

# Playwright's own waits look less and less often.
SHOWN = """async ([selector, text]) => {
    const deadline = performance.now() + 120_000;
    const ready = (found) => found && (text === null || found.textContent === text);
    while (!ready(document.querySelector(selector))) {
        if (performance.now() > deadline) throw new Error(`${selector} never showed ${text}`);
        await new Promise(requestAnimationFrame);
    }
    await new Promise(requestAnimationFrame);
}"""

opened = ExitStack()  # closed when the benchmark ends


@cache
def _browser() -> Browser:
    return opened.enter_context(chromium())


def close_pages() -> None:
    if _browser.cache_info().currsize:
        for context in _browser().contexts:
            context.close()


def page(
    server: Server, name: str, needs: int, address: str, selector: str, text: str | None = None
) -> Feature:
    """From entering the address to the frame after an element is shown."""

    def fresh() -> None:
        close_pages()
        _browser().new_page(viewport=LAPTOP)

    def visit() -> None:
        tab = _browser().contexts[0].pages[0]
        tab.goto(f"{server.url}/{address}")
        tab.evaluate(SHOWN, [selector, text])

    return Feature(f"Page: {name}", needs, visit, fresh)


def lab(server: Server, needs: int, path: str) -> Feature:
    """Until the session's newest epoch is shown."""
    session = server.call("GET", path)
    reading = ".epoch .value", f"{session['epoch']:,}"
    return page(server, "the Lab", needs, f"#session={session['id']}", *reading)


def library(server: Server, needs: int) -> Feature:
    return page(server, "the Library", needs, "?page=library#shelf=sessions", ".holdings a")
