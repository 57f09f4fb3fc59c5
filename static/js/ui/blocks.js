/** The parts of a page that is read from top to bottom: sections, tables, pagers and alerts. */
import { reason } from "../api/rest.js";
import { count } from "../logic/format.js";
import { h, setText } from "./dom.js";

/** @typedef {Node | string} Child */

/**
 * @param {string} title
 * @param {{tools?: Child[], printed?: boolean}} options
 * @param {...Child} content
 */
export const block = (title, { tools = [], printed = true }, ...content) =>
  h(
    "section",
    { class: printed ? "block" : "block unprinted", "aria-label": title },
    h("header", {}, h("h2", {}, title), h("div", { class: "tools unprinted" }, ...tools)),
    ...content,
  );

/** @type {(label: string, control: HTMLElement, ...more: Child[]) => HTMLElement} */
export const labelled = (label, control, ...more) =>
  h("label", { class: "labelled" }, h("span", {}, label), control, ...more);

/**
 * A table that scrolls sideways within the page.
 * @param {string} label
 * @param {HTMLElement[]} headings
 * @param {HTMLElement[]} rows
 */
export const grid = (label, headings, rows) =>
  h(
    "div",
    { class: "grid", role: "group", "aria-label": label, tabindex: 0 },
    h("table", {}, h("thead", {}, h("tr", {}, ...headings)), h("tbody", {}, ...rows)),
  );

/** @type {(text: Child, style?: string) => HTMLElement} */
export const heading = (text, style) => h("th", { scope: "col", class: style }, text);

/** @type {(text: string) => HTMLElement} */
export const numberCell = (text) => h("td", { class: "number" }, text);

/**
 * One of a row's buttons, which names the row for those who cannot see it.
 * @type {(verb: string, object: string, click: () => unknown) => HTMLElement}
 */
export const rowButton = (verb, object, click) =>
  h("button", { class: "quiet", "aria-label": `${verb} ${object}`, click }, verb);

/**
 * @param {string} noun What is paged, in the plural.
 * @param {number} size Of a page.
 * @param {(offset: number) => void} turn
 */
export function pager(noun, size, turn) {
  let first = 0;
  /** @type {(text: string, step: number) => HTMLButtonElement} */
  const button = (text, step) =>
    h("button", { "aria-label": `${text} ${noun}`, click: () => turn(first + step) }, text);
  const [back, on] = [button("Previous", -size), button("Next", size)];
  const place = h("span", { class: "hint" });
  const element = h("div", { class: "pager", hidden: true }, place, back, on);
  return {
    element,
    /** @type {(offset: number, total: number) => void} */
    show(offset, total) {
      first = offset;
      const last = Math.min(offset + size, total);
      setText(place, `${count(offset + 1)}–${count(last)} of ${count(total)} ${noun}`);
      back.disabled = offset === 0;
      on.disabled = last === total;
      element.hidden = total <= size;
    },
  };
}

/** A place for what went wrong, which takes no room while all is well. */
export const alertLine = () => h("p", { class: "callout trouble", role: "alert" });

/**
 * Run an action, and say in `alert` if it fails. The control that began it is busy meanwhile.
 * @param {HTMLElement} alert
 * @param {Element | null} control
 * @param {() => Promise<unknown>} action
 */
export async function attempt(alert, control, action) {
  // Disabling the control would take the focus from it.
  if (control?.ariaBusy) return;
  control?.setAttribute("aria-busy", "true");
  try {
    await action();
    setText(alert, "");
  } catch (error) {
    setText(alert, reason(error));
  } finally {
    control?.removeAttribute("aria-busy");
  }
}

/**
 * @param {HTMLElement} alert
 * @param {string} text
 * @param {() => Promise<unknown>} action
 * @param {Record<string, string>} [attributes]
 */
export function actionButton(alert, text, action, attributes) {
  /** @type {HTMLButtonElement} */
  const button = h(
    "button",
    { type: "button", ...attributes, click: () => attempt(alert, button, action) },
    text,
  );
  return button;
}

/**
 * A button that opens the browser's file chooser.
 * @type {(text: string, take: (file: File, button: HTMLElement) => void, style?: string) => HTMLElement}
 */
export function fileButton(text, take, style) {
  const change = () => {
    if (input.files?.[0]) take(input.files[0], button);
    input.value = "";
  };
  const input = h("input", { type: "file", hidden: true, change });
  const button = h("button", { type: "button", class: style, click: () => input.click() }, text);
  return h("span", {}, button, input);
}

/**
 * Replace an element's content, and give the focus back to the control of the same label.
 * @type {(element: HTMLElement, ...content: Child[]) => void}
 */
export function refill(element, ...content) {
  const label = element.contains(document.activeElement) && document.activeElement?.ariaLabel;
  const scrolled = element.querySelector(".grid")?.scrollLeft ?? 0;
  element.replaceChildren(...content);
  element.querySelector(".grid")?.scrollTo(scrolled, 0);
  const controls = /** @type {NodeListOf<HTMLElement>} */ (
    element.querySelectorAll("[aria-label]")
  );
  if (label) [...controls].find((each) => each.ariaLabel === label)?.focus({ preventScroll: true });
}
