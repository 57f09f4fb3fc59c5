/** Starting a fit, and watching or stopping it. */
/** @import { State, Step } from "../state.js" */
import { counted, significant } from "../../logic/format.js";
import { actionButton, alertLine, block } from "../../ui/blocks.js";
import { h, setText, whenChanged } from "../../ui/dom.js";
import { columnsOf, isRunning } from "../state.js";
import { standings } from "./leaderboard.js";
import { optionsFold } from "./options.js";

const BEST_SHOWN = 4;

/** @param {State} state */
function plan(state) {
  const { inputs, targets } = columnsOf(state);
  if (!state.dataset?.columns.some(({ kind }) => kind === "number")) {
    return "The table has no column of numbers to predict. Correct how it is read, or a column's kind.";
  }
  if (!targets.length) return "Tick a target.";
  if (!inputs.length) return "Tick at least one input.";
  const what = targets.length > 3 ? counted(targets.length, "target") : targets.join(" and ");
  const open = state.dataset.questions.map(({ what }) => ` Not yet answered above: ${what}`);
  return `Predict ${what} from ${counted(inputs.length, "input")}.${open.join("")}`;
}

/** @param {State} state */
function news(state) {
  const { dataset, study, offline } = state;
  if (study?.state === "running") {
    if (offline) return "The server does not answer. This page keeps trying.";
    return study.message ?? `${study.stage}…`;
  }
  if (study?.state !== "finished") return "";
  const { inputs, targets } = study.request.data;
  if (
    dataset &&
    inputs &&
    JSON.stringify({ inputs, targets }) !== JSON.stringify(columnsOf(state))
  ) {
    return "The report below is of other columns, until you fit again.";
  }
  const tried = `${counted(study.leaderboard.length, "model")} compared in ${significant(study.elapsed)} s`;
  return study.cut_short ? `Stopped early, with ${tried}.` : `${tried}.`;
}

/** @type {Step} */
export function runStep(store, driver) {
  const [alert, failure] = [alertLine(), alertLine()];
  const fit = actionButton(alert, "Fit", () => driver.fit(), { class: "primary large" });
  const stop = actionButton(alert, "Stop", () => driver.stop(), {
    class: "large",
    title: "End the search, and keep the best so far",
  });
  const lab = actionButton(alert, "Open in the Lab", () => driver.openInLab(), {
    class: "quiet",
    title: "Train one network on these columns, and watch it learn",
  });
  const [intent, status] = [h("p", { class: "about" }), h("p", { class: "hint", role: "status" })];
  const bar = h("progress", { "aria-label": "Progress of the fit" });
  const best = h("div", { class: "stack" });
  const options = h("fieldset", {}, optionsFold(store, driver));
  const element = block(
    "Fit",
    { tools: [lab], printed: false },
    h("div", { class: "row" }, fit, h("div", { class: "grow" }, intent, status), stop),
    bar,
    best,
    alert,
    failure,
    options,
  );

  const showBest = whenChanged((/** @type {Parameters<typeof standings>} */ [rows, targets]) => {
    best.replaceChildren(h("h3", {}, "Best so far"), standings(rows, targets));
  });
  store.watch(["dataset", "choices", "suggestions", "study", "offline"], (state) => {
    const { dataset, study } = state;
    const { inputs, targets } = columnsOf(state);
    const running = isRunning(state);
    const focused = document.activeElement === fit;
    const begun = running && stop.hidden;
    element.hidden = !dataset && !study;
    fit.disabled = lab.disabled = !inputs.length || !targets.length;
    [fit.hidden, stop.hidden, bar.hidden] = [running || !dataset, !running, !running];
    lab.hidden = options.hidden = !dataset;
    options.disabled = running;
    setText(intent, dataset ? plan(state) : "");
    setText(status, news(state));
    setText(failure, study?.state === "failed" ? (study.message ?? "It failed.") : "");
    best.hidden = !running || !study?.leaderboard.length;
    if (!study || !running) return;
    if (focused) stop.focus();
    if (begun) element.scrollIntoView();
    bar.value = study.done / (study.total || 1);
    showBest([study.leaderboard.slice(0, BEST_SHOWN), study.targets]);
  });
  return element;
}
