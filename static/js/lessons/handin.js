/** Handing in a lesson: the written answers, with the run on the bench. */
/** @import { Handin } from "../api/classroom.js" */
/** @import { Lesson } from "./api.js" */
import { handIn } from "../api/classroom.js";
import { getSession } from "../api/rest.js";
import { counted, moment } from "../logic/format.js";
import { actionButton, alertLine } from "../ui/blocks.js";
import { openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { answerList, outcomeOf, runLink } from "./answers.js";
import { progressOf } from "./progress.js";

/**
 * @param {Lesson} lesson
 * @param {Handin | undefined} latest
 * @param {() => string | undefined} bench The id of the session on show.
 */
export function handInStrip(lesson, latest, bench) {
  const status = h("p", { class: "hint", role: "status" });
  /** @param {Handin | undefined} last */
  function show(last) {
    status.replaceChildren(last ? `Handed in ${moment(last.created)}` : "Not handed in yet");
    if (last?.session) status.append(" ", runLink(last.session, "See the run"));
  }
  show(latest);
  const alert = alertLine();
  const button = actionButton(alert, "Hand in…", () => review(lesson, bench(), show));
  return h("div", { class: "handing" }, status, button, alert);
}

/** @type {(lesson: Lesson, bench: string | undefined, sent: (handin: Handin) => void) => Promise<void>} */
async function review({ id, title, steps }, bench, sent) {
  const { answers: kept } = progressOf(id);
  const answers = steps.flatMap(({ id: step, question }) =>
    question ? [{ step, ask: question.ask, answer: kept[step]?.given?.trim() ?? "" }] : [],
  );
  const given = answers.filter(({ answer }) => answer);
  const session = bench ? await getSession(bench) : null;
  const withRun = h("input", { type: "checkbox", checked: Boolean(session) });
  const run = session
    ? h(
        "label",
        { class: "cluster" },
        withRun,
        session.state === "running"
          ? "A copy of this step's run, as far as it has come"
          : `A copy of this step's run: ${outcomeOf(session)}`,
      )
    : h("p", {}, "No run is sent. To send one, hand in from a step that shows it.");

  const alert = alertLine();
  async function send() {
    const written = Object.fromEntries(given.map(({ step, answer }) => [step, answer]));
    sent(await handIn(id, written, session && withRun.checked ? session.id : null));
    dialog.close();
  }
  const summary = `Your teacher gets your answers to ${given.length} of ${counted(answers.length, "question")}.`;
  const dialog = openDialog(
    `Hand in “${title}”`,
    h(
      "div",
      { class: "stack" },
      h("p", {}, `${summary} You can hand in again later, but not take one back.`),
      answerList(answers),
      run,
      alert,
      h(
        "div",
        { class: "row ends" },
        h("button", { click: () => dialog.close() }, "Cancel"),
        actionButton(alert, "Hand in", send, { class: "primary" }),
      ),
    ),
  );
}
