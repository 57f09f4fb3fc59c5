/** Go back to any epoch of the run, and branch off there. */
/** @import { Panel } from "../state.js" */
import { count } from "../../logic/format.js";
import { h, setText } from "../../ui/dom.js";
import { numberBox } from "../../ui/inputs.js";
import { VIEWS } from "../views.js";

/** @type {Panel} */
export function timelinePanel(store, driver) {
  const slider = h("input", {
    type: "range",
    "aria-label": "Timeline",
    input: () => driver.scrub(slider.valueAsNumber),
    pointerdown: () => {
      if (driver.playing) driver.command("pause");
      stretch();
    },
    keydown: stretch,
  });
  const box = numberBox(
    { title: "Go to epoch", type: "integer", minimum: 0, nullable: true },
    (epoch) => driver.scrub(epoch),
  );
  box.placeholder = "newest";
  const hint = "A new run from this epoch. Changing the trainer or a weight here starts one too.";
  const branch = h(
    "button",
    { title: hint, hidden: Boolean(store.state.readOnly), click: () => driver.branch() },
    "Branch here",
  );
  const newest = h("button", { click: () => driver.scrub(null) }, "Newest");
  const end = h("span", { class: "caption end" });
  const element = h(
    "section",
    { class: "timeline", "aria-label": "Past epochs" },
    h("span", { class: "name" }, "Timeline"),
    slider,
    end,
    box,
    branch,
    newest,
  );

  function stretch() {
    const { status, past } = store.state;
    slider.max = String(status.epoch);
    slider.valueAsNumber = past ?? status.epoch;
    slider.ariaValueText = `Epoch ${count(past ?? status.epoch)} of ${count(status.epoch)}`;
  }

  let shown = "";
  store.watch(["status", "past"], ({ status, past }) => {
    // While it runs the thumb stays at the end, so nothing here need be laid out again.
    const running = status.state === "running" && past === null;
    const key = String([past, running ? status.epoch > 0 : status.epoch]);
    if (key === shown) return;
    shown = key;
    stretch();
    setText(end, running ? "now" : count(status.epoch));
    box.value = String(past ?? "");
    slider.disabled = box.disabled = branch.disabled = status.epoch === 0;
    if (past === null && document.activeElement === newest) slider.focus();
    newest.disabled = past === null;
    element.classList.toggle("rewound", past !== null);
  });
  store.watch(["view"], ({ view }) => {
    element.hidden = !VIEWS[view].timeline;
    if (element.hidden) driver.scrub(null);
  });
  return element;
}
