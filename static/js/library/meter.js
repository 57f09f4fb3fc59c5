/** How much is stored, of what, and how much more there is room for. */
/** @import { Storage } from "../api/classroom.js" */
import { isStudent, isTeacher } from "../api/identity.js";
import { byteSize } from "../logic/format.js";
import { block } from "../ui/blocks.js";
import { h } from "../ui/dom.js";

/** The share of the room from which the meter warns. */
export const NEARLY_FULL = 0.9;

/** @param {Storage} storage */
export function storageBlock({ bytes, limit, kinds, disk_free }) {
  const room = Math.min(limit ?? Infinity, bytes + (disk_free ?? Infinity));
  const full = bytes >= NEARLY_FULL * room;
  const whose = isStudent() ? " in your workspace" : isTeacher() ? " by the whole class" : "";
  const used = `${byteSize(bytes)}${limit === null ? "" : ` of ${byteSize(limit)}`} used${whose}`;
  const parts = Object.entries(kinds)
    .filter(([, { count }]) => count)
    .map(([kind, each]) => `${kind === "handins" ? "hand-ins" : kind} ${byteSize(each.bytes)}`);
  if (disk_free !== null) parts.push(`${byteSize(disk_free)} free on the disk`);
  const warning = `${bytes < room ? "Nearly full. When it is," : "Full:"} runs pause and nothing more is stored. Delete what you no longer need to make room.`;
  return block(
    "Storage",
    { tools: [h("p", {}, used)] },
    h("progress", {
      class: full && "trouble",
      "aria-label": "Storage used",
      max: room,
      value: bytes,
    }),
    parts.length ? h("p", { class: "hint" }, parts.join(" · ")) : "",
    h("p", { class: "callout trouble" }, full ? warning : ""),
  );
}
