/** The Library: all that the server keeps. The address names a shelf and a page of it, or a model. */
/** @import { Collection } from "./shelves.js" */
import { getStorage } from "../api/classroom.js";
import { uploadModel } from "../api/fitting.js";
import { isTeacher } from "../api/identity.js";
import { browse, everything, reason } from "../api/rest.js";
import { count } from "../logic/format.js";
import { alertLine, attempt, block, fileButton, pager } from "../ui/blocks.js";
import { dropdown } from "../ui/choices.js";
import { h } from "../ui/dom.js";
import { shelfList, showModel } from "./list.js";
import { storageBlock } from "./meter.js";
import { SHELVES } from "./shelves.js";

const PAGE = 20;
const COLLECTIONS = /** @type {Collection[]} */ (Object.keys(SHELVES));

const fields = () => new URLSearchParams(location.hash.slice(1));

const chosenShelf = () =>
  COLLECTIONS.find((each) => each === fields().get("shelf")) ?? COLLECTIONS[0];

/** Whose things a teacher has chosen to see: a workspace's id, or `all`. */
const chosenWorkspace = () => fields().get("workspace");

/** @type {(shelf: Collection, offset?: number, workspace?: string | null) => string} */
const linkTo = (shelf, offset, workspace = chosenWorkspace()) =>
  `#${new URLSearchParams({ shelf, ...(offset && { from: `${offset}` }), ...(workspace && { workspace }) })}`;

export async function open() {
  const content = h("div", { class: "document" });
  let turn = 0;

  async function show() {
    const mine = ++turn;
    const model = fields().get("model");
    const parts = await (model ? modelPage(model) : shelfPage(refresh));
    if (mine === turn) content.replaceChildren(...parts);
  }

  async function refresh() {
    const label = document.activeElement?.ariaLabel;
    content.ariaBusy = "true";
    await show().catch((error) => content.replaceChildren(trouble(reason(error), refresh)));
    content.ariaBusy = null;
    // What had the focus has been replaced, and a keyboard must not be sent back to the top bar.
    const controls = [...content.querySelectorAll(".pager button:enabled, select")];
    const next =
      controls.find((each) => each.ariaLabel === label) ??
      content.querySelector("[aria-current], a");
    if (next instanceof HTMLElement) next.focus();
  }

  await show();
  addEventListener("hashchange", refresh);
  return { content, tools: [] };
}

/** @type {(detail: string, retry: () => void) => HTMLElement} */
const trouble = (detail, retry) =>
  h(
    "div",
    { class: "screen" },
    h("h2", {}, "This could not be opened"),
    h("p", { role: "alert" }, detail),
    h(
      "div",
      { class: "cluster" },
      h("button", { class: "primary", click: retry }, "Try again"),
      h("a", { class: "button", href: linkTo("models", 0, null) }, "All models"),
    ),
  );

/** @param {string} id */
async function modelPage(id) {
  const { modelView, openModel } = await import("../fit/model/view.js");
  const back = h("a", { class: "back unprinted", href: linkTo("models") }, "← All models");
  return [back, modelView(await openModel(id))];
}

/** @type {(refresh: () => Promise<void>) => Promise<HTMLElement[]>} */
async function shelfPage(refresh) {
  const shelf = chosenShelf();
  const workspace = chosenWorkspace() ?? "owner";
  /** @type {Record<string, string>} */
  const filter = isTeacher() && workspace !== "all" ? { workspace } : {};
  const [storage, whose, ...totals] = await Promise.all([
    getStorage(),
    isTeacher() ? workspaceChooser(workspace) : "",
    ...COLLECTIONS.map(async (each) => (await browse(each, 0, 1, filter)).total),
  ]);
  // Deleting may have emptied the page that the address names.
  const last = Math.ceil(totals[COLLECTIONS.indexOf(shelf)] / PAGE) - 1;
  const offset =
    PAGE * Math.max(0, Math.min(Math.floor(Number(fields().get("from")) / PAGE) || 0, last));
  const { items, total } = await browse(shelf, offset, PAGE, filter);

  const alert = alertLine();
  const tabs = COLLECTIONS.map((each, index) =>
    h(
      "a",
      { href: linkTo(each), "aria-current": each === shelf && "true" },
      `${SHELVES[each].title} `,
      h("span", { class: "hint" }, count(totals[index])),
    ),
  );
  const upload = fileButton("Upload a model file…", (file, button) =>
    attempt(alert, button, async () => showModel(await uploadModel(file))),
  );
  const pages = pager(shelf, PAGE, (first) => location.assign(linkTo(shelf, first)));
  pages.show(offset, total);
  return [
    block(
      "Library",
      { tools: [whose, upload] },
      h("nav", { class: "shelf-names", "aria-label": "Shelves" }, ...tabs),
      alert,
      items.length || workspace === "owner"
        ? shelfList(shelf, items, alert, refresh)
        : h("p", { class: "callout" }, `No ${shelf} here.`),
      pages.element,
    ),
    storageBlock(storage),
  ];
}

/** @type {(chosen: string) => Promise<HTMLElement>} */
async function workspaceChooser(chosen) {
  const students = (await everything("workspaces")).map(({ id, name }) => ({
    value: id,
    label: name,
  }));
  students.sort((a, b) => a.label.localeCompare(b.label));
  const { element, show } = dropdown("Whose work", (value) =>
    location.assign(linkTo(chosenShelf(), 0, value)),
  );
  show(
    [{ value: "owner", label: "My own" }, { value: "all", label: "Everyone's" }, ...students],
    chosen,
  );
  return element;
}
