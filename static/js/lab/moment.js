/** Keeps in the store what the charts show of one epoch, beyond what the stream brings. */
/** @import { Moment } from "../api/teaching.js" */
/** @import { LabStore, State } from "./state.js" */
import { flattened, toSurfaces } from "../api/rest.js";
import { follow, isMoving } from "./follow.js";
import { isSliced } from "./tiles.js";

const REST_MS = 200;

/**
 * The panels that show each tile, in the views that have any.
 * @type {Record<string, string[]>}
 */
const TILES = { fit: ["left", "right"], inspector: ["response"] };

/**
 * A panel that is scrolled out of sight waits until the run rests.
 * @type {(state: State, panel: string) => boolean}
 */
const isShown = (state, panel) =>
  isMoving(state) ? state.inSight.has(panel) : !state.hidden.includes(panel);

/** @param {State} state */
const viewsShown = (state) =>
  (TILES[state.view] ?? []).flatMap((panel, slot) =>
    isShown(state, panel) ? [state.tiles[slot].view] : [],
  );

/** @param {State} state */
function showsUnits(state) {
  if (state.view === "inspector") return isShown(state, "pattern") || isShown(state, "response");
  const withLines = state.session.layout.classes && viewsShown(state).includes("map");
  return state.view === "fit" && (withLines || isShown(state, "weights"));
}

/**
 * Whether the weights on show differ from those that the learning curves end with.
 * @param {State} state
 */
export const isOffCurve = ({ past, status, changes }) =>
  past !== null ||
  changes.findLast(({ epoch, patch }) => epoch <= status.epoch && patch.weights)?.epoch ===
    status.epoch;

/** @param {LabStore} store */
export function followMoment(store) {
  follow(store, {
    route: "moment",
    keys: ["tiles", "axes"],
    restMs: REST_MS,
    query(state) {
      const { past, axes, session } = state;
      const views = viewsShown(state);
      const parts = {
        errors: isOffCurve(state),
        surfaces: views.length > 0 && past !== null && !isSliced(session.layout),
        points: views.some((view) => ["errors", "residual", "scatter"].includes(view)),
        units: showsUnits(state),
      };
      const show = Object.entries(parts).flatMap(([name, wanted]) => (wanted ? [name] : []));
      return show.length ? { show, axes } : null;
    },
    take(/** @type {Moment} */ moment) {
      const { past, surfaces, current } = store.state;
      const { points, units, sse, validation_sse, test_sse } = moment;
      store[past === null ? "set" : "setTogether"]({
        measured: sse ? { train: sse, validation: validation_sse, test: test_sse } : null,
        ...(points && { points }),
        ...(units && { units }),
        ...(moment.surfaces && {
          surfaces: {
            ...surfaces,
            ...moment.surfaces,
            surfaces: flattened(moment.surfaces.surfaces),
          },
        }),
        ...(past !== null && {
          weights: flattened(moment.weights),
          current: { ...current, trainer: moment.trainer },
        }),
      });
    },
  });
  follow(store, {
    route: "surfaces",
    keys: ["tiles", "axes"],
    restMs: REST_MS,
    query: (state) =>
      isSliced(state.session.layout) && viewsShown(state).some((view) => view !== "scatter")
        ? { axes: state.axes }
        : null,
    take: (slice) => store.set({ surfaces: toSurfaces(slice) }),
  });
}
