/** Fetching or making a session, with all that the Lab needs to show it. */
/** @import { Session, Setup } from "../api/types.js" */
/** @import { Link } from "../logic/setup.js" */
/** @import { Opened } from "./state.js" */
import * as rest from "../api/rest.js";
import { History } from "../logic/history.js";
import { FIRST_SETUP, setupOf } from "../logic/setup.js";
import { whyReadOnly } from "./access.js";

/**
 * Open a link's session or, if the server does not have it, a new one from the link's setup.
 * @param {Link} link
 */
export async function openLink({ session: id, setup }) {
  if (id) {
    try {
      const session = await rest.getSession(id);
      return await load(session, setup ?? setupOf(session));
    } catch (error) {
      if (!setup || !rest.hasStatus(error, 404)) throw error;
    }
  }
  return create(setup ?? FIRST_SETUP);
}

/** @param {Setup} setup */
export async function create(setup) {
  const session = await rest.createSession({ ...setup, paused: true });
  return { ...(await load(session, setup)), made: true };
}

/**
 * @param {Session} session
 * @param {Setup} setup
 * @returns {Promise<Opened>}
 */
export async function load(session, setup) {
  const { id, layout, current, changes } = session;
  const [surfaces, points, readOnly] = await Promise.all([
    rest.getSurfaces(id),
    rest.getPoints(id),
    whyReadOnly(session),
  ]);
  const history = new History(layout.outputs.length, layout.rows);
  const { axes } = surfaces;
  return {
    session,
    setup,
    status: session,
    current,
    changes,
    history,
    weights: null,
    surfaces,
    points,
    axes,
    past: null,
    measured: null,
    units: null,
    chosen: { layer: 0, unit: 0 },
    root: id,
    made: false,
    readOnly,
  };
}
