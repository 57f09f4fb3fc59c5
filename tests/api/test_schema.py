"""The OpenAPI document, and Schemathesis against a real classroom server.

For a deeper search, give its options, as in SCHEMATHESIS='--max-examples 30 --seed 1'.
"""

import json
import os
import shlex
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import jsonschema_rs
import pytest

from tests.server import Server

TOKEN = "the-owners-token"
LIMITS = {
    "MAX_EPOCHS": 1000, "MAX_ROWS": 500, "MAX_WEIGHTS": 300, "MAX_RUNS": 12,
    "MAX_STUDENTS": 10_000, "STUDENT_RUNNING": 50, "STUDENT_STUDIES": 20,
}  # fmt: skip
CHECKS = (
    "not_a_server_error", "status_code_conformance", "content_type_conformance",
    "response_headers_conformance", "response_schema_conformance", "negative_data_rejection",
    "unsupported_method", "allow_header_conformance", "ignored_auth",
)  # fmt: skip
CONFIG = """
generation.with-security-parameters = false  # or most negative cases only lack the token
checks.negative_data_rejection.expected-statuses = [400, 403, 404, 405, 409, 413, 415, 422]
"""
BRIEFLY = "--generation-deterministic --phases fuzzing --max-examples 3"


@pytest.fixture(scope="module")
def owner(tmp_path_factory):
    env = {f"APPROXLAB_{name}": str(limit) for name, limit in LIMITS.items()}
    folder = tmp_path_factory.mktemp("schema") / "data"
    with Server(folder, "--classroom", "--token", TOKEN, env=env) as server:
        yield server.bearer(TOKEN)
    # Schemathesis begins by trying a NUL in a header.
    assert [
        line for line in server.log.read_text().splitlines() if "Invalid HTTP" not in line
    ] == []


@pytest.fixture(scope="module")
def student(owner):
    return owner.bearer(owner.call("POST", "/workspaces", {"name": "Ben"})["token"])


@pytest.fixture(scope="module")
def document(owner):
    return owner.call("GET", f"{owner.url}/openapi.json")


def conforming(document, method, path, response):
    """The JSON of a call that must succeed, and be as the document says."""
    assert response.is_success, (path, response.text)
    described = document["paths"][f"/api/v1{path}"][method]["responses"][str(response.status_code)]
    schema = described["content"]["application/json"]["schema"]
    jsonschema_rs.validate(schema | {"components": document["components"]}, response.json())
    return response.json()


def examples(document):
    """Each one's method, path, type and body. What needs an id comes after what makes it."""
    for path in sorted(document["paths"], key=lambda p: ("{id}" in p, "/models/" in p, p)):
        for method, operation in document["paths"][path].items():
            for media, body in operation.get("requestBody", {}).get("content", {}).items():
                for example in body.get("examples", {}).values():
                    value = example["value"]
                    text = value if isinstance(value, str) else json.dumps(value)
                    yield method, path.removeprefix("/api/v1"), media, text


@pytest.fixture(scope="module")
def made(owner, student, document):
    """The ids of what the document's examples make, by kind. Each example must succeed."""
    ids = defaultdict(list)
    for method, path, media, text in examples(document):
        kind = path.split("/")[1]
        client = owner if kind in ("lessons", "workspaces") else student
        address = path.format(id=ids[kind][0]) if "{id}" in path else path
        response = client.api.request(
            method, address, content=text, headers={"content-type": media}
        )
        answer = conforming(document, method, path, response)
        if response.status_code == 201:
            kind = "models" if path.endswith("/model") else kind
            ids[kind].append(answer["id"])
            if kind in ("sessions", "studies"):
                client.finish(f"/{kind}/{ids[kind][-1]}")
    return ids


def test_the_examples_work_and_make_one_of_everything(made):
    kinds = {"sessions", "datasets", "studies", "models", "lessons", "handins", "workspaces"}
    assert {kind for kind in made if made[kind]} == kinds


def test_every_view_of_a_diverged_run_at_a_pole_is_as_described(owner, document):
    data = {"formula": ["1/x1"], "domain": [[-1, 1]], "samples": 20, "split": {"test": 0.2}}
    trainer = {"kind": "backprop", "gain_hidden": 100, "gain_output": 100}
    path, session = owner.train(data=data, model={"activation": "relu"}, trainer=trainer)
    assert session["stop_reason"] == "diverged"
    seen, everything = {}, "show=errors&show=surfaces&show=points&show=units"
    for view in (
        "",
        "/history",
        "/weights",
        "/surfaces",
        "/points",
        "/pattern",
        "/landscape",
        "/moment",
    ):
        response = owner.api.get(f"{path}{view}?{everything * (view == '/moment')}")
        seen[view] = conforming(document, "get", "/sessions/{id}" + view, response)
    assert None in seen["/surfaces"]["target"][0]


def test_settings_are_described_as_in_the_catalogue(owner, document):
    catalogue, schemas = owner.call("GET", "/catalogue"), document["components"]["schemas"]
    for field in ("model", "trainer"):
        kinds = schemas["Request"]["properties"][field]["anyOf"]
        described = [schemas[each["$ref"].rpartition("/")[2]]["properties"] for each in kinds]
        assert {each["kind"]["const"]: list(each) for each in described} == {
            kind: list(schema["properties"]) for kind, schema in catalogue[f"{field}s"].items()
        }


@pytest.mark.parametrize(
    ("path", "allowed"), [("/sessions/any", "DELETE, GET, HEAD, PATCH"), ("/login", "POST")]
)
def test_a_wrong_method_is_told_all_the_right_ones(owner, path, allowed):
    assert owner.api.put(path).headers["allow"] == allowed


@pytest.mark.timeout(3600 if "SCHEMATHESIS" in os.environ else 180)
def test_schemathesis_finds_no_fault_and_no_breach(owner, student, document, made, tmp_path):
    (tmp_path / "openapi.json").write_text(json.dumps(document))
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    bodies = {path: text for _, path, _, text in examples(document)}  # the last of each
    env = {
        "SCHEMA_TEST": json.dumps([owner.url, owner.headers, student.headers, made, bodies]),
        "SCHEMATHESIS_HOOKS": "tests.api.schema_hooks",
        "PYTHONPATH": str(Path(__file__).parents[2]),
        "NO_PROXY": "127.0.0.1",
    }
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", "openapi.json", "--url", owner.url),
        *("--checks", ",".join(CHECKS), "--suppress-health-check", "all"),
        *("--request-timeout", "60", "--no-shrink"),
        *shlex.split(os.environ.get("SCHEMATHESIS", BRIEFLY)),
    ]
    assert subprocess.run(command, env=os.environ | env, cwd=tmp_path).returncode == 0
