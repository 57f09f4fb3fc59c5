/** A hand-in's parts, as both the student and the teacher see them. */
/** @import { Answer } from "../api/classroom.js" */
import { count, significant } from "../logic/format.js";
import { writeLink } from "../logic/setup.js";
import { h } from "../ui/dom.js";
import { inline } from "./prose.js";

/** @param {Answer[]} answers */
export const answerList = (answers) =>
  h(
    "dl",
    { class: "answers" },
    ...answers.flatMap(({ ask, answer, correct }) => [
      h("dt", {}, ...inline(ask)),
      answer
        ? h("dd", {}, h("span", {}, answer), mark(correct))
        : h("dd", { class: "missing" }, "Not answered"),
    ]),
  );

/** @param {Answer["correct"]} correct */
const mark = (correct) =>
  typeof correct === "boolean"
    ? h("span", { class: correct ? "flag" : "flag trouble" }, correct ? "Right" : "Wrong")
    : "";

/** @param {{epoch: number | null, sse: number[] | null}} run */
export const outcomeOf = ({ epoch, sse }) =>
  `SSE ${significant((sse ?? []).reduce((sum, each) => sum + each, 0))} at epoch ${count(epoch ?? 0)}`;

/** @type {(session: string, text: string) => HTMLElement} */
export const runLink = (session, text) => h("a", { href: `./${writeLink({ session })}` }, text);
