/** Who has joined, what each uses, and their links. */
/** @import { Student } from "../api/classroom.js" */
/** @import { Block } from "./page.js" */
import { renewableLink } from "../account/menu.js";
import { removeStudent } from "../api/classroom.js";
import { NEARLY_FULL } from "../library/meter.js";
import { byteSize, count, counted } from "../logic/format.js";
import { block, grid, heading, numberCell, refill, rowButton } from "../ui/blocks.js";
import { confirmAction, openDialog } from "../ui/dialog.js";
import { h, setText, whenChanged } from "../ui/dom.js";

/** @type {Block} */
export function studentsBlock(store, refresh) {
  const [total, body] = [h("p", { class: "hint", role: "status" }), h("div")];

  /** @param {Student} student */
  function showLink(student) {
    const { element, renew } = renewableLink(student, () => refresh());
    const buttons = h("div", { class: "row ends" }, renew);
    openDialog(student.name, h("div", { class: "stack" }, element, buttons)).classList.add("brief");
  }

  /** @param {Student} student */
  const askToRemove = ({ id, name, bytes, handins }) =>
    confirmAction({
      title: "Remove this student?",
      words: [
        h("strong", {}, name),
        ` loses their link and all their work, for good: ${counted(handins, "hand-in")}, and every session, dataset, study and model (${byteSize(bytes)}).`,
        handins ? " Download the CSV first to keep their answers." : "",
      ],
      verb: "Remove",
      act: () => removeStudent(id).then(() => refresh()),
    });

  /** @param {Student} student */
  function row(student) {
    const { id, name, running, bytes, handins } = student;
    const work = `?page=library#${new URLSearchParams({ shelf: "sessions", workspace: id })}`;
    const stored = numberCell(byteSize(bytes));
    if (bytes >= NEARLY_FULL * store.state.classroom.limits.student_bytes)
      stored.prepend(h("span", { class: "flag trouble" }, "Nearly full"), " ");
    const link = h("a", { href: work, "aria-label": `Work of ${name}` }, name);
    return h(
      "tr",
      {},
      h("th", { scope: "row", class: "name" }, link),
      numberCell(count(running)),
      stored,
      numberCell(count(handins)),
      h(
        "td",
        { class: "number" },
        rowButton("Link", `of ${name}`, () => showLink(student)),
        rowButton("Remove", name, () => askToRemove(student)),
      ),
    );
  }

  const show = whenChanged((/** @type {Student[]} */ students) => {
    const numbers = ["Running", "Storage", "Hand-ins", "Actions"];
    const headings = [heading("Name"), ...numbers.map((text) => heading(text, "number"))];
    setText(total, counted(students.length, "student"));
    refill(
      body,
      students.length
        ? grid("List of students", headings, students.map(row))
        : h("p", { class: "callout" }, "Nobody has joined yet. Students appear here as they do."),
    );
  });
  store.watch(["students"], ({ students }) => show(students));
  return block("Students", { tools: [total] }, body);
}
