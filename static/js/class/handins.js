/** What students have handed in, by lesson and by student. */
/** @import { Handin } from "../api/classroom.js" */
/** @import { Block } from "./page.js" */
import { getFile, remove } from "../api/rest.js";
import { answerList, outcomeOf, runLink } from "../lessons/answers.js";
import { moment } from "../logic/format.js";
import * as blocks from "../ui/blocks.js";
import { download } from "../ui/card.js";
import { dropdown } from "../ui/choices.js";
import { confirmAction, openDialog } from "../ui/dialog.js";
import { h, whenChanged } from "../ui/dom.js";

const PAGE = 25;
const COLUMNS = ["Student", "Lesson", "Handed in", "Answers", "Frozen run"];

/** @param {Handin} handin */
function scoreOf({ answers }) {
  const kinds = answers.map(({ answer, correct }) =>
    correct === null ? (answer ? "written" : "blank") : correct ? "right" : "wrong",
  );
  const parts = ["right", "wrong", "written", "blank"].flatMap((kind) => {
    const { length } = kinds.filter((each) => each === kind);
    return length ? [`${length} ${kind}`] : [];
  });
  return parts.join(", ") || "No questions";
}

/** @param {Handin} handin */
function read(handin) {
  const { workspace, title, created, answers, session } = handin;
  const about = h("p", { class: "hint" }, `${title} · ${moment(created)}`);
  const run = session ? runLink(session, `Open the run: ${outcomeOf(handin)}`) : "";
  openDialog(workspace.name, h("div", { class: "stack" }, about, answerList(answers), run));
}

/** @type {(handin: Handin, deleted: () => Promise<void>) => HTMLElement} */
function row(handin, deleted) {
  const { id, workspace, title, created, session } = handin;
  const whose = `${title} by ${workspace.name}, ${moment(created)}`;
  const askToDelete = () =>
    confirmAction({
      title: "Delete this hand-in?",
      words: [h("strong", {}, whose), " will be gone for good, with its answers and frozen run."],
      verb: "Delete",
      act: () => remove("handins", id).then(deleted),
    });
  return h(
    "tr",
    {},
    h("th", { scope: "row", class: "name" }, workspace.name),
    h("td", { class: "name" }, title),
    h("td", {}, moment(created)),
    h("td", {}, scoreOf(handin)),
    h("td", {}, session ? runLink(session, outcomeOf(handin)) : "None"),
    h(
      "td",
      { class: "number" },
      blocks.rowButton("Read", whose, () => read(handin)),
      blocks.rowButton("Delete", whose, askToDelete),
    ),
  );
}

/** @type {Block} */
export function handinsBlock(store, refresh) {
  const chosen = { lesson: "", student: "", offset: 0 };
  /** @param {Partial<typeof chosen>} change */
  const choose = (change) => {
    Object.assign(chosen, { offset: 0 }, change);
    paint();
  };
  const lessons = dropdown("Lesson", (lesson) => choose({ lesson }));
  const students = dropdown("Student", (student) => choose({ student }));
  const pages = blocks.pager("hand-ins", PAGE, (offset) => choose({ offset }));
  const [alert, body] = [blocks.alertLine(), h("div")];
  const save = blocks.actionButton(alert, "Download CSV", async () => {
    const { lesson } = chosen;
    const query = new URLSearchParams({ format: "csv", ...(lesson && { lesson }) });
    download((await getFile(`handins?${query}`)).blob, `handins${lesson && `-${lesson}`}.csv`);
  });
  save.title = "Every student's hand-ins for the chosen lesson";

  const list = whenChanged((/** @type {Handin[]} */ handins) => {
    const headings = COLUMNS.map((text) => blocks.heading(text));
    const rows = handins.map((each) => row(each, refresh));
    blocks.refill(
      body,
      rows.length
        ? blocks.grid("List of hand-ins", [...headings, blocks.heading("Actions", "number")], rows)
        : h("p", { class: "callout" }, "None yet. Each lesson has a Hand in button for students."),
    );
  });

  function paint() {
    const { handins } = store.state;
    const titles = new Map(handins.map(({ lesson, title }) => [lesson, title]));
    const names = new Map(handins.map(({ workspace }) => [workspace.id, workspace.name]));
    if (!titles.has(chosen.lesson)) chosen.lesson = "";
    if (!names.has(chosen.student)) chosen.student = "";
    lessons.show(optionsOf("All lessons", titles), chosen.lesson);
    students.show(optionsOf("All students", names), chosen.student);
    for (const tool of tools) tool.hidden = !handins.length;
    const shown = handins.filter(
      ({ lesson, workspace }) =>
        ["", lesson].includes(chosen.lesson) && ["", workspace.id].includes(chosen.student),
    );
    if (chosen.offset >= shown.length) chosen.offset = 0;
    pages.show(chosen.offset, shown.length);
    list(shown.slice(chosen.offset, chosen.offset + PAGE));
  }
  store.watch(["handins"], paint);
  const tools = [lessons.element, students.element, save];
  return blocks.block("Hand-ins", { tools }, alert, body, pages.element);
}

/** @type {(all: string, labels: Map<string, string>) => {value: string, label: string}[]} */
const optionsOf = (all, labels) => [
  { value: "", label: all },
  ...Array.from(labels, ([value, label]) => ({ value, label })).sort((a, b) =>
    a.label.localeCompare(b.label),
  ),
];
