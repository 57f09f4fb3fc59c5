/** One page of one shelf, with what can be done to each thing on it. */
/** @import { Collection } from "./shelves.js" */
import { freezeSession } from "../api/fitting.js";
import { me } from "../api/identity.js";
import { getFile, remove } from "../api/rest.js";
import { byteSize, moment } from "../logic/format.js";
import { actionButton, rowButton } from "../ui/blocks.js";
import { download } from "../ui/card.js";
import { confirmAction } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { SHELVES } from "./shelves.js";

/** @param {{id: string}} model */
export const showModel = ({ id }) => location.assign(`#${new URLSearchParams({ model: id })}`);

/**
 * @param {Collection} collection
 * @param {{id: string, created: string, stored_bytes: number, workspace: {id: string, name: string}}[]} items
 * @param {HTMLElement} alert
 * @param {() => Promise<void>} changed
 */
export function shelfList(collection, items, alert, changed) {
  const { title, noun, empty, start, loss, entry } = SHELVES[collection];
  if (!items.length) {
    return h(
      "div",
      { class: "screen" },
      h("h3", {}, `No ${title.toLowerCase()} yet`),
      h("p", {}, empty),
      h("a", { class: "button primary", href: start[1] }, start[0]),
    );
  }
  const rows = items.map((item) => {
    const { name: given, about, size, href, file } = entry(item);
    const name = given.trim() || `Unnamed ${noun}`;
    /** @type {(verb: string, action: () => Promise<unknown>) => HTMLElement} */
    const button = (verb, action) =>
      actionButton(alert, verb, action, { class: "quiet", "aria-label": `${verb} ${name}` });
    const freeze = async () => showModel(await freezeSession(item.id, name.slice(0, 100)));
    const other = item.workspace.id === me.workspace?.id ? null : item.workspace.name;
    const askToDelete = () =>
      confirmAction({
        title: `Delete this ${noun}?`,
        words: [
          h("strong", {}, name),
          `${other ? `, which belongs to ${other},` : ""} will be gone for good. ${loss}`,
        ],
        verb: "Delete",
        act: () => remove(collection, item.id).then(changed),
      });
    return h(
      "li",
      {},
      h(
        "div",
        { class: "grow" },
        h("a", { href }, name),
        other ? h("span", { class: "flag" }, other) : "",
        h("p", { class: "hint" }, about),
      ),
      h(
        "div",
        { class: "facts hint" },
        h("p", {}, size),
        h("time", { datetime: item.created }, moment(item.created)),
      ),
      h("p", { class: "stored hint" }, byteSize(item.stored_bytes)),
      h(
        "div",
        { class: "verbs" },
        ...(collection === "sessions" ? [button("Freeze into a model", freeze)] : []),
        button("Download", async () => download((await getFile(file.path)).blob, file.name)),
        rowButton("Delete", name, askToDelete),
      ),
    );
  });
  return h("ul", { class: "holdings", "aria-label": title }, ...rows);
}
