/** Which sessions the Lab only shows, and what it then says and leaves out. */
/** @import { Session } from "../api/types.js" */
/** @import { Showing } from "../logic/address.js" */
import { getStudent } from "../api/classroom.js";
import { me } from "../api/identity.js";

const EVERYTHING = ["data", "model", "trainer", "stop", "seed", "pace", "weights"];

/**
 * Why a session may only be watched, or null if it may be steered.
 * @param {Session} session
 */
export async function whyReadOnly({ frozen, workspace_id }) {
  if (workspace_id === me.workspace?.id)
    return frozen ? "This is the run as you handed it in." : null;
  if (me.role !== "owner") return "You are watching a shared run. Nothing here changes it.";
  const { name } = await getStudent(workspace_id);
  return frozen
    ? `This is the run as ${name} handed it in.`
    : `You are watching ${name}’s run. Nothing here changes it.`;
}

/** @type {(showing: Showing) => Showing} */
export const forWatching = ({ view, hidden }) => ({
  view,
  views: ["fit", "inspector", "landscape"],
  locked: EVERYTHING,
  hidden: [...hidden, "runs"],
});
