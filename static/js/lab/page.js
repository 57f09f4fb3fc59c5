/** The Lab: one session, live, with the panels that show and steer it. */
/** @import { LabStore, State } from "./state.js" */
import { isTeacher, me } from "../api/identity.js";
import { everything, getCatalogue, getProblems } from "../api/rest.js";
import { findGraphics } from "../charts/surface.js";
import { readShowing } from "../logic/address.js";
import { readLink } from "../logic/setup.js";
import { Store } from "../store.js";
import { h } from "../ui/dom.js";
import { onThemeChange, readPalette } from "../ui/theme.js";
import { forWatching } from "./access.js";
import { Driver } from "./driver.js";
import { tendRuns } from "./leaving.js";
import { recall, rememberOnLeaving } from "./memory.js";
import { followMoment } from "./moment.js";
import { openLink } from "./opening.js";
import { noticePanel } from "./panels/notice.js";
import { problemPanel } from "./panels/problem.js";
import { runsPanel } from "./panels/runs.js";
import { modelPanel, stopPanel, trainerPanel } from "./panels/settings.js";
import { shareButtons } from "./panels/share.js";
import { timelinePanel } from "./panels/timeline.js";
import { transportPanel } from "./panels/transport.js";
import { place } from "./places.js";
import { offered, VIEWS, viewArea, viewTabs } from "./views.js";

const SIDE = {
  problem: problemPanel,
  network: modelPanel,
  trainer: trainerPanel,
  stop: stopPanel,
  runs: runsPanel,
};
const TOP = { transport: transportPanel, tabs: viewTabs, notice: noticePanel };

export async function open() {
  const link = me.session ? { session: me.session } : readLink(location.hash);
  const [catalogue, problems, datasets, opened] = await Promise.all([
    getCatalogue(),
    getProblems(),
    me.session ? [] : everything("datasets", isTeacher() ? { workspace: "owner" } : {}),
    openLink(link),
  ]);
  const { readOnly } = opened;
  const graphics = findGraphics();
  const asked = readShowing(location.search);
  const showing = readOnly ? forWatching(asked) : asked;
  const views = offered(showing.views);
  /** @type {State} */
  const state = {
    ...opened,
    ...showing,
    views,
    view: views.includes(showing.view) ? showing.view : views[0],
    catalogue,
    problems,
    datasets,
    inSight: new Set(),
    editing: false,
    graphics,
    draft: false,
    connection: "connecting",
    complaint: null,
    ...recall(opened.session, graphics),
    ...(readOnly && { runs: [] }),
    palette: readPalette(),
  };
  const store = new Store(state);
  const driver = new Driver(store);
  followMoment(store);
  if (!readOnly) {
    rememberOnLeaving(store);
    tendRuns(store, driver);
  }
  store.watch(["status", "past"], ({ status, past, draft }) => {
    const wanted = graphics === "software" && (status.state === "running" || past !== null);
    if (wanted !== draft) store.set({ draft: wanted });
  });
  onThemeChange(() => store.set({ palette: readPalette() }));
  listenForKeys(store, driver);

  const optional = [...Object.keys(SIDE), "tabs", "timeline", "curves", "weights"];
  const tools = me.session ? [] : shareButtons(store, optional);
  return { content: await layOut(store, driver), tools };
}

/** @type {(store: LabStore, driver: Driver) => Promise<HTMLElement>} */
async function layOut(store, driver) {
  const [top, side] = [place("top", TOP, store, driver), place("side", SIDE, store, driver)];
  // A change made while offline would be lost without a word.
  store.watch(["connection"], ({ connection }) => {
    side.inert = connection === "offline";
  });
  const timeline = place("", { timeline: timelinePanel }, store, driver).children;
  const style = store.state.readOnly ? "lab read-only" : "lab";
  return h("div", { class: style }, top, side, await viewArea(store, driver), ...timeline);
}

/** @type {(store: LabStore, driver: Driver) => void} */
function listenForKeys(store, driver) {
  addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
    /** @param {string} selector */
    const within = (selector) => event.target instanceof Element && event.target.closest(selector);
    if (within("dialog, select, textarea, .signals")) return;
    // A slider has no use for the space bar, so play and pause work straight after a drag.
    if (
      event.key === " " &&
      !within("button, summary, input:not([type=range], :checked[type=radio])")
    ) {
      if (!event.repeat) driver.toggle();
    } else if (event.key === "ArrowRight" && !within("input")) {
      driver.command("step");
    } else if (event.key === "ArrowLeft" && !within("input")) {
      if (VIEWS[store.state.view].timeline)
        driver.scrub((store.state.past ?? store.state.status.epoch) - 1);
    } else {
      return;
    }
    event.preventDefault();
  });
}
