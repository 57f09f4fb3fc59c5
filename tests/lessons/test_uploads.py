"""A teacher's lesson file: how it is read, refused, kept and removed."""

import re
from pathlib import Path

import pytest

from tests.lessons.files import SAMPLE, edited


@pytest.fixture
def upload(server):
    made = []

    def post(text):
        response = server.api.post("/lessons", content=text)
        assert response.status_code == 201, response.text
        made.append(response.json())
        return made[-1]

    yield post
    for lesson in made:
        server.call("DELETE", f"/lessons/{lesson['id']}")


def test_steps_inherit_from_the_lesson_and_variants_from_their_step(upload):
    first, second = upload(SAMPLE)["steps"]
    bold, lm = (each["setup"] for each in first["experiments"])
    assert bold == {
        "data": {"problem": "sine", "samples": 30},
        "trainer": {"kind": "backprop", "gain_hidden": 0.02, "gain_output": 0.002},
        "stop": {"epochs": None},
        "pace": 60,
    }
    assert lm["trainer"] == {"kind": "lm"}
    assert (first["lock"], first["own_seed"]) == (["trainer.gain_output"], True)
    assert first["question"]["id"] == "first"
    assert (second["experiments"], second["own_seed"], second["question"]) == ([], False, None)


def test_a_file_from_windows_is_read(upload):
    assert upload(SAMPLE.replace("\n", "\r\n").encode("utf-8-sig"))["title"] == "Waves"


def test_every_built_in_file_can_be_downloaded_and_uploaded_again(server, upload):
    lessons = server.call("GET", "/lessons")["items"]
    assert len(lessons) >= 13
    for lesson in lessons:
        path = f"/lessons/{lesson['id']}"
        source = server.api.get(f"{path}/source")
        assert source.headers["content-disposition"].endswith(f'"{lesson["id"]}.toml"')
        assert upload(source.content)["steps"] == server.call("GET", path)["steps"]


def test_the_manuals_examples_are_a_lesson(upload):
    manual = (Path(__file__).parents[2] / "docs" / "lessons.md").read_text("utf-8")
    lesson = upload("\n".join(re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)))
    assert [step["view"] for step in lesson["steps"]] == ["fit", "race", "map"]


MAP = 'view = "map"\nvary."trainer.gain_hidden" = [0.1, -1]'
REFUSED = {
    "not valid TOML: .*line 3": edited('"Waves"', "Waves"),
    "Save it as UTF-8": SAMPLE.encode("utf-16"),
    "at most 200,000 bytes": SAMPLE + "#" * 200_000,
    "format: Field required": "",
    "has format 2, but": edited("format = 1", "format = 2\nfuture = true"),
    "Step 2: .*titel: no such field": edited('title = "Just', 'titel = "Just'),
    "Step 2: view: .*'landscape'": edited('"text"', '"movie"'),
    "2 steps have the id 'first'": edited('"second"', '"first"'),
    "Step 1: question: correct must .* 1 to 2": edited("correct = 2", "correct = 0"),
    "choices or a number": edited("correct = 2", "correct = 2\nnumber = 1"),
    "Did you mean 'trainer.gain_output'": edited("trainer.gain_output", "trainer.gain_out"),
    "Step 1, 'Bold': data.problem: 'sign'": edited('"sine"', '"sign"'),
    "Step 1, 'LM': trainer.kind: 'ml'": edited('"lm"', '"ml"'),
    "gain_hidden: .*finite": edited("0.02", "inf"),
    "setup.pace": edited("pace = 60", "pace = 2027-01-04"),
    "whole number is too large": edited("0.02", "9" * 30),
    "setup.speed: no such field": edited("pace", "speed"),
    "rows is over the limit": edited("samples = 30", "samples = 30_000_000"),
    "cannot use a dataset": edited('problem = "sine", samples = 30', 'dataset = "abc"'),
    "Step 2: a race needs": edited('"text"', '"race"'),
    'Step 2: view = "map" and vary': edited('"text"', '"map"'),
    "Step 2, vary trainer.gain_hidden = -1": edited('view = "text"', MAP),
    "nested deeper": edited("pace = 60", "pace = " + "[" * 20 + "]" * 20),
}


@pytest.mark.parametrize("complaint", REFUSED)
def test_a_bad_file_is_refused_with_its_place_and_cause(server, complaint):
    before = server.call("GET", "/lessons")["total"]
    response = server.api.post("/lessons", content=REFUSED[complaint])
    assert response.status_code == 422
    assert re.search(complaint, response.json()["detail"]), response.json()["detail"]
    assert server.call("GET", "/lessons")["total"] == before


def test_pages_run_from_the_newest_upload_into_the_built_in_lessons(server, upload):
    def ids(**query):
        return [each["id"] for each in server.call("GET", "/lessons", **query)["items"]]

    built_in = ids()
    older, newer = upload(SAMPLE)["id"], upload(SAMPLE)["id"]
    pages = [id for offset in range(0, 21, 3) for id in ids(offset=offset, limit=3)]
    assert pages == [newer, older, *built_in]
    assert server.call("GET", "/lessons", limit=1)["total"] == len(pages)


def test_a_built_in_lesson_cannot_be_deleted(server):
    assert server.api.delete("/lessons/adaline").status_code == 409
    assert server.call("GET", "/lessons/adaline")["built_in"]
