/** The list of lessons, where a teacher also adds and removes their own. */
/** @import { Outline } from "./api.js" */
import { isStudent } from "../api/identity.js";
import { everything } from "../api/rest.js";
import { counted } from "../logic/format.js";
import { alertLine, attempt, fileButton } from "../ui/blocks.js";
import { confirmAction } from "../ui/dialog.js";
import { h, icon, iconButton, setText } from "../ui/dom.js";
import { deleteLesson, getOutlines, sourceUrl, uploadLesson } from "./api.js";
import { lessonLink } from "./links.js";
import { progressOf } from "./progress.js";

/** @type {(lesson: Outline, number: number | null, handedIn: boolean, remove: () => void) => HTMLElement} */
function card({ id, title, summary, steps, built_in }, number, handedIn, remove) {
  const { done } = progressOf(id);
  const states = steps.map((step) => done.includes(step.id));
  const finished = states.filter(Boolean).length;
  const save = `Download the file of ${title}`;
  const tools = [
    h(
      "a",
      { class: "button quiet square", href: sourceUrl(id), "aria-label": save, title: save },
      icon("save"),
    ),
    built_in ? "" : iconButton("close", `Delete ${title}`, remove),
  ];
  return h(
    "li",
    {},
    h("h3", {}, number ? h("span", {}, `${number} `) : "", h("a", { href: lessonLink(id) }, title)),
    h("p", {}, summary),
    h(
      "footer",
      {},
      h("span", { class: "pips" }, ...states.map((state) => h("span", { class: state && "done" }))),
      h(
        "span",
        { class: "hint" },
        finished ? `${finished} of ${steps.length} done` : counted(steps.length, "step"),
      ),
      handedIn ? h("span", { class: "flag" }, "Handed in") : "",
      ...(isStudent() ? [] : tools),
    ),
  );
}

export async function shelf() {
  const alert = alertLine();
  const news = h("p", { class: "news", role: "status" });
  const lists = h("div");
  const title = h("h2", { tabindex: -1 }, "Lessons");

  async function fill() {
    const [lessons, handins] = await Promise.all([
      getOutlines(),
      isStudent() ? everything("handins") : [],
    ]);
    const handedIn = new Set(handins.map(({ lesson }) => lesson));
    const groups = [false, true].map((builtIn) => {
      const cards = lessons
        .filter(({ built_in }) => built_in === builtIn)
        .map((each, index) =>
          card(each, builtIn ? index + 1 : null, handedIn.has(each.id), () => askToDelete(each)),
        );
      const name = builtIn ? "Built in" : "Uploaded";
      return cards.length ? h("ul", { class: "cards", "aria-label": name }, ...cards) : "";
    });
    lists.replaceChildren(...groups);
  }

  /** @param {Outline} lesson */
  function askToDelete(lesson) {
    const dialog = confirmAction({
      title: "Delete this lesson?",
      words: [`“${lesson.title}” will be gone for everyone who uses this server.`],
      verb: "Delete",
      async act() {
        await deleteLesson(lesson.id);
        await fill();
        dialog.close();
        setText(news, `Deleted “${lesson.title}”.`);
        title.focus();
      },
    });
  }

  const upload = fileButton("Upload a lesson", (file, button) =>
    attempt(alert, button, async () => {
      setText(news, "");
      const added = await uploadLesson(file);
      await fill();
      setText(news, `Added “${added.title}”.`);
    }),
  );

  await fill();
  const about = "A few minutes each: read a little, run a live experiment, answer a question.";
  const teach = "To write your own, download any lesson and edit it as text.";
  const element = h(
    "div",
    { class: "shelf" },
    h(
      "header",
      {},
      h("div", {}, title, h("p", {}, about)),
      isStudent() ? "" : h("div", { class: "cluster" }, h("p", { class: "hint" }, teach), upload),
    ),
    alert,
    news,
    lists,
  );
  return { element, title: "Lessons" };
}
