/** Lessons: the list, or the step that `#lesson=…&step=…` names. */
import { isStudent } from "../api/identity.js";
import { everything, reason } from "../api/rest.js";
import { h } from "../ui/dom.js";
import { errorScreen } from "../ui/screens.js";
import { getLesson, getOutlines } from "./api.js";
import { recover } from "./progress.js";
import { reader } from "./reader.js";
import { shelf } from "./shelf.js";

/** @param {string} fragment */
async function placeAt(fragment) {
  const fields = new URLSearchParams(fragment.slice(1));
  const id = fields.get("lesson");
  if (!id) return shelf();
  const [lesson, all, [handin]] = await Promise.all([
    getLesson(id),
    getOutlines(),
    isStudent() ? everything("handins", { lesson: id }) : [],
  ]);
  if (handin) recover(handin);
  const sequel = lesson.built_in ? all[all.findIndex((each) => each.id === id) + 1] : undefined;
  return reader(lesson, fields.get("step"), sequel, handin);
}

export async function open() {
  const content = h("div", { class: "lessons" });
  /** @type {(() => void) | undefined} */
  let leave;

  /** @param {{element: HTMLElement, title: string, leave?: () => void}} place */
  function show(place) {
    leave?.();
    leave = place.leave;
    document.title = `${place.title} · ApproxLab`;
    content.replaceChildren(place.element);
  }

  show(await placeAt(location.hash));
  addEventListener("hashchange", async () => {
    const { hash } = location;
    const place = await placeAt(hash).catch((error) => {
      return { element: errorScreen(reason(error)), title: "Lessons" };
    });
    if (hash !== location.hash) return;
    show(place);
    scrollTo(0, 0);
    content.querySelector("h2")?.focus({ preventScroll: true });
  });
  return { content, tools: [] };
}
