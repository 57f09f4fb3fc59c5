/** Play, pause, step and restart, the speed, and the run's headline numbers. */
/** @import { Panel } from "../state.js" */
import { me } from "../../api/identity.js";
import { measures, UNITS, unitFor } from "../../logic/errors.js";
import { count, significant } from "../../logic/format.js";
import { isLocked } from "../../logic/locks.js";
import { h, icon, iconButton, setText, whenChanged } from "../../ui/dom.js";
import { isOffCurve } from "../moment.js";

/** Epochs a second; the last is as fast as the server can go. */
const PACES = [1, 2, 5, 10, 20, 30, 60, 120, 300, 1000, 3000, Infinity];
const MOST_READINGS = 3;
const STATES = { queued: "Waiting", running: "Playing", paused: "Paused", finished: "Finished" };
const CONNECTIONS = { connecting: "Connecting", live: "Live", offline: "Offline" };

/** @param {string} name */
function reading(name) {
  const [label, value] = [h("span", { class: "caption" }, name), h("span", { class: "value" })];
  return { element: h("div", { class: "reading" }, label, value), label, value };
}

/** @type {Panel} */
export function transportPanel(store, driver) {
  const play = h("button", {
    class: "primary play-button",
    "aria-keyshortcuts": "Space",
    click: () => driver.toggle(),
  });
  const step = iconButton("step", "Step one epoch", () => driver.command("step"));
  const restart = iconButton("restart", "Restart from the same weights", () =>
    driver.command("restart"),
  );
  const epoch = reading("Epoch");
  epoch.element.classList.add("epoch");
  const errors = h("div", { class: "readings" });
  const connection = h("span", { class: "connection", role: "status" });

  const label = whenChanged((/** @type {string} */ text) => {
    play.replaceChildren(icon(text === "Pause" ? "pause" : "play"), text);
  });
  store.watch(["status"], ({ status }) => {
    const idle = status.state === "finished" ? "Again" : "Play";
    label(driver.playing ? "Pause" : idle);
  });

  store.watch(["connection"], (state) => {
    connection.textContent = CONNECTIONS[state.connection];
    connection.dataset.state = state.connection;
    for (const button of [play, step, restart]) button.disabled = state.connection === "offline";
  });

  /** @type {ReturnType<typeof reading>[]} */
  let readings = [];
  const list = whenChanged((/** @type {{name: string, colour: string}[]} */ curves) => {
    readings = curves.map(({ name, colour }) => {
      const each = reading(name);
      each.element.style.borderColor = colour;
      return each;
    });
    errors.replaceChildren(...readings.map(({ element }) => element));
  });
  store.watchInTurn(
    ["status", "history", "unit", "palette", "past", "measured"],
    ({ history, session: { layout }, palette, ...state }) => {
      setText(epoch.value, count(state.past ?? state.status.epoch));
      const measured = isOffCurve(store.state) && state.measured;
      const unit = unitFor(state.unit, layout);
      const shown = measures(layout, unit, MOST_READINGS);
      // A total has no curve of its own, so it must not borrow the colour of one.
      const drawn = shown.length === measures(layout, unit).length;
      list(
        shown.map(({ label, colour }) => ({
          name: `${UNITS[unit].label} ${label}`,
          colour: drawn ? palette.series[colour] : palette.faded,
        })),
      );
      shown.forEach(({ role, column, factor }, index) => {
        const each = measured ? measured[role] : undefined;
        const sse = each && (each[column] ?? each.reduce((sum, value) => sum + value));
        setText(readings[index].value, significant(factor * (sse ?? history.latest(role, column))));
      });
    },
  );

  const { readOnly, session } = store.state;
  const controls = readOnly
    ? onlooker(store, driver)
    : h("div", { class: "cluster" }, restart, play, step);
  const parts = [
    controls,
    epoch.element,
    errors,
    readOnly ? "" : speed(store, driver),
    session.frozen ? "" : connection,
  ];
  return h("section", { class: "transport", "aria-label": "Training" }, ...parts);
}

/**
 * What stands in for the buttons of a run that can only be watched.
 * @type {Panel}
 */
function onlooker(store, driver) {
  const state = reading("Read-only");
  store.watch(["status"], ({ status, session }) => {
    setText(state.value, session.frozen ? "Frozen" : STATES[status.state]);
  });
  const title = "A paused run of your own, from the epoch on show";
  const copy = h("button", { title, click: () => driver.branch() }, "Make a copy");
  return h("div", { class: "onlooker" }, state.element, me.role === "owner" ? copy : "");
}

/** @type {Panel} */
function speed(store, driver) {
  const text = h("span", { class: "caption" });
  /** @param {number} pace */
  const describe = (pace) => {
    slider.ariaValueText =
      pace === Infinity ? "Full speed" : `${pace.toLocaleString("en")} epochs/s`;
    text.textContent = slider.ariaValueText;
  };
  const slider = h("input", {
    type: "range",
    "aria-label": "Speed",
    disabled: isLocked(store.state.locked, "pace"),
    max: PACES.length - 1,
    input: () => {
      const pace = PACES[slider.valueAsNumber];
      describe(pace);
      driver.steer({ pace: pace === Infinity ? null : pace });
    },
  });
  const show = whenChanged((/** @type {number | null} */ pace) => {
    if (slider.matches(":active")) return;
    slider.valueAsNumber = PACES.findIndex((each) => each >= (pace ?? Infinity));
    describe(pace ?? Infinity);
  });
  store.watch(["current"], ({ current }) => show(current.pace));
  return h("div", { class: "speed" }, text, slider);
}
