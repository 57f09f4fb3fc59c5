from contextlib import ExitStack

import pytest

from tests.browser.chromium import chromium
from tests.browser.lab import LAPTOP, Lab

WITHOUT_WEBGL = """
    const getContext = HTMLCanvasElement.prototype.getContext;
    HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
        return kind.startsWith("webgl") ? null : getContext.call(this, kind, ...rest);
    };
"""


# Playwright's sync API keeps an event loop running, which must end before other tests start theirs.
@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="package")
def idle_pages():
    """Pages that earlier tests have left. One that has the dashboard's code starts sooner."""
    return []


def wipe(page):
    """Leave no trace of a test, and say whether the page can serve another."""
    if page.is_closed() or not page.url.startswith("http") or len(page.context.pages) > 1:
        return False
    page.context.set_offline(False)
    page.unroute_all()
    page.goto(page.evaluate("new URL('icon.svg', location).href"))
    page.evaluate("localStorage.clear(), sessionStorage.clear()")
    page.context.clear_cookies()
    page.set_viewport_size(LAPTOP)
    return True


@pytest.fixture
def new_lab(browser, idle_pages, server):
    """Makes Labs in empty profiles. None may log an error or call anything but its server.

    The browser itself logs each refused or failed request, which `refusals` lets pass. WebGL in
    software is slow to start, so only tests that look at 3-D ask for it.
    """
    faults = []

    def make(server=server, refusals=False, webgl=False, color_scheme="light", script=None):
        plain = not webgl and not script
        if plain and idle_pages:
            page = idle_pages.pop()
        else:
            context = browser.new_context(viewport=LAPTOP)
            context.add_init_script(("" if webgl else WITHOUT_WEBGL) + (script or ";"))
            page = context.new_page()
        page.emulate_media(color_scheme=color_scheme)

        def logged(message):
            refusal = message.text.startswith(("Failed to load resource", "WebSocket connection"))
            if message.type == "error" and not (refusals and refusal):
                faults.append(f"{message.text} {message.location['url']}")

        def called(call):
            url = call.url.removeprefix("blob:").replace("ws:", "http:", 1)
            if url.startswith("http") and not url.startswith(server.url):
                faults.append(f"A call to {call.url}")

        def release():
            for event, listener in listeners.items():
                page.remove_listener(event, listener)
            if plain and server.process.poll() is None and wipe(page):
                idle_pages.append(page)
            else:
                page.context.close()

        listeners = {"console": logged, "request": called, "websocket": called}
        listeners["pageerror"] = lambda error: faults.append(error.stack)
        for event, listener in listeners.items():
            page.on(event, listener)
        stack.callback(release)
        return Lab(page, server)

    with ExitStack() as stack:
        yield make
    assert faults == []
    # A run in the Lab has no end of its own.
    for session in server.call("GET", "/sessions")["items"]:
        if session["state"] == "running":
            server.api.post(f"/sessions/{session['id']}/pause")


@pytest.fixture
def lab(new_lab):
    return new_lab()
