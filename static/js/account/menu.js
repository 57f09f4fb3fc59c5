/** The top bar's account button: who is signed in, their personal link, and signing out. */
import { renewLink } from "../api/classroom.js";
import { isStudent, linkOf, logout, me } from "../api/identity.js";
import { pauseAll } from "../api/room.js";
import { actionButton, alertLine } from "../ui/blocks.js";
import { confirmAction, copyable, openDialog } from "../ui/dialog.js";
import { h, icon } from "../ui/dom.js";
import { browser } from "../ui/storage.js";

/** @param {string} token */
export const personalLink = (token) =>
  copyable(
    "Personal link",
    "It opens this workspace on any computer, for anyone who has it.",
    linkOf(token),
    2,
  );

/**
 * A student's link, and the button that replaces it.
 * @param {{id: string, token: string}} student
 * @param {(token: string) => unknown} renewed
 */
export function renewableLink({ id, token }, renewed) {
  const { element, box } = personalLink(token);
  const ask = () =>
    confirmAction({
      title: "Replace this link?",
      words: ["The old link stops working, and signs out whoever else used it. All work stays."],
      verb: "Replace",
      async act() {
        const { token } = await renewLink(id);
        box.value = linkOf(token);
        await renewed(token);
      },
    });
  return { element, renew: h("button", { click: ask }, "New link…") };
}

export function accountButton() {
  const name = isStudent() ? String(me.workspace?.name) : "Owner";
  const attributes = { class: "quiet account", "aria-label": `Account: ${name}`, title: name };
  return h(
    "button",
    { ...attributes, "aria-haspopup": "dialog", click: () => showAccount(name) },
    icon("person"),
    h("span", {}, name),
  );
}

/** @param {string} name */
function showAccount(name) {
  const { workspace } = me;
  const alert = alertLine();
  const link = workspace?.token
    ? renewableLink({ id: workspace.id, token: workspace.token }, (token) => {
        workspace.token = token;
      })
    : null;
  const advice = link
    ? "Sign out when you leave a shared computer. Your work stays, and this link brings you back."
    : "To sign in again, open the link that the server printed when it started.";
  const leave = actionButton(alert, "Sign out", signOut, { class: "primary" });
  const buttons = h("div", { class: "row ends" }, link?.renew ?? "", leave);
  openDialog(
    name,
    h("div", { class: "stack" }, link?.element ?? "", h("p", {}, advice), alert, buttons),
  ).classList.add("brief");
}

async function signOut() {
  // Without the cookie, the page could not pause its run as it goes.
  if (isStudent()) await pauseAll().catch(() => {});
  await logout();
  browser.save("signed-in", null);
  location.replace("./");
}
