/** Predicting one case from typed values, or every row of a table. */
/** @import { Cell, Input } from "../../api/fitting-types.js" */
/** @import { ModelStore } from "./state.js" */
import { predictRow, uploadTable } from "../../api/fitting.js";
import { getFile, pathOf, remove } from "../../api/rest.js";
import { cellAt, cellText, titled } from "../../logic/cells.js";
import { brief, counted } from "../../logic/format.js";
import { newestOnly } from "../../logic/newest.js";
import { alertLine, attempt, block, fileButton, labelled } from "../../ui/blocks.js";
import { download } from "../../ui/card.js";
import { h } from "../../ui/dom.js";
import { entry, readout } from "./entry.js";

const REST_MS = 200;
/** More inputs than anyone would type are set in the profiler, or given as a table. */
const MOST_BOXES = 60;

/** @param {ModelStore} store */
export const predictBlock = (store) =>
  block("Predict", { printed: false }, ...oneCase(store), wholeTable(store));

/** @param {Input} input */
function rangeOf(input) {
  if (input.kind === "category") return counted(input.levels.length, "level");
  /** @param {number} end */
  const write = (end) =>
    input.kind === "date" ? cellText(cellAt(input, end), "date").slice(0, 10) : brief(end);
  return `${write(input.low)} to ${write(input.high)}`;
}

/** @param {ModelStore} store */
function oneCase(store) {
  const { id, inputs } = store.state.model;
  const boxes = inputs.slice(0, MOST_BOXES).map((_, place) => entry(store, place));
  const reading = h("div", { class: "readout", role: "status" });
  const alert = alertLine();
  const ask = newestOnly(
    (/** @type {Cell[]} */ at) =>
      attempt(alert, null, async () => {
        const state = { ...store.state };
        const prediction = await predictRow(id, at, state.level).catch((error) => {
          reading.replaceChildren();
          throw error;
        });
        reading.replaceChildren(...readout(state, prediction));
      }),
    REST_MS,
  );
  store.watch(["at", "level"], ({ at }) => {
    if (!at) return;
    for (const [place, box] of boxes.entries()) box.show(at[place]);
    ask(at);
  });
  const fields = boxes.map(({ element }, place) =>
    labelled(titled(inputs[place]), element, h("span", { class: "hint" }, rangeOf(inputs[place]))),
  );
  const rest = `The other ${counted(inputs.length - MOST_BOXES, "input")} are as in the profiler.`;
  return [
    h("div", { class: "fields-row" }, ...fields),
    ...(inputs.length > MOST_BOXES ? [h("p", { class: "hint" }, rest)] : []),
    reading,
    alert,
  ];
}

/** @param {ModelStore} store */
function wholeTable(store) {
  const alert = alertLine();
  const outcome = h("div", { class: "stack", role: "status" });

  /** @param {File} file */
  async function predictAll(file) {
    outcome.replaceChildren();
    const { model, level } = store.state;
    const { id, rows, notes } = await uploadTable(file);
    const path = `${pathOf("models", model.id)}/predictions?dataset=${id}&interval=${level}`;
    // The table was uploaded only to be predicted, so it does not stay in the library.
    const { blob, name, headers } = await getFile(path).finally(() => remove("datasets", id));
    download(blob, name);
    const faults = Number(headers.get("approxlab-rows-not-predicted"));
    const trouble = `${counted(faults, "row")} could not be predicted; the column “problem” says why.`;
    outcome.append(
      h("p", {}, `Saved ${name}, with ${counted(rows, "row")}. ${faults ? trouble : ""}`),
      h("ul", { class: "notes" }, ...notes.map((note) => h("li", {}, note))),
    );
  }

  const hint =
    "Its columns are matched to the inputs by name. It comes back as CSV, with predictions, intervals and extrapolation flags.";
  return h(
    "div",
    { class: "stack ruled" },
    h(
      "div",
      { class: "row" },
      fileButton("Predict a whole table…", (file, button) =>
        attempt(alert, button, () => predictAll(file)),
      ),
      h("p", { class: "hint" }, hint),
    ),
    outcome,
    alert,
  );
}
