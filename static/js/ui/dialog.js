/** Dialogs, and text to be copied. */
import { actionButton, alertLine } from "./blocks.js";
import { h, iconButton } from "./dom.js";

/**
 * @param {string} title
 * @param {string} hint
 * @param {string} text
 * @param {number} rows
 */
export function copyable(title, hint, text, rows) {
  const box = h("textarea", { readonly: true, rows, "aria-label": title }, text);
  const copy = () => {
    box.select();
    // navigator.clipboard is missing over plain HTTP, which is how a classroom is often served.
    if (document.execCommand("copy")) button.textContent = "Copied";
    setTimeout(() => button.replaceChildren("Copy"), 1500);
  };
  const button = h("button", { click: copy, "aria-label": `Copy: ${title}` }, "Copy");
  const heading = h("div", {}, h("h3", {}, title), h("p", { class: "hint" }, hint));
  return {
    element: h("section", { class: "copyable" }, h("header", {}, heading, button), box),
    box,
    button,
  };
}

/** @type {(title: string, ...content: HTMLElement[]) => HTMLDialogElement} */
export function openDialog(title, ...content) {
  /** @type {HTMLElement} */
  const header = h(
    "header",
    {},
    h("h2", {}, title),
    iconButton("close", "Close", () => dialog.close()),
  );
  const dialog = h(
    "dialog",
    { "aria-label": title, closedby: "any", close: () => dialog.remove() },
    header,
    ...content,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Ask before something that cannot be undone.
 * @param {{title: string, words: (Node | string)[], verb: string, act: () => Promise<unknown>}} question
 */
export function confirmAction({ title, words, verb, act }) {
  const alert = alertLine();
  const cancel = h("button", { click: () => dialog.close() }, "Cancel");
  const confirm = actionButton(alert, verb, () => act().then(() => dialog.close()), {
    class: "primary danger",
  });
  const buttons = h("div", { class: "row ends" }, cancel, confirm);
  const dialog = openDialog(
    title,
    h("div", { class: "stack" }, h("p", {}, ...words), alert, buttons),
  );
  dialog.classList.add("brief");
  cancel.focus();
  return dialog;
}
