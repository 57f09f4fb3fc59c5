"""Joining, handing in, the Class page, read-only links and limits, all under a path prefix."""

import csv
import socket
from itertools import count

import pytest
from playwright.sync_api import expect

from tests.browser.lab import Framed, Lab, link
from tests.server import Server

TOKEN = "open-sesame-0123456789"
SMALL = {"data": {"problem": "sine", "samples": 20}, "model": {"hidden": [2]}}
SMALL["trainer"] = {"kind": "backprop"}  # which never finds that it has converged
ENDLESS = SMALL | {"stop": {"epochs": None}, "pace": 5}
NOISY = "The points are noisy"
HIDE = "Object.defineProperty(document, 'hidden', { value: true })"
_numbers = count(1)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A classroom, as its owner sees it. A page that calls anything outside the prefix fails."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}/maths/lab"
    env = {"APPROXLAB_PUBLIC_URL": url, "APPROXLAB_STUDENT_BYTES": "300000"}
    school = Server(
        tmp_path_factory.mktemp("school") / "data", "--classroom", "--token", TOKEN, env=env
    )
    school.port = port
    with school:
        school.url = url
        yield school.bearer(TOKEN)
    assert "Traceback" not in school.log.read_text()


@pytest.fixture
def student(server):
    """A new student's view of the server."""
    workspace = server.call("POST", "/workspaces", {"name": f"<b>Student {next(_numbers)}"})
    view = server.bearer(workspace["token"])
    view.id, view.name, view.token = workspace["id"], workspace["name"], workspace["token"]
    yield view
    server.api.delete(f"/workspaces/{view.id}")


def states(student):
    return [session["state"] for session in student.call("GET", "/sessions")["items"]]


def text_in(lab, name):
    return lab.page.get_by_role("textbox", name=name).input_value()


def refused(lab):
    """The calls of this page that the server turned down."""
    calls = lab.page.evaluate(
        "performance.getEntriesByType('resource').map((each) => each.toJSON())"
    )
    return [call["name"] for call in calls if call["responseStatus"] >= 400]


def assert_no_token_shows(lab, token):
    addresses = "navigation.entries().map((entry) => entry.url) + document.cookie"
    assert token not in lab.page.evaluate(addresses)


def test_two_students_share_a_computer_and_one_hands_in(new_lab, server):
    lab = new_lab(refusals=True)
    page, invitation = lab.page, server.call("GET", "/classroom")["join_token"]

    def join(name):
        page.get_by_label("Your name").fill(name)
        page.keyboard.press("Enter")

    page.goto(f"{server.url}/#token={invitation}")
    expect(page.get_by_label("Your name")).to_be_focused()
    page.reload()
    assert_no_token_shows(lab, invitation)
    join("Ada")
    personal = text_in(lab, "Personal link")
    page.goto(f"{server.url}/?page=lessons#lesson=adaline")
    page.get_by_label(NOISY).check()
    inner = Framed(lab)
    inner.button("Step one epoch").click()
    inner.reach(1)
    lab.button("Hand in…").click()
    expect(page.get_by_role("definition")).to_have_text([NOISY, *["Not answered"] * 3])
    assert lab.serious_findings() == []
    lab.button("Hand in").click()
    expect(page.locator(".handing")).to_contain_text("Handed in")
    handin = server.call("GET", "/handins")["items"][0]
    assert (handin["workspace"]["name"], handin["epoch"]) == ("Ada", 1)
    assert (handin["answers"][0]["answer"], handin["answers"][0]["correct"]) == (NOISY, True)

    inner.button("Play").click()
    inner.reach(2)
    run = inner.path
    page.get_by_role("link", name="Lessons").click()
    assert server.finish(run)["state"] == "paused"
    expect(page.get_by_role("listitem").first).to_contain_text("Handed in")
    expect(lab.button("Upload a lesson")).to_have_count(0)

    page.goto(f"{server.url}/#token={invitation}")
    expect(page.get_by_role("link", name="Continue as Ada")).to_be_visible()
    join("Ada")
    expect(page.get_by_role("alert")).to_contain_text("Ada")
    join("Bob")
    page.get_by_role("link", name="Start the lessons").click()
    expect(page.get_by_role("listitem").first).not_to_contain_text("Handed in")
    page.get_by_role("link", name="Adaline").click()
    expect(page.get_by_label(NOISY)).not_to_be_checked()
    Framed(lab)
    lab.button("Account: Bob").click()
    lab.button("Sign out").click()

    expect(page.get_by_role("heading", name="needs a token")).to_be_visible()
    page.evaluate("localStorage.clear()")  # as on another computer
    page.goto(f"{server.url}/?page=lessons#lesson=adaline")
    page.get_by_label("Token").fill("wrong")
    lab.button("Sign in").click()
    expect(page.get_by_role("alert")).to_contain_text("does not work")
    page.get_by_label("Token").fill(personal)
    lab.button("Sign in").click()
    expect(page.get_by_label(NOISY)).to_be_checked()

    lab.button("Account: Ada").click()
    lab.button("New link…").click()
    lab.button("Replace").click()
    expect(page.get_by_role("dialog")).to_have_count(1)
    old, new = (each.split("=")[-1] for each in (personal, text_in(lab, "Personal link")))
    assert server.bearer(old).api.get("/me").status_code == 401
    assert page.evaluate("fetch('api/v1/me').then((r) => r.json())")["workspace"]["token"] == new


def test_the_teacher_reads_hand_ins_watches_without_steering_and_removes(new_lab, server, student):
    path, session = student.train(**SMALL, stop={"epochs": 7})
    step = student.call("GET", "/lessons/adaline")["steps"][0]["id"]
    work = {"lesson": "adaline", "answers": {step: NOISY}, "session": session["id"]}
    student.call("POST", "/handins", work)
    at_hand = server.bearer(TOKEN)  # by a name that the links for students must not take over
    at_hand.url = server.url.replace("127.0.0.1", "localhost")
    lab = new_lab(at_hand, color_scheme="dark")
    page = lab.page
    page.goto(f"{at_hand.url}/?page=class#token={TOKEN}")
    row = lab.card("Hand-ins").get_by_role("row", name=student.name)
    expect(row).to_contain_text("1 right, 3 blank")
    assert_no_token_shows(lab, TOKEN)
    assert lab.serious_findings() == []
    with page.expect_download() as download:
        lab.button("Download CSV").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert (student.name, "7") in [(each["student"], each["epoch"]) for each in rows]

    old = text_in(lab, "Join link")
    lab.button("New join link…").click()
    lab.button("Replace").click()
    lab.until(lambda: text_in(lab, "Join link") != old)
    invitation = text_in(lab, "Join link")
    assert invitation == f"{server.url}/#token={server.call('GET', '/classroom')['join_token']}"
    expect(lab.card("Class")).to_contain_text("opens on this computer only")

    row.get_by_role("button", name="Read").click()
    expect(page.get_by_role("definition").first).to_have_text(f"{NOISY}Right")
    page.get_by_role("link", name="Open the run").click()
    expect(lab.notice).to_contain_text(f"as {student.name} handed it in")
    expect(lab.epoch_reading).to_have_text("7")

    page.get_by_role("link", name="Library").click()
    page.get_by_role("link", name="Sessions 0").click()
    lab.choose("Whose work", student.id)
    expect(page.locator(".holdings .stored")).to_contain_text("kB")
    page.locator(".holdings a").click()
    expect(lab.live().notice).to_contain_text(f"watching {student.name}")
    expect(lab.page.get_by_role("combobox", name="Trainer")).to_be_disabled()
    page.keyboard.press("Space")
    with page.expect_event("load"):
        lab.button("Make a copy").click()
    assert (lab.live().session()["workspace_id"], lab.session()["epoch"]) == ("owner", 7)
    expect(lab.page.get_by_role("combobox", name="Trainer")).to_be_enabled()
    assert student.call("GET", path) == session

    page.get_by_role("link", name="Class").click()
    lab.button(f"Link of {student.name}").click()
    lab.button("New link…").click()
    lab.button("Replace").click()
    expect(page.get_by_role("dialog")).to_have_count(1)
    assert student.token not in text_in(lab, "Personal link")
    assert student.api.get("/me").status_code == 401
    page.keyboard.press("Escape")
    assert lab.overflow(375) == 0
    lab.button(f"Remove {student.name}").click()
    expect(page.get_by_role("dialog")).to_contain_text("1 hand-in")
    lab.button("Remove").click()
    expect(page.get_by_role("row", name=student.name)).to_have_count(0)
    assert server.api.get(path).status_code == 404

    page.goto(invitation.replace(server.url, at_hand.url))
    expect(page.get_by_text("Joining signs the owner out")).to_be_visible()


def test_a_read_only_link_watches_until_it_is_revoked(new_lab, student):
    lab = new_lab(student).open(f"{link(**ENDLESS)}&token={student.token}")
    lab.play(1)
    lab.button("Code").click()
    assert student.token not in text_in(lab, "curl") + text_in(lab, "Python")
    lab.page.keyboard.press("Escape")
    lab.button("Share").click()
    lab.button("Make a link").click()
    expect(lab.button("Copy: Read-only link")).to_be_focused()
    address = text_in(lab, "Read-only link")

    viewer = new_lab(student, refusals=True)
    viewer.page.goto(address)
    viewer.live().page.reload()
    expect(viewer.live().notice).to_contain_text("watching a shared run")
    assert_no_token_shows(viewer, address.split("=")[-1])
    expect(
        viewer.page.locator(".side, .transport").locator(":enabled:not(fieldset, option)")
    ).to_have_count(0)
    viewer.page.keyboard.press("Space")
    viewer.reach(viewer.epoch + 1)
    viewer.enter("Go to epoch", 1)
    expect(viewer.epoch_reading).to_have_text("1")
    assert states(student) == ["running"]
    assert refused(viewer) == []

    lab.button("Revoke").click()
    expect(viewer.page.get_by_role("alert")).to_contain_text("revoked the link")


def test_ordinary_use_stays_within_a_students_share_and_a_limit_has_a_way_out(new_lab, student):
    lab = new_lab(student, refusals=True).open(f"{link(**ENDLESS)}&token={student.token}")
    for _ in range(2):
        lab.moves_on(lab.button("One unit more in layer 1").click)
    lab.until(lambda: states(student) == ["paused"])
    lab.page.go_back()
    expect(lab.box("Units in layer 1")).to_have_value("3")
    lab.play(1)
    lab.moves_on(lab.button("Add a layer").click)
    lab.until(lambda: states(student) == ["running", "paused"])

    for _ in range(2):
        student.create(**ENDLESS)
    lab.page.evaluate(HIDE)
    other = Lab(lab.page.context.new_page(), student).open(link(**ENDLESS))
    other.play(1)
    assert lab.session()["state"] == "paused"
    other.page.reload()
    other.live().reach(other.epoch + 2)

    lab.button("Play").click()
    expect(lab.notice).to_contain_text("4 running sessions is over the limit of 3")
    path = other.path
    other.page.goto(f"{student.url}/icon.svg")
    assert student.finish(path)["state"] == "paused"
    other.page.close()
    lab.button("Pause my other runs, and play").click()
    lab.until(lambda: states(student) == ["paused"] * 3 + ["running", "paused"])

    student.call("PATCH", lab.path, {"pace": None})
    expect(lab.notice).to_contain_text("no room")
    lab.button("Add a layer").click()
    lab.button("Make room in the Library").click()
    expect(lab.card("Storage")).to_contain_text("of 300 kB used in your workspace")
    expect(lab.card("Storage")).to_contain_text("Full:")


def test_a_map_waits_for_room_and_out_of_sight_gives_way_to_a_race(new_lab, student):
    long = {
        "base": SMALL | {"stop": {"epochs": 5_000_000}},
        "vary": {"seed": [0]},
    }
    studies = [student.call("POST", "/studies", {"kind": "sweep", **long}) for _ in range(2)]
    lab = new_lab(student, refusals=True)
    setup = link(**SMALL, stop={"epochs": 5_000_000})
    lab.open(f"?view=map&start{setup}&token={student.token}")
    status = lab.page.locator(".compare:visible").get_by_role("status")
    expect(lab.page.locator(".compare:visible")).to_contain_text("as soon as there is room")
    student.call("DELETE", f"/studies/{studies[0]['id']}")
    expect(status).to_contain_text("runs done")
    lab.tab("Race")
    lab.button("Run the race").click()
    expect(status).to_contain_text("runs done")
    lab.tab("Gain map")
    expect(status).to_contain_text("Stopped after")
