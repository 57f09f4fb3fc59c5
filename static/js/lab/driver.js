/** Everything that the Lab asks of the server. */
/** @import { Advice, Edit, Patch, Setup } from "../api/types.js" */
/** @import { Link } from "../logic/setup.js" */
/** @import { Complaint, LabStore, Opened } from "./state.js" */

import { isStudent, me, tokenIn } from "../api/identity.js";
import * as rest from "../api/rest.js";
import { isCrowded, pauseAll, withRoom } from "../api/room.js";
import { mergePatch, readLink, writeLink } from "../logic/setup.js";
import { MAKE_ROOM } from "../ui/screens.js";
import { Feed } from "./feed.js";
import { leave } from "./leaving.js";
import { create, load, openLink } from "./opening.js";
import { withOpenRun } from "./runs.js";
import { firstTiles, looksAlike } from "./tiles.js";

/** @typedef {Parameters<typeof rest.command>[1]} Verb */

/** Browsers refuse to rewrite the address as often as a slider moves. */
const ADDRESS_MS = 350;

/** @type {typeof rest.command} */
const command = (id, verb) => withRoom("sessions", () => rest.command(id, verb));

export class Driver {
  #store;
  #feed;
  /** Actions run in the order in which they were asked for, each on the outcome of the last. */
  #queue = Promise.resolve();
  /** @type {number | undefined} */
  #addressTimer;
  /** Whether the last thing asked for was to play. It outlasts a run that ends by itself. */
  played = false;
  /** Whether a setting was changed since then. */
  #steered = false;

  /** @param {LabStore} store */
  constructor(store) {
    this.#store = store;
    this.#feed = this.#follow();
    this.#writeAddress("replaceState");
    this.#carryOnWhenAble();
    store.watch(["setup"], () => {
      clearTimeout(this.#addressTimer);
      this.#addressTimer = setTimeout(() => this.#writeAddress("replaceState"), ADDRESS_MS);
    });
    addEventListener("popstate", () => {
      clearTimeout(this.#addressTimer);
      const { hash } = location;
      if (tokenIn(hash) !== null) return;
      if (store.state.readOnly) return location.reload();
      this.#enqueue(async () => this.#show(await openLink(readLink(hash)), "replaceState"));
    });
  }

  get playing() {
    return ["running", "queued"].includes(this.#store.state.status.state);
  }

  /** Also just after Play, before the stream has said so. */
  get training() {
    return this.playing || (this.played && !this.#finished);
  }

  get #finished() {
    return this.#store.state.status.state === "finished";
  }

  /** Play or pause. A finished run starts again. */
  toggle() {
    if (this.playing) this.command("pause");
    else if (this.#store.state.status.state === "paused") this.command("resume");
    else this.command("restart", "resume");
  }

  /** @param {...Verb} verbs */
  command(...verbs) {
    const { past, readOnly } = this.#store.state;
    if (past !== null && String(verbs) === "step") return this.scrub(past + 1);
    if (readOnly) return;
    if (String(verbs) !== "pause") this.#feed.showNewest();
    if (String(verbs) !== "restart" || !this.playing) this.played = verbs.includes("resume");
    this.#steered = false;
    this.#send(...verbs);
  }

  /**
   * Show a past epoch, or the newest for null. One's own run is paused, and stays as it is.
   * @param {number | null} epoch
   */
  scrub(epoch) {
    const { status, past, hidden } = this.#store.state;
    if (hidden.includes("timeline")) return;
    if (epoch === null || Math.max(epoch, 0) >= status.epoch) return this.#feed.showNewest();
    if (this.playing && past === null) this.command("pause");
    this.#store.set({ past: Math.max(epoch, 0) });
  }

  /** Open a paused fork of the epoch on show. */
  branch() {
    this.#enqueue(() => this.#branch());
  }

  /** @param {Edit[]} edits */
  setWeights(edits) {
    this.#fromHere(() => this.#feed.setWeights(edits));
  }

  /**
   * Change the trainer, stop rules or pace of the run as it goes.
   * @param {Patch} patch
   */
  steer(patch) {
    if (patch.trainer) this.#fromHere(() => this.#steer(patch));
    else this.#steer(patch);
  }

  /**
   * The past cannot be changed, so a change made there goes to a branch.
   * @param {() => void} change
   */
  #fromHere(change) {
    if (this.#store.state.past === null) return change();
    this.#enqueue(async () => {
      if (this.#store.state.past !== null) await this.#branch();
      change();
    });
  }

  #branch() {
    const { past, status, current } = this.#store.state;
    const { stop, pace } = current;
    return this.#fork({ epoch: past ?? status.epoch, stop, pace, paused: true });
  }

  /** @param {Advice["fork"] & {paused?: boolean}} fork */
  async #fork(fork) {
    const { session, setup, root, chosen } = this.#store.state;
    const branch = await withRoom("sessions", () => rest.fork(session.id, fork));
    const kept = { ...mergePatch(setup, fork), trainer: branch.current.trainer };
    this.#show({ ...(await load(branch, kept)), root, chosen }, "pushState");
    this.played = branch.state !== "paused";
  }

  /** @param {Patch} patch */
  #steer(patch) {
    const { setup, current } = this.#store.state;
    this.#feed.update(patch);
    this.#steered = true;
    // A setting means nothing without its method, so choosing one chooses both.
    const trainer = patch.trainer && { kind: current.trainer.kind, ...patch.trainer };
    this.#store.set({ setup: mergePatch(setup, { ...patch, trainer }), complaint: null });
  }

  /**
   * Start a new session with other data, another model or another seed.
   * @param {(setup: Setup) => Setup} edit
   * @param {Complaint["remedy"]} [remedy] Offered if the server refuses.
   */
  rebuild(edit, remedy) {
    this.#enqueue(async () => {
      // A link's changes belong to its own run.
      const playing = this.playing || (this.played && this.#finished);
      const opened = await create(edit({ ...this.#store.state.setup, changes: undefined }));
      this.#show(opened, "pushState");
      this.played = playing;
      if (!playing) return;
      this.#store.set({ status: await command(opened.session.id, "resume") });
    }, remedy);
  }

  /**
   * Start a new session and play it, whether or not the open one was playing.
   * @param {Setup} setup
   */
  playNew(setup) {
    this.#enqueue(async () => {
      const opened = await create(setup);
      this.#show(opened, "pushState");
      this.played = true;
      await command(opened.session.id, "resume");
    });
  }

  /** @param {Link} link */
  open(link) {
    this.#enqueue(async () => this.#show(await openLink(link), "pushState"));
  }

  /** @param {Advice} advice */
  takeAdvice({ fork }) {
    this.#enqueue(() => this.#fork(fork));
  }

  /**
   * The server pauses a finished run that a change lets go on. Playing it makes a slider act on a
   * trainer that converges at once, such as least squares, as it does on one that never ends.
   */
  #carryOnWhenAble() {
    let wasFinished = false;
    this.#store.watch(["status"], ({ status }) => {
      const freed = wasFinished && status.state === "paused";
      wasFinished = this.#finished;
      if (freed && this.played && this.#steered) this.#send("resume");
    });
  }

  /** @param {...Verb} verbs */
  #send(...verbs) {
    this.#enqueue(async () => {
      for (const verb of verbs) await command(this.#store.state.session.id, verb);
    });
  }

  /**
   * @param {() => Promise<void>} action
   * @param {Complaint["remedy"]} [remedy]
   */
  #enqueue(action, remedy) {
    this.#queue = this.#queue.then(action).then(
      () => this.#store.set({ complaint: null }),
      (error) => {
        const complaint = { text: rest.reason(error), remedy: this.#wayOut(error) ?? remedy };
        this.#store.set({ complaint });
      },
    );
  }

  /** @type {(error: unknown) => Complaint["remedy"]} */
  #wayOut(error) {
    if (rest.hasStatus(error, 507))
      return { label: MAKE_ROOM.label, act: () => open(MAKE_ROOM.href, "_top") };
    if (!isStudent() || !isCrowded(error)) return undefined;
    const act = () => {
      this.#enqueue(pauseAll);
      this.command("resume");
    };
    return { label: "Pause my other runs, and play", act };
  }

  /**
   * Put another session on show, and keep the one that was as a faded curve.
   * @param {Opened} opened
   * @param {"pushState" | "replaceState"} navigation
   */
  #show(opened, navigation) {
    const { state } = this.#store;
    const { id, layout } = opened.session;
    // Panels are built either to steer or to show.
    if (state.readOnly || opened.readOnly) {
      history[navigation](null, "", writeLink({ session: id }));
      return location.reload();
    }
    this.#feed.showNewest();
    this.#feed.close();
    this.#steered = false;
    if (navigation === "pushState") this.#writeAddress("replaceState");
    if (id !== state.session.id) leave(state, this.training);
    this.played = false;
    this.#store.set({
      ...opened,
      root: state.runs.find((run) => run.session === id)?.root ?? opened.root,
      runs: withOpenRun(state, { restarted: false }).filter((run) => run.session !== id),
      tiles: looksAlike(layout, state.session.layout)
        ? state.tiles
        : firstTiles(layout, state.graphics),
    });
    this.#feed = this.#follow();
    this.#writeAddress(navigation);
  }

  #follow() {
    return new Feed(this.#store, () =>
      this.#enqueue(async () => this.#show(await create(this.#store.state.setup), "replaceState")),
    );
  }

  /** @param {"pushState" | "replaceState"} navigation */
  #writeAddress(navigation) {
    const { session, setup, readOnly } = this.#store.state;
    if (me.role === "viewer") return;
    // Given a setup, the Lab would pass a new run off as someone's that has been deleted.
    const link = { session: session.id, setup: readOnly ? undefined : setup };
    history[navigation](null, "", writeLink(link));
  }
}
