/** A curve for each input, with the others held still. Dragging one moves all the rest. */
/** @import { Profile } from "../../api/fitting-types.js" */
/** @import { Table } from "../../logic/format.js" */
/** @import { ModelStore, State } from "./state.js" */
import { getProfile } from "../../api/fitting.js";
import { exhibit, exhibitKeys } from "../../charts/easel.js";
import { ProfileChart } from "../../charts/profile.js";
import { shortened, titled } from "../../logic/cells.js";
import { count } from "../../logic/format.js";
import { newestOnly } from "../../logic/newest.js";
import { extent, padded } from "../../logic/scales.js";
import { alertLine, attempt } from "../../ui/blocks.js";
import { card } from "../../ui/card.js";
import { dropdown } from "../../ui/choices.js";
import { h } from "../../ui/dom.js";
import { entry, readout } from "./entry.js";
import { optimiser } from "./optimiser.js";
import { byImportance, setInput } from "./state.js";

const REST_MS = 40;
const INPUTS_AT_A_TIME = 12;
/** With more targets than this, only the chosen one has curves. */
const MOST_STACKED = 3;
const LEVELS = [0.8, 0.9, 0.95, 0.99].map((level) => ({
  value: String(level),
  label: `${Math.round(100 * level)}% interval`,
}));

/** @param {ModelStore} store */
export function profiler(store) {
  const { model } = store.state;
  const alert = alertLine();
  const points = model.inputs.length > 40 ? 11 : 41;
  let shownLevel = store.state.level;
  const ask = newestOnly(
    (/** @type {Pick<State, "at" | "level">} */ { at, level }) =>
      attempt(alert, null, async () => {
        const profile = await getProfile(model.id, { at, interval: level, points });
        store.set(at || store.state.at ? { profile } : { profile, at: profile.at });
      }),
    REST_MS,
  );
  // The first answer also sets `at`, which it describes already.
  store.watch(["at", "level"], ({ at, level }) => {
    if (!at || at !== store.state.profile?.at || level !== shownLevel) ask({ at, level });
    shownLevel = level;
  });

  const level = dropdown("Interval", (value) => store.set({ level: Number(value) }));
  level.show(LEVELS, String(store.state.level));
  const reset = h("button", { class: "quiet", click: () => store.set({ at: null }) }, "Reset");
  const { element, title, body, showKeys } = card({
    name: "Profiler",
    tools: [...(model.intervals ? [level.element] : []), reset],
    numbers: () => curveTable(store.state),
  });
  title.append(model.targets.length > 1 ? "Profiler" : `Profiler of ${titled(model.targets[0])}`);
  element.classList.add("profiler");
  /** @param {string} colour */
  const dots = (colour) =>
    store.state.rows.length ? [{ label: "rows of the table", colour, glyph: "•" }] : [];
  const showLegend = () =>
    exhibitKeys(showKeys, ({ series, muted }) => [
      ...dots(muted),
      {
        label: model.intervals ? "prediction and interval" : "prediction",
        colour: series[0],
        glyph: "━",
      },
      { label: "extrapolated", colour: muted, glyph: "╍" },
      { label: "the setting: drag it, or use the arrow keys", colour: series[1], glyph: "●" },
    ]);

  store.watch(["rows"], showLegend);

  const order = byImportance(store.state);
  /** @type {ReturnType<typeof column>[]} */
  const columns = [];
  const traces = h("div", { class: "traces" });
  const more = h("button", { class: "unprinted", click: () => showMore() });
  function showMore() {
    const fresh = order
      .slice(columns.length, columns.length + INPUTS_AT_A_TIME)
      .map((place) => column(store, place));
    columns.push(...fresh);
    traces.append(...fresh.map(({ element }) => element));
    more.hidden = columns.length === order.length;
    more.textContent = `Show more inputs (${count(order.length - columns.length)} left)`;
    store.set({ profile: store.state.profile });
  }
  showMore();

  const reading = h("div", { class: "readout" }, h("div", { class: "spinner" }));
  body.append(traces);
  body.before(reading, alert);
  element.append(more, optimiser(store));
  store.watch(["profile", "at", "target", "rows"], (state) => {
    const { profile, at } = state;
    if (!profile) return;
    reading.replaceChildren(...readout(state, profile));
    const ranges = model.targets.map((_, target) => heights(state, profile, target));
    for (const each of columns) each.show(profile, at ?? profile.at, ranges);
  });
  return element;
}

/**
 * The target's own range, so that the axis holds still, unless predictions near the data leave it.
 * @type {(state: State, profile: Profile, target: number) => import("../../logic/scales.js").Range}
 */
function heights({ model }, { curves, outputs, lower, upper, extrapolated }, target) {
  const { low, high } = model.targets[target];
  const trusted = curves.flatMap((curve) =>
    curve.outputs.filter((_, i) => !curve.extrapolated[i]).map((row) => row[target]),
  );
  const band = lower && upper && !extrapolated ? [lower[target], upper[target]] : [];
  return padded(extent([low, high, outputs[target]], band, trusted), 0.07);
}

/**
 * One input's charts and controls.
 * @param {ModelStore} store
 * @param {number} place
 */
function column(store, place) {
  const { inputs, targets } = store.state.model;
  const input = inputs[place];
  const stacked = targets.length <= MOST_STACKED;
  const charts = (stacked ? targets : targets.slice(0, 1)).map(
    ({ name }, index) =>
      new ProfileChart(input, index ? `${input.name}, for ${name}` : input.name, {
        get: () => store.state.at?.[place] ?? null,
        set: (cell) => setInput(store, place, cell),
      }),
  );
  const box = entry(store, place);
  const hold = h("input", {
    type: "checkbox",
    "aria-label": `Hold ${input.name}`,
    checked: store.state.held.has(place),
    change: () => {
      store.state.held[hold.checked ? "add" : "delete"](place);
      store.set({ held: store.state.held });
    },
  });
  const tick = h(
    "label",
    { class: "cluster hint", title: "Keep this value when optimising" },
    hold,
    "Hold",
  );
  return {
    element: h(
      "div",
      { class: "trace" },
      ...charts.map(({ element }) => h("div", { class: "frame" }, element)),
      h("div", { class: "setting unprinted" }, box.element, tick),
    ),
    /** @type {(profile: Profile, at: Profile["at"], ranges: ReturnType<typeof heights>[]) => void} */
    show({ curves, outputs }, at, ranges) {
      box.show(at[place]);
      charts.forEach((chart, index) => {
        const target = stacked ? index : store.state.target;
        const caption = targets.length > 1 ? shortened(targets[target].name, 12) : "";
        const [curve, range, output] = [curves[place], ranges[target], outputs[target]];
        exhibit(chart, {
          curve,
          target,
          range,
          at: at[place],
          output,
          caption,
          rows: store.state.rows,
        });
      });
    },
  };
}

/** @type {(state: State) => Table} */
const curveTable = ({ model, profile }) => [
  ["input", "value", "target", "prediction", "lower", "upper", "extrapolated"],
  ...(profile?.curves ?? []).flatMap((curve, place) =>
    curve.values.flatMap((value, i) =>
      model.targets.map(({ name }, target) => [
        model.inputs[place].name,
        value ?? "",
        name,
        ...[curve.outputs, curve.lower, curve.upper].map((side) => side?.[i][target] ?? ""),
        curve.extrapolated[i] ? "yes" : "no",
      ]),
    ),
  ),
];
