/** Fetching what the stream does not carry, while it is in view and out of date. */
/** @import { LabStore, State } from "./state.js" */
import { me } from "../api/identity.js";
import { hasStatus, reason, request, sessionPath } from "../api/rest.js";

/** @typedef {Record<string, string | number | (string | number)[]>} Query */

/**
 * While the run goes on, the share of the time that asking may take, and the least rest between two
 * requests. Students and viewers are many, and their answers come from the same few workers.
 */
const THRIFT = { owner: { duty: 1 / 3, restMs: 0 }, others: { duty: 1 / 20, restMs: 1000 } };

/** A change of this share, in a layer's weights or in the error, is worth a new picture. */
const NOTICEABLE = 0.01;
/** A smaller change is shown after this long. */
const STALE_MS = 5000;
const LONGEST_REST_MS = 15_000;

/** @param {State} state */
export const isMoving = ({ status, past }) => status.state === "running" && past === null;

/**
 * What the stream says of the model: each layer's weights, and the error.
 * @type {(state: State) => ArrayLike<number>[]}
 */
const signsOf = ({ weights, history, session }) => [
  [history.latest("train", session.layout.outputs.length)],
  ...(weights ?? []),
];

/** @type {(now: ArrayLike<number>[], then: ArrayLike<number>[]) => boolean} */
const looksSame = (now, then) =>
  now.length === then.length &&
  now.every((values, part) => {
    let [moved, size] = [0, 0];
    for (let i = 0; i < values.length; i++) {
      moved += (values[i] - then[part][i]) ** 2;
      size += values[i] ** 2;
    }
    return moved <= NOTICEABLE ** 2 * size;
  });

/**
 * Keep one route's answer up to date with the epoch on show. One request is out at a time, and the
 * next asks for the newest state, so a drag never builds up a queue.
 * @param {LabStore} store
 * @param {object} options
 * @param {string} options.route Under the session's path.
 * @param {(keyof State)[]} options.keys What `query` reads, beyond the run's own state.
 * @param {(state: State) => Query | null} options.query Null while nothing is wanted.
 * @param {(answer: any, asked: Query) => void} options.take
 * @param {number} options.restMs The least time between requests while the run goes on.
 * @returns {() => void} Call it when something else that `query` reads has changed.
 */
export function follow(store, { route, keys, query, take, restMs }) {
  let answered = "";
  let busy = false;
  /** Ends the rest between two requests. */
  let wake = () => {};
  let last = { question: "", signs: signsOf(store.state), time: 0 };
  const moving = () => isMoving(store.state);
  const thrift = THRIFT[me.role === "owner" ? "owner" : "others"];

  async function refresh() {
    if (!moving()) wake();
    if (busy) return;
    const { session, status, past, changes, connection } = store.state;
    const wanted = connection === "live" && query(store.state);
    if (!wanted) {
      answered = "";
      return;
    }
    const asked = { ...wanted, ...(past !== null && { epoch: past }) };
    const question = JSON.stringify([session.id, status.run, changes.length, asked]);
    // Someone else's run goes on while its past is on show.
    const key = question + (past !== null && status.state === "running" ? "" : status.epoch);
    if (key === answered) return;
    const [start, signs] = [performance.now(), signsOf(store.state)];
    const recent = answered && question === last.question && start - last.time < STALE_MS;
    if (moving() && recent && looksSame(signs, last.signs)) return;

    busy = true;
    last = { question, signs, time: start };
    const isCurrent = ({ state } = store) =>
      state.session === session &&
      state.status.run === status.run &&
      (state.past === null) === (past === null);
    let failed = false;
    try {
      const answer = await request(`${sessionPath(session.id)}/${route}?${fieldsOf(asked)}`);
      answered = isCurrent() ? key : "";
      if (answered) take(answer, asked);
    } catch (error) {
      if (me.role === "viewer" && hasStatus(error, 401)) location.reload();
      // The stream reports a lost server or session, and the next turn tries again.
      failed = !hasStatus(error, 422);
      if (!failed) answered = key;
      if (!failed && isCurrent()) store.set({ complaint: { text: reason(error) } });
    }
    if (failed || moving()) {
      await new Promise((resolve) => {
        wake = () => failed || resolve(null);
        const earned = (performance.now() - start) * (1 / thrift.duty - 1);
        setTimeout(resolve, Math.max(restMs, thrift.restMs, Math.min(earned, LONGEST_REST_MS)));
      });
    }
    busy = false;
    requestAnimationFrame(refresh);
  }

  store.watch(
    ["session", "status", "past", "changes", "connection", "view", "inSight", ...keys],
    refresh,
  );
  return refresh;
}

/** @param {Query} query */
const fieldsOf = (query) =>
  new URLSearchParams(
    Object.entries(query).flatMap(([name, value]) =>
      [value].flat().map((each) => [name, String(each)]),
    ),
  );
