/** The addresses of lessons, and of the Lab as a step shows it. */
/** @import { Setup } from "../api/types.js" */
/** @import { Link } from "../logic/setup.js" */
/** @import { Step } from "./api.js" */
import { labAddress } from "../logic/address.js";
import { ownSeed } from "./progress.js";

const PANELS = ["problem", "network", "trainer", "stop", "runs"];

/** @type {(lesson: string, step?: string) => string} */
export const lessonLink = (lesson, step) =>
  `#${new URLSearchParams({ lesson, ...(step && { step }) })}`;

/** @type {(step: Step, index: number) => Setup} */
function setupOf({ experiments, own_seed }, index) {
  return { ...experiments[index].setup, ...(own_seed && { seed: ownSeed() }) };
}

/**
 * The embedded Lab for one of a step's experiments, or for what the student has made of it.
 * @type {(step: Step, index: number, kept?: Link | null) => string}
 */
export function experimentAddress(step, index, kept) {
  const { view, vary, goal, experiments, lock, panels, hide, own_seed } = step;
  const entrants = experiments.map(({ label }, each) => ({ label, setup: setupOf(step, each) }));
  const showing = labAddress({
    view,
    views: view === "fit" ? [view] : [view, "fit"],
    locked: own_seed ? [...lock, "seed"] : lock,
    hidden: [...PANELS.filter((name) => !panels.includes(name)), ...hide],
    ...(view === "map" && { vary, start: true }),
    ...(view === "race" && { entrants, goal: goal ?? undefined, start: true }),
  });
  // The Lab's own links leave out a setup too long to share, such as one with many rows.
  const setup = JSON.stringify(kept?.setup ?? setupOf(step, index));
  const session = kept?.session;
  return `${showing}${new URLSearchParams({ ...(session && { session }), setup })}`;
}
