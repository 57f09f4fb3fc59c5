"""What students hand in: their answers to a lesson, and a frozen copy of a run."""

import csv
import io
import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

import orjson
from pydantic import Field
from typing_extensions import TypedDict

from approxlab.results.tabular import inert
from approxlab.runtime import describe
from approxlab.runtime.ledger import Holder, Ledger, entry
from approxlab.runtime.lessons import Lessons
from approxlab.runtime.sessions import Sessions
from approxlab.runtime.store import Statement, new_id, now
from approxlab.schema import Json, Refused, Strict
from approxlab.training.lesson import is_right

log = logging.getLogger("approxlab.classroom")

# The answers go between these, where a teacher sees them without scrolling.
FIRST_COLUMNS = ("student", "lesson", "handed_in", "right", "checked", "blank")
RUN_COLUMNS = ("epoch", "sse", "stop_reason", "seed", "changes", "model", "trainer")
LAST_COLUMNS = (*RUN_COLUMNS, "session", "workspace")


class Submission(Strict):
    lesson: str
    answers: dict[str, Annotated[str, Field(max_length=10_000)]] = Field(
        default_factory=dict, description="By the id of the step that asks."
    )
    session: str | None = Field(None, description="The run to freeze as it is now.")


class Answer(TypedDict):
    step: str
    ask: str
    answer: str
    correct: bool | None


class Handin(TypedDict):
    id: str
    created: str
    workspace: Holder
    lesson: str
    title: str
    answers: list[Answer]
    session: str | None
    epoch: int | None
    sse: list[float] | None
    run: Json | None


@dataclass
class Handins:
    ledger: Ledger
    sessions: Sessions
    lessons: Lessons

    async def add(self, student: Holder, given: Submission) -> Handin:
        """The questions are stored with the answers, as the lesson may be deleted."""
        lesson, workspace = self.lessons.get(given.lesson), student["id"]
        questions = {step["id"]: step["question"] for step in lesson["steps"] if step["question"]}
        if unknown := given.answers.keys() - questions.keys():
            raise Refused(
                f"answers: the lesson has no question {min(unknown)[:40]!r}. "
                f"Its questions are {', '.join(questions) or 'none'}."
            )
        if given.session is None and not any(map(str.strip, given.answers.values())):
            raise Refused("There is nothing to hand in: answer a question, or name a session.")
        handin: Handin = {
            "id": new_id(),
            "created": now(),
            "workspace": student,
            "lesson": lesson["id"],
            "title": lesson["title"],
            "answers": [
                _marked(question, given.answers.get(id, "")) for id, question in questions.items()
            ],
            "session": None,
            "epoch": None,
            "sse": None,
            "run": None,
        }
        if given.session is None:
            self.ledger.check_room(workspace)
            self.ledger.store.execute_all(_insertions(handin))
        else:
            self.ledger.find("sessions", given.session, workspace)
            live, copy = self.sessions.get(given.session), new_id()
            shown = describe.summary(live)
            handin["session"], handin["epoch"] = copy, shown["epoch"]
            handin["sse"] = [float(error) for error in shown["sse"]]
            handin["run"] = {
                "stop_reason": shown["stop_reason"],
                "seed": shown["spec"]["seed"],
                "changes": shown["revision"],
                "model": shown["spec"]["model"],
                "trainer": shown["current"]["trainer"],
            }
            await self.sessions.freeze(live, copy, workspace, _insertions(handin))
        log.info("%r handed in %r as %s", student["name"], lesson["title"], handin["id"])
        return handin

    def get(self, id: str) -> Handin:
        found: Handin = orjson.loads(self.ledger.store.column("handins", "resource", id))
        return found

    def delete(self, id: str) -> None:
        frozen = self.get(id)["session"]
        if frozen:
            self.sessions.delete(self.sessions.get(frozen), id)
        else:
            self.ledger.store.delete(id)


def _marked(question: Json, answer: str) -> Answer:
    correct = is_right(question, answer) if answer.strip() else None
    return {"step": question["id"], "ask": question["ask"], "answer": answer, "correct": correct}


def _insertions(handin: Handin) -> list[Statement]:
    id = handin["id"]
    return [
        entry("handins", id, handin["workspace"]["id"], uses=handin["session"]),
        ("INSERT INTO handins VALUES (?, ?, ?)", (id, handin["lesson"], orjson.dumps(handin))),
    ]


def as_csv(handins: Iterable[Handin]) -> bytes:
    """A row for each hand-in, and a column for each question of the lessons among them."""
    rows = [_row(handin) for handin in handins]
    met = dict.fromkeys([*FIRST_COLUMNS, *(name for row in rows for name in row)])
    names = [*(name for name in met if name not in LAST_COLUMNS), *LAST_COLUMNS]
    writer = csv.writer(file := io.StringIO())
    writer.writerow(map(inert, names))
    writer.writerows([inert(row.get(name)) for name in names] for row in rows)
    return file.getvalue().encode("utf-8-sig")  # Excel needs the mark


def _cell(answer: str) -> float | str:
    """A negative number would otherwise be taken for a formula, and quoted."""
    return float(answer) if re.fullmatch(r"-[0-9]{1,15}(\.[0-9]*)?", answer) else answer


def _row(handin: Handin) -> Json:
    marks = [answer["correct"] for answer in handin["answers"] if answer["correct"] is not None]
    run = {
        name: orjson.dumps(value).decode() if isinstance(value, dict) else value
        for name, value in (handin["run"] or {}).items()
    }
    return {
        "student": handin["workspace"]["name"],
        "workspace": handin["workspace"]["id"],
        "handed_in": handin["created"],
        "lesson": handin["title"],
        "right": sum(marks),
        "checked": len(marks),
        "blank": sum(not answer["answer"].strip() for answer in handin["answers"]),
        "session": handin["session"],
        "epoch": handin["epoch"],
        "sse": handin["sse"] and sum(handin["sse"]),
        **run,
        **{
            f"{handin['title']} / {each['step']}: {each['ask']}": _cell(each["answer"])
            for each in handin["answers"]
        },
    }
