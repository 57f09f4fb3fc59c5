/** What becomes of a run that is no longer looked at. */
/** @import { Driver } from "./driver.js" */
/** @import { LabStore, State } from "./state.js" */
import { isStudent } from "../api/identity.js";
import { command } from "../api/rest.js";
import { onCrowding } from "../api/room.js";
import { fitsLink } from "../logic/setup.js";
import { passing } from "../ui/storage.js";
import { FRAMED } from "./memory.js";
import { clearSpares, noteSpare } from "./spares.js";

/**
 * Leave the open session for another, or for good.
 * @param {State} state
 * @param {boolean} training Whether it trains, or has just been asked to.
 */
export function leave({ session, status, setup, made }, training) {
  // Left running, it would train unseen for ever. If it cannot be paused, it is gone already.
  if (training) command(session.id, "pause").catch(() => {});
  else if (made && status.epoch === 0 && fitsLink(setup)) noteSpare(session.id);
}

/**
 * A student's run, and a framed one that was played there, pause with their page and go on after a
 * reload. The owner's go on regardless.
 * @type {(store: LabStore, driver: Driver) => void}
 */
export function tendRuns(store, driver) {
  store.watch(["session"], ({ session }) => {
    if (clearSpares(session.id)) store.set({ made: true });
  });

  const first = store.state.session.id;
  addEventListener("pagehide", () => {
    const { session, setup } = store.state;
    const training = isStudent() ? driver.training : FRAMED && driver.played && driver.training;
    // With the tab goes the address, which is the only other copy of typed formulas and points.
    const typed = session.id !== first && Boolean(setup.data?.x || setup.data?.formula);
    leave({ ...store.state, ...(typed && { made: false }) }, training);
    passing.save("interrupted", training ? session.id : null);
  });
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  const interrupted = arrival?.type === "reload" && passing.load("interrupted") === first;
  if (interrupted && store.state.status.state === "paused") driver.command("resume");

  onCrowding("sessions", () => document.hidden && driver.playing && driver.command("pause"));
}
