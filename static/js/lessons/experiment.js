/** A step's live experiment: the Lab in a frame, under the choice of variants. */
/** @import { Step } from "./api.js" */
/** @import { Link } from "../logic/setup.js" */
import { readLink } from "../logic/setup.js";
import { segments } from "../ui/choices.js";
import { h, icon } from "../ui/dom.js";
import { passing } from "../ui/storage.js";
import { experimentAddress } from "./links.js";
import { ownSeed } from "./progress.js";

/**
 * @param {string} lesson Its id.
 * @param {Step} step
 * @returns {{element: HTMLElement, leave: () => void, bench: () => string | undefined}} Call `leave`
 *   before it is removed. `bench` is the session on show.
 */
export function experiment(lesson, step) {
  const key = `experiment:${lesson}:${step.id}`;
  /** @type {{chosen: number, links: (Link | null)[]}} */
  const kept = {
    chosen: 0,
    links: [],
    ...passing.load(key),
  };
  const address = () => experimentAddress(step, kept.chosen, kept.links[kept.chosen]);
  const frame = h("iframe", { title: "Experiment", src: address(), load: followHeight });

  const shown = () => readLink(frame.contentWindow?.location.hash ?? "");

  /** Each variant keeps its run for as long as the tab, so that they can be compared. */
  function remember() {
    if (shown().session) kept.links[kept.chosen] = shown();
    passing.save(key, kept);
  }

  /**
   * A new fragment opens another run in the same Lab, which keeps the last as a faded curve. A new
   * query loads the Lab afresh, as one that is not yet listening also needs.
   * @param {boolean} afresh
   */
  function open(afresh) {
    const inner = /** @type {Window} */ (frame.contentWindow);
    const wanted = new URL(address(), location.href);
    if (afresh || !inner.document.querySelector(".lab")) {
      wanted.searchParams.set("load", String(Date.now()));
    } else {
      wanted.search = inner.location.search;
    }
    inner.location.replace(wanted);
  }

  /** On a narrow screen the frame is as tall as the Lab, so that only the page scrolls. */
  function followHeight() {
    const body = frame.contentDocument?.body;
    const follow = () => frame.style.setProperty("--content", `${body?.offsetHeight}px`);
    if (body) new ResizeObserver(() => requestAnimationFrame(follow)).observe(body);
  }

  const variants = segments("Variant", (value) => {
    remember();
    kept.chosen = Number(value);
    open(step.view === "map");
  });
  const options = step.experiments.map(({ label }, index) => ({ label, value: String(index) }));
  variants.show(options, String(kept.chosen));
  const reset = () => {
    kept.links[kept.chosen] = null;
    open(true);
  };

  function leave() {
    document.removeEventListener("visibilitychange", remember);
    remember();
  }
  document.addEventListener("visibilitychange", remember);

  const element = h(
    "section",
    { class: "experiment", "aria-label": "Experiment" },
    h(
      "header",
      {},
      options.length > 1 && step.view !== "race" ? variants.element : "",
      h("span", { class: "hint" }, step.own_seed ? `Your own seed: ${ownSeed()}` : ""),
      h("button", { class: "quiet", click: reset }, icon("restart"), "Reset experiment"),
    ),
    frame,
  );
  // Behind a race or a map stands a session that nobody has seen, until one of its runs is opened.
  const comparing = () => frame.contentDocument?.querySelector(".compare:not([hidden])");
  return { element, leave, bench: () => (comparing() ? undefined : shown().session) };
}
