/** What the library lists of each kind of thing, where each opens, and how it is saved. */
import { pathOf } from "../api/rest.js";
import { count, counted } from "../logic/format.js";
import { writeLink } from "../logic/setup.js";

/** @typedef {"datasets" | "models" | "studies" | "sessions"} Collection */

/**
 * @typedef {object} Entry
 * @property {string} name
 * @property {string} about
 * @property {string} size
 * @property {string} href
 * @property {{path: string, name: string}} file
 */

/**
 * @typedef {object} Shelf
 * @property {string} title
 * @property {string} noun
 * @property {string} empty What to say when there are none.
 * @property {[label: string, href: string]} start Where to make one.
 * @property {string} loss What deleting one does.
 * @property {(item: any) => Entry} entry
 */

/** @type {(names: string[], most?: number) => string} */
const listed = (names, most = 6) =>
  names.slice(0, most).join(", ") +
  (names.length > most ? ` and ${count(names.length - most)} more` : "");

/** @param {any} study */
function studyEntry({ id, kind, request, state, cut_short, targets, done, total }) {
  const [path, name] = [pathOf("studies", id), `${kind}-${id}.json`];
  const progress = `running, ${Math.floor((100 * done) / (total || 1))}%`;
  const size = state === "running" ? progress : cut_short ? "stopped early" : state;
  if (kind === "autofit") {
    const href = `?page=fit#${new URLSearchParams({ study: id })}`;
    const about = `Auto-fit of ${listed(targets)}`;
    return { name: request.name, about, size, href, file: { path, name } };
  }
  const view = request.timed ? "race" : "map";
  const query = new URLSearchParams({ page: "lab", view, [view]: id });
  return {
    name: `${request.timed ? "Race" : "Sweep"} of ${counted(total, "run")}`,
    about: `Varies ${listed(Object.keys(request.vary))}`,
    size,
    href: `?${query}${writeLink({ setup: request.base })}`,
    file: { path: `${path}/runs`, name },
  };
}

/** @param {any} session */
function sessionEntry({ id, spec, current, layout, state, epoch }) {
  const units = layout.layers.map((/** @type {{units: number}} */ layer) => layer.units);
  const shape = [layout.inputs.length, ...units].join("-");
  return {
    name: spec.data.problem ?? spec.data.formula?.[0] ?? listed(layout.outputs, 3),
    about: `${spec.model.kind} ${shape} · ${current.trainer.kind} · seed ${spec.seed}`,
    size: `${state} at epoch ${count(epoch)}`,
    href: `?page=lab${writeLink({ session: id })}`,
    file: { path: `${pathOf("sessions", id)}/history?format=csv`, name: `session-${id}.csv` },
  };
}

/** @type {Record<Collection, Shelf>} */
export const SHELVES = {
  models: {
    title: "Models",
    noun: "model",
    empty: "Fit a table, freeze a session, or upload a model file.",
    start: ["Fit data", "?page=fit"],
    loss: "Files that you have exported go on working.",
    entry: ({ id, name, summary, weights }) => ({
      name,
      about: summary ?? "It has no report.",
      size: counted(weights, "weight"),
      href: `#${new URLSearchParams({ model: id })}`,
      file: { path: `${pathOf("models", id)}/export?format=json`, name: `${name}.json` },
    }),
  },
  datasets: {
    title: "Datasets",
    noun: "dataset",
    empty: "Each table that you drop on Fit data is kept here.",
    start: ["Fit data", "?page=fit"],
    loss: "Its models, studies and sessions stay.",
    entry: ({ id, name, names, rows }) => ({
      name,
      about: listed(names),
      size: counted(rows, "row"),
      href: `?page=fit#${new URLSearchParams({ dataset: id })}`,
      file: { path: `${pathOf("datasets", id)}/file`, name },
    }),
  },
  studies: {
    title: "Studies",
    noun: "study",
    empty: "Each auto-fit and sweep is kept here, with all that it compared.",
    start: ["Fit data", "?page=fit"],
    loss: "Models that were kept from it stay.",
    entry: studyEntry,
  },
  sessions: {
    title: "Sessions",
    noun: "session",
    empty: "Each run in the Lab is kept here, with its whole history.",
    start: ["Open the Lab", "?page=lab"],
    loss: "Its history goes too. Models frozen from it stay.",
    entry: sessionEntry,
  },
};
