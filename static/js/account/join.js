/** What the join link opens: a name, and then the personal link. */
/** @import { Identity } from "../api/identity.js" */
import { join, whoIs } from "../api/identity.js";
import { hasStatus } from "../api/rest.js";
import { alertLine, attempt, labelled } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import { screen } from "../ui/screens.js";
import { browser, tab } from "../ui/storage.js";
import { personalLink } from "./menu.js";

/** @param {string} token */
export async function joinScreen(token) {
  const present = await whoIs(null).catch((error) => {
    if (!hasStatus(error, 401)) throw error;
  });
  const alert = alertLine();
  const name = h("input", { type: "text", required: true, autocomplete: "off" });
  const button = h("button", { class: present?.workspace ? undefined : "primary" }, "Join");

  /** @param {SubmitEvent} event */
  const submit = (event) => {
    event.preventDefault();
    attempt(alert, button, async () => {
      const student = await join(name.value.trim(), token);
      browser.save("signed-in", student.id);
      tab.save("join", null);
      history.replaceState(null, "", "./");
      const welcome = welcomeScreen(student);
      element.replaceWith(welcome);
      welcome.querySelector("button")?.focus();
    });
  };
  const element = screen(
    "Join the class",
    ...(present ? signedIn(present) : []),
    h("p", {}, "You get a workspace of your own. Only you and your teacher can see it."),
    h("form", { class: "cluster entry", submit }, labelled("Your name", name), button),
    alert,
    h(
      "p",
      { class: "hint" },
      "Joined before? Open your personal link, or ask your teacher for it.",
    ),
  );
  return element;
}

/** @param {Identity} present */
function signedIn({ role, workspace }) {
  if (!workspace) return [];
  const [words, label, href] =
    role === "owner"
      ? [
          "This browser is signed in as the owner. Joining signs the owner out here, until the owner's link is opened again. To try it as a student, use a private window.",
          "Stay as the owner",
          "?page=class",
        ]
      : [
          `This browser is signed in as ${workspace.name}. If that is not you, join below.`,
          `Continue as ${workspace.name}`,
          "./",
        ];
  const tone = role === "owner" ? "callout trouble" : "callout";
  const onward = h("a", { class: "button primary", href }, label);
  return [h("div", { class: `${tone} present` }, h("p", {}, words), onward)];
}

/** @param {{name: string, token: string}} student */
const welcomeScreen = ({ name, token }) =>
  screen(
    `Welcome, ${name}`,
    h(
      "p",
      {},
      "Keep this link: there is no password. Send it to yourself, or put it in your notes.",
    ),
    personalLink(token).element,
    h(
      "div",
      { class: "cluster" },
      h("a", { class: "button primary", href: "?page=lessons" }, "Start the lessons"),
      h("a", { class: "button", href: "./" }, "Open the Lab"),
    ),
  );
