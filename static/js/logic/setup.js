/** A setup holds only what the user chose, so that the server's defaults can suit the data. */
/** @import { Catalogue, Change, Current, Patch, Problem, Session, Settings, Setup } from "../api/types.js" */
import { brief } from "./format.js";

/** @typedef {{session?: string, setup?: Setup}} Link */

/**
 * Slow enough to follow, and with no end, so that there is time to drag a gain.
 * @type {Setup}
 */
export const FIRST_SETUP = {
  data: { problem: "fap2d" },
  stop: { epochs: null },
  seed: 0,
  pace: 60,
};

/** Rows of data or starting weights can outgrow an address; the session's id still finds them. */
const LONGEST_SETUP = 200_000;

/**
 * Merge as the server does: another `kind` starts afresh.
 * @param {Settings | undefined} old
 * @param {Settings} fresh
 */
export const mergeSettings = (old, fresh) =>
  fresh.kind && fresh.kind !== old?.kind ? fresh : { ...old, ...fresh };

/**
 * @template {Patch} T
 * @param {T} base
 * @param {Patch} patch
 * @returns {T}
 */
export function mergePatch(base, { trainer, stop, pace }) {
  return {
    ...base,
    ...(trainer && { trainer: mergeSettings(base.trainer, trainer) }),
    ...(stop && { stop: { ...base.stop, ...stop } }),
    ...(pace !== undefined && { pace }),
  };
}

/**
 * The setup with the server's value for each chosen setting, so that a refused one is dropped.
 * @param {Setup} setup
 * @param {Current} current
 * @returns {Setup}
 */
export function asAccepted(setup, current) {
  /** @type {(chosen: Settings | undefined, actual: Settings) => Settings | undefined} */
  const only = (chosen, actual) =>
    chosen && Object.fromEntries(Object.entries(actual).filter(([name]) => name in chosen));
  const [trainer, stop] = [only(setup.trainer, current.trainer), only(setup.stop, current.stop)];
  return { ...setup, trainer, stop, pace: current.pace };
}

/**
 * The setup of a session that was made elsewhere, where every setting counts as chosen.
 * @param {Session} session
 * @returns {Setup}
 */
export const setupOf = ({ spec: { data, model, seed }, current }) => ({
  data,
  model: { ...model, weights: undefined },
  seed,
  ...current,
});

/**
 * A run's changes without those of its pace, which alter nothing that it learns. Weights set one
 * after another at the same epoch, as by a slider, become one change with the last value of each.
 * @param {Change[]} changes
 */
export function essentialChanges(changes) {
  /** @type {Change[]} */
  const kept = [];
  for (const {
    epoch,
    patch: { pace, ...patch },
  } of changes) {
    const last = kept.at(-1);
    if (last?.epoch === epoch && last.patch.weights && String(Object.keys(patch)) === "weights") {
      const edits = [...last.patch.weights, ...(patch.weights ?? [])];
      const places = new Map(
        edits.map((edit) => [String([edit.layer, edit.unit, edit.column]), edit]),
      );
      last.patch.weights = [...places.values()];
    } else if (Object.keys(patch).length) kept.push({ epoch, patch });
  }
  return kept;
}

/**
 * The setup that repeats a run on any server: its start spelled out, and its changes.
 * @type {(session: Session) => Setup}
 */
export const replayOf = ({ spec, changes, current }) => ({
  ...spec,
  pace: current.pace,
  changes: essentialChanges(changes),
});

/** @param {Setup} setup */
export const fitsLink = (setup) => JSON.stringify(setup).length <= LONGEST_SETUP;

/**
 * @param {Link} link
 * @returns {string} The fragment of an address, with its `#`.
 */
export function writeLink({ session, setup }) {
  const fields = new URLSearchParams();
  if (session) fields.set("session", session);
  if (setup && fitsLink(setup)) fields.set("setup", JSON.stringify(setup));
  return `#${fields}`;
}

/**
 * @param {string} fragment
 * @returns {Link}
 */
export function readLink(fragment) {
  const fields = new URLSearchParams(fragment.slice(1));
  const session = fields.get("session") ?? undefined;
  try {
    return { session, setup: JSON.parse(fields.get("setup") ?? "null") ?? undefined };
  } catch {
    throw new Error("The setup in this link is cut short or damaged.");
  }
}

/**
 * Two short lines that tell one run from another.
 * @param {Session} session
 * @param {Settings} trainer
 * @param {Catalogue} catalogue
 * @param {Problem[]} problems
 */
export function describeRun({ spec, layout }, trainer, catalogue, problems) {
  const problem = problems.find(({ name }) => name === spec.data.problem);
  const shape = [layout.inputs.length, ...layout.layers.map(({ units }) => units)].join("-");
  const gains = Object.keys(trainer).filter((name) => name.startsWith("gain") && trainer[name]);
  const method = [
    catalogue.trainers[trainer.kind].title,
    gains.map((name) => brief(trainer[name])).join(" / "),
    `seed ${spec.seed}`,
  ];
  return {
    title: `${problem?.name ?? spec.data.formula?.[0] ?? "rows"} · ${spec.model.kind} ${shape}`,
    subtitle: method.filter(Boolean).join(" · "),
  };
}
