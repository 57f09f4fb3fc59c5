/** @import { Edit, Frame, Patch } from "../api/types.js" */
/** @import { LabStore, State } from "./state.js" */
import { me } from "../api/identity.js";
import { getSession, hasStatus, sleep } from "../api/rest.js";
import { Stream } from "../api/stream.js";
import { History } from "../logic/history.js";
import { asAccepted } from "../logic/setup.js";
import { withOpenRun } from "./runs.js";
import { isSliced } from "./tiles.js";

const RETRY_MS = 1000;
/** The code with which the server closes a socket whose link no longer works. */
const REVOKED = 4401;
/** Surfaces a second for those who share the server's workers with a whole class. */
const SHARED_RATE = 5;

/** Keeps the store up to date with the open session, through dropped connections. */
export class Feed {
  #store;
  #gone;
  #session;
  #stream;
  #closed = false;
  /** The run that the stored history belongs to. */
  #run;
  /**
   * The newest of what a past epoch takes the place of.
   * @type {Pick<State, "weights" | "surfaces" | "current">}
   */
  #newest;

  /**
   * @param {LabStore} store
   * @param {() => void} gone Called if the server no longer has the session.
   */
  constructor(store, gone) {
    this.#store = store;
    this.#gone = gone;
    this.#session = store.state.session;
    this.#run = this.#session.run;
    const { weights, surfaces, current } = store.state;
    this.#newest = { weights, surfaces, current };
    this.#stream = this.#connect();
  }

  /** @param {Patch} patch */
  update(patch) {
    this.#stream.update(patch);
  }

  /** @param {Edit[]} edits */
  setWeights(edits) {
    this.#stream.setWeights(edits);
  }

  /** Leave a past epoch, if one is on show. */
  showNewest() {
    if (this.#store.state.past === null) return;
    const { surfaces, ...rest } = this.#newest;
    const streamed = !isSliced(this.#session.layout);
    this.#store.set({ ...rest, ...(streamed && { surfaces }), past: null, measured: null });
  }

  close() {
    this.#closed = true;
    this.#stream.close();
  }

  #connect() {
    const { id, layout } = this.#session;
    const since = Math.max(0, this.#store.state.history.length - 1);
    const rate = isSliced(layout) ? 0 : me.role === "owner" ? null : SHARED_RATE;
    const query = { since, run: this.#run, ...(rate !== null && { surface_rate: rate }) };
    return new Stream(id, query, {
      frame: (frame) => this.#take(frame),
      refused: (text) => {
        const { setup, current } = this.#store.state;
        this.#store.set({ complaint: { text }, setup: asAccepted(setup, current) });
      },
      lost: ({ code }) =>
        code === REVOKED && me.role === "viewer" ? location.reload() : this.#reconnect(),
    });
  }

  /** @param {Frame} frame */
  #take(frame) {
    const store = this.#store;
    if (frame.run !== this.#run) {
      store.set({ runs: withOpenRun(store.state, { restarted: true }) });
      this.#clearHistory();
      this.#run = frame.run;
    }
    const { history, changes, surfaces, connection, past, current } = store.state;
    const news = {
      ...(frame.current && { current: frame.current }),
      ...(frame.weights && { weights: frame.weights }),
      ...(frame.surfaces && {
        surfaces: { ...surfaces, surfaces: frame.surfaces, gaussians: frame.gaussians ?? null },
      }),
    };
    Object.assign(this.#newest, news);
    history.add(frame);
    store.set({
      history,
      ...(connection !== "live" && { connection: "live" }),
      // A frame that catches up describes the past, and calls even a paused run running.
      ...(frame.behind === 0 && { status: frame }),
      ...(frame.changes && { changes: changes.slice(0, frame.first_change).concat(frame.changes) }),
      ...(past === null
        ? news
        : frame.current && { current: { ...frame.current, trainer: current.trainer } }),
    });
  }

  #clearHistory() {
    const { outputs, rows } = this.#session.layout;
    this.#store.set({ history: new History(outputs.length, rows) });
    this.showNewest();
  }

  // A socket that fails does not say why, so the resource is asked first.
  async #reconnect() {
    this.#store.set({ connection: "offline" });
    await sleep(RETRY_MS);
    if (this.#closed) return;
    try {
      const { run, epoch } = await getSession(this.#session.id);
      if (this.#closed) return;
      // A server that crashed comes back at its last checkpoint, behind what was drawn.
      if (run === this.#run && epoch < this.#store.state.history.length - 1) this.#clearHistory();
      this.#stream = this.#connect();
    } catch (error) {
      if (this.#closed) return;
      if (hasStatus(error, 404) && !this.#store.state.readOnly) this.#gone();
      else if (hasStatus(error, 401, 404)) location.reload();
      else this.#reconnect();
    }
  }
}
