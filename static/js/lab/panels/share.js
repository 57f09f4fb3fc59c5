/** Dialogs that hand the run on: as a link, as an embedded frame, or as API calls. */
/** @import { Session } from "../../api/types.js" */
/** @import { LabStore } from "../state.js" */
import { shareToken } from "../../api/classroom.js";
import { home, linkOf, me, needsToken } from "../../api/identity.js";
import { API, getSession, reason } from "../../api/rest.js";
import { labAddress } from "../../logic/address.js";
import { fitsLink, replayOf, writeLink } from "../../logic/setup.js";
import { asCurl, asPython } from "../../logic/snippets.js";
import { actionButton, alertLine } from "../../ui/blocks.js";
import { copyable, openDialog } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";

/**
 * @param {LabStore} store
 * @param {string[]} optional The panels that an embedded Lab can do without.
 */
export function shareButtons(store, optional) {
  return [
    h(
      "button",
      {
        class: "quiet",
        click: () => withSession(store, (session) => share(store, session, optional)),
      },
      "Share",
    ),
    h("button", { class: "quiet", click: () => withSession(store, showCode) }, "Code"),
  ];
}

/**
 * The store has the session as it was when opened, so it is fetched afresh.
 * @type {(store: LabStore, use: (session: Session) => unknown) => Promise<unknown>}
 */
const withSession = (store, use) =>
  getSession(store.state.session.id)
    .then(use)
    .catch((error) => store.set({ complaint: { text: reason(error) } }));

/** @type {(store: LabStore, session: Session, optional: string[]) => Promise<void>} */
async function share({ state }, session, optional) {
  const { view, readOnly } = state;
  const locked = readOnly ? [] : state.locked;
  const page = home() + location.search;
  const setup = replayOf(session);
  const fits = fitsLink(setup);
  const reach = session.spec.data.dataset ? "on this server, which has the data" : "on any server";
  const frame = copyable(
    "Embed",
    "A frame for a course page. Untick what it should leave out.",
    "",
    3,
  );
  const boxes = optional.map((value) => h("input", { type: "checkbox", value, checked: true }));
  const writeFrame = () => {
    const hidden = boxes.filter((box) => !box.checked).map((box) => box.value);
    const link = fits ? { setup } : { session: session.id };
    const address = new URL(labAddress({ ...link, view, locked, hidden }), page);
    frame.box.value = `<iframe title="ApproxLab" width="100%" height="700" src="${address}"></iframe>`;
  };
  writeFrame();
  const ticks = boxes.map((box) => h("label", { class: "cluster" }, box, box.value));
  const steered = copyable(
    "This very run",
    "Whoever opens it watches and steers the same run as you.",
    page + writeLink({ session: session.id, setup }),
    2,
  );
  openDialog(
    "Share",
    ...(readOnly ? [] : [await liveLink(session.id)]),
    fits
      ? copyable(
          "This setup",
          `A run of their own for whoever opens it, ${reach}: same settings, seed and changes.`,
          page + writeLink({ setup }),
          2,
        ).element
      : h("p", {}, "This run has too many rows or changes for a link of its own. Code repeats it."),
    ...(me.classroom ? [] : [steered.element]),
    frame.element,
    h("div", { class: "ticks", change: writeFrame }, ...ticks),
  );
}

/** @param {string} id */
async function liveLink(id) {
  const {
    element,
    box,
    button: copy,
  } = copyable(
    "Read-only link",
    "Anyone who has it watches this run live, and can change nothing.",
    "",
    1,
  );
  const alert = alertLine();
  /** @param {"GET" | "POST" | "DELETE"} method */
  async function ask(method) {
    const token = await shareToken(id, method);
    box.value = token ? linkOf(token) : "";
    box.hidden = copy.hidden = revoke.hidden = !token;
    make.hidden = Boolean(token);
    if (method !== "GET") (token ? copy : make).focus();
  }
  const make = actionButton(alert, "Make a link", () => ask("POST"));
  const revoke = actionButton(alert, "Revoke", () => ask("DELETE"));
  copy.before(make, revoke);
  element.append(alert);
  await ask("GET");
  return element;
}

/** @param {Session} session */
async function showCode(session) {
  const token = await needsToken();
  const hint = "Repeats this run, with every change that you made to the trainer or the weights.";
  openDialog(
    "The calls behind this run",
    copyable("curl", hint, asCurl(session, API, token), 9).element,
    copyable(
      "Python",
      "The same, with the standard library alone.",
      asPython(session, API, token),
      12,
    ).element,
  );
}
