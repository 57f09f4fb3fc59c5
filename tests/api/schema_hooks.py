"""Hooks that take Schemathesis past 404, and keep what it starts short. It loads them itself."""

import json
import os
from contextlib import suppress
from itertools import count, cycle
from zlib import crc32

import httpx
import schemathesis

LONGEST_WAIT = 0.05  # seconds
URL, OWNER, STUDENT, KNOWN, BODIES = json.loads(os.environ["SCHEMA_TEST"])
NAMES = {
    "dataset": "datasets",
    "session": "sessions",
    "lesson": "lessons",
    "workspace": "workspaces",
}
owner, student = (
    httpx.Client(base_url=f"{URL}/api/v1", headers=who, timeout=120, trust_env=False, verify=False)
    for who in (OWNER, STUDENT)
)
_numbers = count()


def spare(kind):
    """A new item, for a call that uses one up."""
    client = owner if kind in ("lessons", "workspaces") else student
    path = f"/sessions/{KNOWN['sessions'][0]}/model" if kind == "models" else f"/{kind}"
    body = {
        "sessions": '{"paused": true}',
        "models": "{}",
        "workspaces": f'{{"name": "Student {next(_numbers)}"}}',
    }.get(kind) or BODIES[path]
    response = client.post(path, content=body, headers={"content-type": "application/json"})
    return response.raise_for_status().json()["id"]


_held_out = {"problem": "sinc", "split": {"validation": 0.2, "test": 0.2}}
_bumps = {"data": _held_out, "model": {"kind": "rbf"}, "paused": True}
KNOWN["sessions"].append(student.post("/sessions", json=_bumps).json()["id"])
KNOWN["lessons"].append("gains")
KNOWN["workspaces"].append(student.get("/me").json()["workspace"]["id"])


@schemathesis.auth(refresh_interval=None)
class InTurn:
    """The student, who has most of the items, and the owner."""

    turns = cycle((STUDENT, OWNER))

    def get(self, case, context):
        return next(self.turns)

    def set(self, case, headers, context):
        case.headers["Authorization"] = headers["authorization"]


def real(kind, made_up, case):
    """Mostly an id that exists. The same case always gets the same one."""
    draw = crc32(ascii((made_up, case.query, case.body)).encode())
    if not isinstance(made_up, str) or made_up in KNOWN[kind] or draw % 7 == 6:
        return made_up
    return KNOWN[kind][draw % len(KNOWN[kind])]


def fill_in(values, case):
    if isinstance(values, dict):
        for name, value in values.items():
            if name in NAMES:
                values[name] = real(NAMES[name], value, case)
            fill_in(value, case)


schemathesis.serializer.alias("application/toml", "text/plain")


@schemathesis.hook
def before_call(context, case, kwargs):
    path = case.operation.path.removeprefix("/api/v1/")
    kind = path.partition("/")[0]
    if "id" in (case.path_parameters or ()):
        id = real(kind, str(case.path_parameters["id"]), case)
        spends = (case.method, path) in (
            ("DELETE", f"{kind}/{{id}}"),
            ("POST", "workspaces/{id}/link"),
        )
        case.path_parameters["id"] = spare(kind) if spends and id in KNOWN[kind] else id
    fill_in(case.query, case)
    fill_in(case.body, case)
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        if LONGEST_WAIT < float(case.query["wait"]) <= 86_400:
            case.query["wait"] = LONGEST_WAIT


@schemathesis.hook
def after_call(context, case, response):
    """What was made is asked about in its turn, and nothing is left running."""
    if response.status_code not in (200, 201) or case.method not in ("POST", "PATCH"):
        return
    made, path = response.json(), case.operation.path
    kind = "models" if path.endswith("/model") else path.split("/")[3]
    if made.get("state") in ("queued", "running"):
        item = f"/{kind}/{made['id']}"
        owner.get(item, params={"wait": LONGEST_WAIT})
        owner.post(f"{item}/{'pause' if kind == 'sessions' else 'stop'}")
    students = response.request.headers["authorization"] == STUDENT["authorization"]
    if response.status_code == 201 and (students or kind == "lessons"):  # so both may use it
        KNOWN[kind].append(made["id"])
