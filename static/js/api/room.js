/** Staying within a student's share of running sessions and studies, across all their tabs. */
import { isStudent, me } from "./identity.js";
import { API, command, everything, hasStatus, sleep } from "./rest.js";

/** @typedef {"sessions" | "studies"} Kind */

/** The time that other tabs get to give way. */
const GRACE_MS = 600;

/** @param {Kind} kind */
const channel = (kind) => new BroadcastChannel(`${API}${me.workspace?.id}/${kind}`);

/**
 * Whether a call was refused because too much is running.
 * @param {unknown} error
 */
export const isCrowded = (error) => hasStatus(error, 409) && /running/.test(String(error));

/**
 * Start something. If a student's share is used up, what they have out of sight gives way first.
 * @type {<T>(kind: Kind, start: () => Promise<T>) => Promise<T>}
 */
export async function withRoom(kind, start) {
  try {
    return await start();
  } catch (error) {
    if (!isStudent() || !isCrowded(error)) throw error;
    const others = channel(kind);
    others.postMessage("make room");
    others.close();
    await sleep(GRACE_MS);
    return start();
  }
}

/** @type {(kind: Kind, giveWay: () => void) => void} */
export function onCrowding(kind, giveWay) {
  if (isStudent()) channel(kind).addEventListener("message", giveWay);
}

/** Pause all of a student's sessions. */
export async function pauseAll() {
  const active = (await everything("sessions")).filter(({ state }) =>
    ["running", "queued"].includes(state),
  );
  await Promise.all(active.map(({ id }) => command(id, "pause")));
}
