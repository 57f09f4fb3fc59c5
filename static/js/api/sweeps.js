/** The calls about sweeps; docs/sweeps.md describes each field. */
/** @import { Settings, Setup } from "./types.js" */
import { pathOf, post, request } from "./rest.js";
import { withRoom } from "./room.js";

/** @typedef {Record<string, any[]>} Vary The values to try for each setting, by its path. */
/** @typedef {{base: Setup, vary: Vary, points: number, timed?: boolean}} Plan */

/**
 * @typedef {object} Sweep
 * @property {string} id
 * @property {"running" | "finished" | "failed"} state
 * @property {number} done
 * @property {number} total
 * @property {number} elapsed
 * @property {boolean} temporary
 * @property {string | null} message
 * @property {Plan} request
 */

/**
 * @typedef {object} SweptRun
 * @property {number} index
 * @property {Settings} settings
 * @property {number} epoch
 * @property {number[]} sse
 * @property {string} stop_reason
 * @property {string | null} diagnosis
 * @property {number} train_seconds
 * @property {{epochs: number[], sse: number[], seconds: number[] | null} | null} curve
 */

/** @param {string} id */
const path = (id) => pathOf("studies", id);

/** @type {(plan: Plan) => Promise<Sweep>} */
export const startSweep = (plan) =>
  withRoom("studies", () => post("studies", { kind: "sweep", temporary: true, ...plan }));

/** @type {(id: string, wait: number) => Promise<Sweep>} */
export const getSweep = (id, wait) => request(`${path(id)}?wait=${wait}`);

/** @type {(id: string, since: number) => Promise<{runs: SweptRun[], next: number}>} */
export const getRuns = (id, since) => request(`${path(id)}/runs?since=${since}&limit=1000`);

/** @type {(id: string, verb: "stop" | "keep") => Promise<Sweep>} */
export const tellSweep = (id, verb) => post(`${path(id)}/${verb}`);

/**
 * Remove a sweep unless somebody has kept it. The call outlives the page that makes it.
 * @param {string} id
 */
export const discardSweep = (id) =>
  request(`${path(id)}?if_temporary=true`, { method: "DELETE", keepalive: true });
