/**
 * Clears away a student's sessions that the Lab made and nobody trained. Such a session is only its
 * setup, which the address holds, so Back or a reload makes it again.
 *
 * One that is left is noted, and deleted once another is open: a page cannot tell closing from
 * reloading.
 */
import { shareToken } from "../api/classroom.js";
import { isStudent } from "../api/identity.js";
import { getSession, isOffline, remove } from "../api/rest.js";
import { lasting } from "../ui/storage.js";

/** @returns {string[]} */
const noted = () => lasting.load("spares") ?? [];

/** @param {string} id */
export function noteSpare(id) {
  if (isStudent()) lasting.save("spares", [...noted(), id]);
}

/**
 * Clear away every spare but the one now open.
 * @param {string} open
 * @returns {boolean} Whether that one was a spare too.
 */
export function clearSpares(open) {
  const all = noted();
  lasting.save("spares", null);
  for (const id of all.filter((each) => each !== open)) {
    discard(id).catch((error) => isOffline(error) && noteSpare(id));
  }
  return all.includes(open);
}

/**
 * The server is asked, since another tab may have used it meanwhile.
 * @param {string} id
 */
async function discard(id) {
  const { state, epoch, run, changes } = await getSession(id);
  const used = state !== "paused" || epoch || run || changes.some(({ patch }) => patch.weights);
  if (!used && !(await shareToken(id, "GET"))) await remove("sessions", id);
}
