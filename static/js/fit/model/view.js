/** Everything about one model: its report, the profiler, predicting and exporting. */
/** @import { Cell, Dataset, Model } from "../../api/fitting-types.js" */
/** @import { State } from "./state.js" */
/** @import { Refit } from "./verdict.js" */
import { getModel, getReport, getRows } from "../../api/fitting.js";
import { hasStatus } from "../../api/rest.js";
import { clearEasel } from "../../charts/easel.js";
import { Store } from "../../store.js";
import { h } from "../../ui/dom.js";
import { passing } from "../../ui/storage.js";
import { diagnostics } from "./diagnostics.js";
import { exportBlock } from "./exports.js";
import { findingsOf } from "./findings.js";
import { targetChoice } from "./optimiser.js";
import { predictBlock } from "./predict.js";
import { profiler } from "./profiler.js";
import { surface } from "./surface.js";
import { verdict } from "./verdict.js";

/** @typedef {Pick<State, "model" | "findings">} Opened */

const MEMORY = "profiler";
const [BLOCKS, BLOCK_ROWS] = [10, 100];

/** @type {(id: string) => Promise<Opened>} */
export async function openModel(id) {
  const model = await getModel(id);
  const report = await getReport(id).catch((error) => {
    if (!hasStatus(error, 404)) throw error;
  });
  return { model, findings: findingsOf(report, model) };
}

/**
 * With one input, the rows can be drawn on the curve. A long table gives blocks from all along it.
 * @type {(model: Model, dataset: Dataset) => Promise<Cell[][]>}
 */
async function rowsBehind({ inputs, targets }, { id, names, rows }) {
  const places = [...inputs, ...targets].map(({ name }) => names.indexOf(name));
  if (inputs.length > 1 || places.includes(-1)) return [];
  const stride = Math.max(BLOCK_ROWS, Math.ceil(rows / BLOCKS));
  const blocks = await Promise.all(
    Array.from({ length: Math.ceil(rows / stride) }, (_, i) => getRows(id, i * stride, BLOCK_ROWS)),
  );
  return blocks.flatMap((block) => block.rows.map((cells) => places.map((place) => cells[place])));
}

/**
 * @param {Opened} opened
 * @param {{refit?: Refit, rivals?: HTMLElement[], dataset?: Dataset | null}} [extras] What only an auto-fit can offer.
 */
export function modelView({ model, findings }, { refit, rivals = [], dataset } = {}) {
  clearEasel();
  const kept = passing.load(MEMORY) ?? {};
  const { target = 0, at = null, level = 0.95, held = [] } = kept.id === model.id ? kept : {};
  /** @type {State} */
  const state = {
    model,
    findings,
    target,
    at,
    level,
    held: new Set(held),
    profile: null,
    rows: [],
  };
  const store = new Store(state);
  if (dataset) {
    // The curve is whole without them, so failing to get the rows is not worth a complaint.
    rowsBehind(model, dataset).then(
      (rows) => store.set({ rows }),
      () => {},
    );
  }
  store.watch(["target", "at", "level", "held"], ({ target, at, level, held }) => {
    const memory = { id: model.id, target, at, level, held: [...held] };
    passing.save(MEMORY, memory);
  });

  const choice = targetChoice(store, "Charts for");
  return h(
    "div",
    { class: "model" },
    verdict(state, refit),
    ...choice.map((each) => h("label", { class: "cluster unprinted" }, "Charts for", each)),
    diagnostics(store),
    profiler(store),
    ...(model.inputs.length > 1 ? [surface(store)] : []),
    ...rivals,
    predictBlock(store),
    exportBlock(model),
  );
}
