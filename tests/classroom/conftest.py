from itertools import count

import pytest

from tests.server import Server

TOKEN = "the-owners-token"
_numbers = count(1)


@pytest.fixture(scope="session")
def school(tmp_path_factory):
    """A classroom server that logs every request, as a client with no token sees it."""
    env = {
        "APPROXLAB_TOKEN": TOKEN,
        "APPROXLAB_LOG_LEVEL": "debug",
        "APPROXLAB_STUDENT_BYTES": "1000000",
        "APPROXLAB_STUDENT_SOCKETS": "3",
    }
    with Server(tmp_path_factory.mktemp("school") / "data", "--classroom", env=env) as running:
        yield running
    assert "Traceback" not in running.log.read_text()


@pytest.fixture
def owner(school):
    return school.bearer(TOKEN)


@pytest.fixture
def guest(school, owner):
    return school.bearer(owner.call("GET", "/classroom")["join_token"])


@pytest.fixture
def enrol(school, owner, guest):
    """Gives a new student's view of the server. They are removed afterwards."""
    ids = []

    def join(name=None):
        workspace = guest.call("POST", "/workspaces", {"name": name or f"Student {next(_numbers)}"})
        student = school.bearer(workspace["token"])
        student.id, student.token = workspace["id"], workspace["token"]
        ids.append(student.id)
        return student

    yield join
    for id in ids:
        assert owner.api.delete(f"/workspaces/{id}").status_code in (204, 404)
