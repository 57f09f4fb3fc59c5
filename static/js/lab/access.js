/** Which sessions the Lab only shows, and what it then says and leaves out. */
/** @import { Session } from "../api/types.js" */
/** @import { Showing } from "../logic/address.js" */
import { me } from "../api/identity.js";

const EVERYTHING = ["data", "model", "trainer", "stop", "seed", "pace", "weights"];

/**
 * Why a session may only be watched, or null if it may be steered.
 * @param {Session} session
 */
export function whyReadOnly({ frozen, workspace }) {
  if (me.role === "viewer") return "You are watching a shared run. Nothing here changes it.";
  const other = workspace && workspace.id !== me.workspace?.id ? workspace.name : null;
  if (frozen) return `This is the run as ${other ?? "you"} handed it in.`;
  return other && `You are watching a run of ${other}. Nothing here changes it.`;
}

/** @type {(showing: Showing) => Showing} */
export const forWatching = ({ view, hidden }) => ({
  view,
  views: ["fit", "inspector", "landscape"],
  locked: EVERYTHING,
  hidden: [...hidden, "runs"],
});
