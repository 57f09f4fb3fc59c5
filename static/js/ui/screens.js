/** What fills the page when there is nothing else to show. */
import { tokenIn } from "../api/identity.js";
import { h } from "./dom.js";

/** The way out when storage is full. */
export const MAKE_ROOM = {
  label: "Make room in the Library",
  href: "?page=library#shelf=sessions",
};

/** @type {(title: string, ...content: Node[]) => HTMLElement} */
export const screen = (title, ...content) =>
  h("div", { class: "screen" }, h("h2", {}, title), ...content);

export const offlineScreen = () =>
  screen(
    "The server does not answer",
    h("p", {}, "Check that ", h("code", {}, "approxlab"), " is running. This page keeps trying."),
    h("div", { class: "spinner" }),
  );

/** @type {(detail: string, full?: boolean) => HTMLElement} */
export const errorScreen = (detail, full) =>
  screen(
    "This could not be opened",
    h("p", { role: "alert" }, detail),
    full
      ? h("a", { class: "button primary", href: MAKE_ROOM.href, target: "_top" }, MAKE_ROOM.label)
      : h("a", { class: "button primary", href: `./${location.search}` }, "Start afresh"),
  );

/**
 * @param {boolean} refused Whether a token has just been turned down.
 * @param {(token: string) => void} enter
 */
export function tokenScreen(refused, enter) {
  const box = h("input", {
    type: "password",
    "aria-label": "Token or link",
    placeholder: "Token or link",
    autocomplete: "off",
    pattern: "[ -~]+",
    required: true,
  });
  /** @param {SubmitEvent} event */
  const submit = (event) => {
    event.preventDefault();
    enter(tokenIn(box.value.trim()) ?? box.value.trim());
  };
  const complaint = "That link or token does not work. It may have been replaced or revoked.";
  return screen(
    "This server needs a token",
    h("p", { class: "callout trouble", role: "alert" }, refused ? complaint : ""),
    h(
      "p",
      {},
      "Open your link, or paste it here. A student gets one from the teacher; the owner's is printed when the server starts.",
    ),
    h("form", { class: "cluster", submit }, box, h("button", { class: "primary" }, "Sign in")),
  );
}
