/** The shell: signs in, then opens the page that the address names. */
import { admit, takeToken } from "./account/admission.js";
import { isTeacher, me, tokenIn } from "./api/identity.js";
import { hasStatus, isOffline, reason } from "./api/rest.js";
import { h } from "./ui/dom.js";
import { errorScreen, offlineScreen, tokenScreen } from "./ui/screens.js";
import { themeButton } from "./ui/theme.js";

/** @typedef {() => Promise<{content: HTMLElement, tools: HTMLElement[]}>} Open */

/**
 * @typedef {object} Page
 * @property {string} name As in `?page=name`; the first page needs none.
 * @property {string} title
 * @property {() => boolean} [offered] By default it is, to all but a viewer.
 * @property {() => Promise<{open: Open}>} load Imports its module, so only the open page is fetched.
 */

/** @type {Page[]} */
const PAGES = [
  {
    name: "lab",
    title: "Lab",
    offered: () => true,
    load: async () => await import("./lab/page.js"),
  },
  { name: "lessons", title: "Lessons", load: async () => await import("./lessons/page.js") },
  { name: "fit", title: "Fit data", load: async () => await import("./fit/page.js") },
  { name: "library", title: "Library", load: async () => await import("./library/page.js") },
  {
    name: "class",
    title: "Class",
    offered: isTeacher,
    load: async () => await import("./class/page.js"),
  },
];
const RETRY_MS = 1500;

const query = new URLSearchParams(location.search);
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const toolbar = /** @type {HTMLElement} */ (document.getElementById("tools"));

/** Fill the top bar for whoever has come, and return the page that they get. */
async function showBar() {
  const pages = PAGES.filter(({ offered }) => offered?.() ?? me.role !== "viewer");
  const page = pages.find(({ name }) => name === query.get("page")) ?? pages[0];
  const links = pages.map((each) =>
    each === page
      ? h("span", { "aria-current": "page" }, each.title)
      : h("a", { href: `?page=${each.name}` }, each.title),
  );
  document.getElementById("pages")?.replaceChildren(...links);
  toolbar.querySelector("a")?.toggleAttribute("hidden", me.role === "viewer");
  if (me.classroom && me.workspace && !toolbar.querySelector(".account")) {
    toolbar.append((await import("./account/menu.js")).accountButton());
  }
  return page;
}

/** @param {string | null} token */
async function start(token) {
  try {
    // A canvas does not redraw its text when a font arrives, as the rest of the page does.
    const font = document.fonts.load("1em Inter").catch(() => {});
    const gate = await admit(token);
    if (gate) return showScreen(gate);
    const { open } = await (await showBar()).load();
    await font;
    const { content, tools } = await open();
    main.replaceChildren(content);
    toolbar.prepend(...tools);
  } catch (error) {
    if (hasStatus(error, 401)) {
      showScreen(tokenScreen(Boolean(token), start));
    } else if (isOffline(error)) {
      showScreen(offlineScreen());
      setTimeout(start, RETRY_MS, token);
    } else {
      showScreen(errorScreen(reason(error), hasStatus(error, 507)));
    }
  }
}

/** @param {HTMLElement} screen */
function showScreen(screen) {
  main.replaceChildren(screen);
  screen.querySelector("input")?.focus();
}

document.body.classList.toggle("embedded", query.has("embed"));
toolbar.append(themeButton());
// Pasting a token link over an open page changes only the fragment, which loads nothing.
addEventListener("hashchange", () => tokenIn(location.hash) !== null && location.reload());
// A page that Back brings out of the browser's cache may be that of someone who has signed out.
addEventListener("pageshow", ({ persisted }) => persisted && me.classroom && location.reload());
start(takeToken());
