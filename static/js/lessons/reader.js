/** One step of a lesson: its text, its experiment, its question and the way on. */
/** @import { Handin } from "../api/classroom.js" */
/** @import { Lesson } from "./api.js" */
import { isStudent } from "../api/identity.js";
import { h } from "../ui/dom.js";
import { experiment } from "./experiment.js";
import { handInStrip } from "./handin.js";
import { lessonLink } from "./links.js";
import { progressOf, record } from "./progress.js";
import { prose } from "./prose.js";
import { questionForm } from "./question.js";

/**
 * @param {Lesson} lesson
 * @param {string | null} wanted A step's id; by default the one that was open last.
 * @param {{id: string, title: string} | undefined} sequel The lesson after this one.
 * @param {Handin | undefined} handin The student's latest.
 */
export function reader(lesson, wanted, sequel, handin) {
  const { id, steps } = lesson;
  const found = steps.findIndex((step) => step.id === (wanted ?? progressOf(id).step));
  const index = Math.max(found, 0);
  const [before, step, after] = [steps[index - 1], steps[index], steps[index + 1]];
  const marks = h("nav", { class: "marks", "aria-label": "Steps" });

  function showMarks() {
    const { done } = progressOf(id);
    const links = steps.map((each, place) => {
      const finished = done.includes(each.id);
      const attributes = {
        href: lessonLink(id, each.id),
        title: each.title,
        class: finished && "done",
        "aria-label": `Step ${place + 1}: ${each.title}${finished ? ", done" : ""}`,
        "aria-current": each === step && "step",
      };
      return h("a", attributes, String(place + 1));
    });
    marks.replaceChildren(...links);
  }

  function finish() {
    record(id, ({ done }) => ({ done: [...new Set([...done, step.id])] }));
  }

  function question() {
    if (!step.question) return "";
    const { answers } = progressOf(id);
    const name = step.question.id;
    const given = Object.hasOwn(answers, name) ? answers[name] : { given: "" };
    return questionForm(step.question, given, (answer, done) => {
      record(id, (progress) => ({ answers: { ...progress.answers, [name]: answer } }));
      if (done) finish();
      showMarks();
    });
  }

  record(id, () => ({ step: step.id }));
  if (!step.question) finish();
  showMarks();

  /** @type {(text: string, href: string, style?: string) => HTMLElement} */
  const link = (text, href, style = "") => h("a", { class: `button ${style}`, href }, text);
  const onward = after
    ? link("Next", lessonLink(id, after.id), "primary")
    : link(sequel ? "Next lesson" : "All lessons", sequel ? lessonLink(sequel.id) : "#", "primary");
  const live = step.experiments.length ? experiment(id, step) : null;
  const element = h(
    "article",
    { class: live ? "lesson" : "lesson unaided" },
    h(
      "div",
      { class: "telling" },
      h("p", { class: "trail" }, h("a", { href: "#" }, "Lessons"), ` / ${lesson.title}`),
      h("h2", { tabindex: -1 }, step.title),
      prose(step.text),
    ),
    live?.element ?? "",
    question(),
    h(
      "footer",
      {},
      isStudent() ? handInStrip(lesson, handin, () => live?.bench()) : "",
      marks,
      before ? link("Back", lessonLink(id, before.id)) : "",
      onward,
    ),
  );
  return { element, title: `${step.title} · ${lesson.title}`, leave: live?.leave };
}
