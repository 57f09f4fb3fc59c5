/** What the Lab keeps for as long as its tab, beyond what the address and the server hold. */
/** @import { Layout } from "../api/types.js" */
/** @import { LabStore, State } from "./state.js" */
import { FIRST_ORBIT } from "../charts/orbit.js";
import { passing } from "../ui/storage.js";
import { firstTiles } from "./tiles.js";

/** @typedef {Pick<State, "runs" | "tiles" | "unit" | "orbit">} Memory */

/** Frames share their tab's storage, and one experiment's runs mean nothing in another. */
export const FRAMED = window.top !== window;
const KEY = FRAMED ? "framed-lab" : "lab";

/**
 * @param {{id: string, layout: Layout}} session The one being opened.
 * @param {State["graphics"]} graphics
 * @returns {Memory}
 */
export function recall({ id, layout }, graphics) {
  /** @type {Partial<Memory> & {id?: string, graphics?: string}} */
  const kept = passing.load(KEY) ?? {};
  const sameViews = kept.id === id && kept.graphics === graphics;
  return {
    runs: FRAMED && kept.id !== id ? [] : (kept.runs ?? []).filter((run) => run.session !== id),
    tiles: (sameViews && kept.tiles) || firstTiles(layout, graphics),
    unit: kept.unit ?? null,
    orbit: kept.orbit ?? FIRST_ORBIT,
  };
}

/** @param {LabStore} store */
export function rememberOnLeaving(store) {
  // The last event that a page is sure to get, on phones too.
  document.addEventListener("visibilitychange", () => {
    const { session, graphics, runs, tiles, unit, orbit } = store.state;
    const kept = { id: session.id, graphics, runs, tiles, unit, orbit };
    passing.save(KEY, kept);
  });
}
