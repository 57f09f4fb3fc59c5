/** The strip above a comparing view: its controls, its Run button and how far it has got. */
/** @import { Field } from "../../logic/fields.js" */
/** @import { Progress, Sweeper } from "./sweeper.js" */
import { count, counted, rounded } from "../../logic/format.js";
import { h, setText } from "../../ui/dom.js";
import { numberBox } from "../../ui/inputs.js";
import { samePlan } from "./runs.js";

/** @type {(caption: string, control: HTMLElement) => HTMLElement} */
export const captioned = (caption, control) =>
  h("label", { class: "captioned" }, h("span", { class: "caption" }, caption), control);

/**
 * A number box under its caption. Showing a value never disturbs one that is being typed.
 * @type {(caption: string, field: Omit<Field, "name">, enter: (value: any) => void) =>
 *   {element: HTMLElement, box: HTMLInputElement, show: (value: number | null) => void}}
 */
export function captionedBox(caption, field, enter) {
  const box = numberBox(field, enter);
  let typing = false;
  for (const type of ["input", "change", "blur"]) {
    box.addEventListener(type, () => {
      typing = type === "input";
    });
  }
  return {
    element: captioned(caption, box),
    box,
    show(value) {
      if (!typing) box.value = String(value ?? "");
    },
  };
}

/** @type {(progress: Progress, invitation: string) => string} */
function statusOf({ wanted, plan, sweep, runs, busy, complaint }, invitation) {
  if (complaint) return complaint;
  if (!sweep || !plan) return busy ? "Starting…" : invitation;
  const all = counted(sweep.total, "run");
  if (busy) return sweep.message ?? `${count(runs.length)} of ${all} done…`;
  const some = runs.length < sweep.total ? `Stopped after ${count(runs.length)} of ` : "";
  const stale = samePlan(plan, wanted) ? "" : " The settings have changed since: run it again.";
  return `${some}${all} in ${rounded(sweep.elapsed, 2)} s.${stale}`;
}

/**
 * @param {Sweeper} sweeper
 * @param {{action: string, invitation: string}} words
 * @param {...HTMLElement} controls
 */
export function bench(sweeper, { action, invitation }, ...controls) {
  const { store } = sweeper;
  const run = h("button", {
    class: "primary",
    click: () => (store.state.busy ? sweeper.stop() : sweeper.start()),
  });
  const keep = h("button", {
    class: "quiet",
    title: "Keep it in the library, and in this page's address",
    click: () => sweeper.keep(),
  });
  const status = h("p", { role: "status" });
  const bar = h("progress", { "aria-label": "Runs done" });
  store.watch(["wanted", "sweep", "runs", "busy", "complaint"], (progress) => {
    const { sweep, runs, busy, complaint } = progress;
    setText(run, busy ? "Stop" : action);
    setText(keep, sweep?.temporary ? "Keep" : "Kept");
    keep.hidden = busy || !runs.length;
    keep.disabled = !sweep?.temporary;
    status.ariaBusy = String(busy && !complaint); // a count that never rests is not worth reading out
    setText(status, statusOf(progress, invitation));
    status.classList.toggle("complaint", Boolean(complaint));
    Object.assign(bar, { hidden: !busy, max: sweep?.total ?? 1, value: runs.length });
  });
  return h(
    "section",
    { class: "bench", "aria-label": "What to run" },
    h("div", { class: "controls" }, ...controls),
    h("div", { class: "outcome" }, run, status, keep),
    bar,
  );
}
