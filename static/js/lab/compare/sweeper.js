/** One view's sweep: starting, following, keeping and discarding it, and opening its runs. */
/** @import { Plan, Sweep, SweptRun } from "../../api/sweeps.js" */
/** @import { Driver } from "../driver.js" */
/** @import { LabStore } from "../state.js" */
import { isStudent } from "../../api/identity.js";
import { isOffline, reason, sleep } from "../../api/rest.js";
import { isCrowded, onCrowding } from "../../api/room.js";
import * as api from "../../api/sweeps.js";
import { Store } from "../../store.js";
import { setupFor } from "./runs.js";

/** A class asks less often than one person may. */
const POLL_SECONDS = isStudent() ? 0.5 : 0.12;
const RETRY_MS = 1500;

/**
 * @typedef {object} Progress
 * @property {Plan} wanted What the controls now describe.
 * @property {Plan | null} plan What the runs on show came from.
 * @property {Sweep | null} sweep
 * @property {SweptRun[]} runs In the order in which they finished.
 * @property {boolean} busy
 * @property {string} complaint
 * @property {LabStore["state"]["palette"]} palette
 */

/**
 * A field of the address's query, read as JSON.
 * @param {string} name
 */
export function asked(name) {
  try {
    return JSON.parse(new URLSearchParams(location.search).get(name) ?? "null");
  } catch {
    throw new Error(`The ${name} in this link is cut short or damaged.`);
  }
}

/**
 * Put a field in the address's query, or with null take it out.
 * @type {(name: string, value: unknown) => void}
 */
export function remember(name, value) {
  const address = new URL(location.href);
  if (value === null) address.searchParams.delete(name);
  else address.searchParams.set(name, typeof value === "string" ? value : JSON.stringify(value));
  history.replaceState(null, "", address);
}

export class Sweeper {
  #name;
  #lab;
  #driver;
  /** Counts sweeps, so that the answers to one that was replaced are dropped. */
  #turn = 0;

  /**
   * @param {string} name The view's. The address holds a kept sweep's id under it.
   * @param {Plan} wanted
   * @param {[LabStore, Driver]} lab
   */
  constructor(name, wanted, ...[lab, driver]) {
    this.#name = name;
    this.#lab = lab;
    this.#driver = driver;
    const { palette } = lab.state;
    /** @type {Store<Progress>} */
    this.store = new Store(
      /** @type {Progress} */ ({
        wanted,
        plan: null,
        sweep: null,
        runs: [],
        busy: false,
        complaint: "",
        palette,
      }),
    );
    lab.watch(["palette"], ({ palette }) => this.store.set({ palette }));
    addEventListener("pagehide", ({ persisted }) => persisted || this.#discard());
    onCrowding("studies", () => {
      const { busy, sweep } = this.store.state;
      if (busy && sweep?.temporary && (document.hidden || lab.state.view !== name)) this.stop();
    });
  }

  /**
   * Show the kept sweep that the address names, or else start if it says so.
   * @param {(plan: Plan) => void} adopt Sets the controls to a kept sweep's plan.
   */
  obeyAddress(adopt) {
    const query = new URLSearchParams(location.search);
    const id = query.get(this.#name);
    if (id) {
      this.#follow(null, async () => {
        const sweep = await api.getSweep(id, 0);
        if (!sweep.request.vary) throw new Error("The study in this link is not a sweep.");
        adopt(sweep.request);
        return sweep;
      });
    } else if (query.has("start")) this.start();
  }

  start() {
    const { wanted } = this.store.state;
    const discarded = this.#discard();
    remember(this.#name, null);
    this.#follow(wanted, () => discarded.then(() => this.#startWhenAble(wanted)));
  }

  /** @param {Plan} plan */
  async #startWhenAble(plan) {
    const turn = this.#turn;
    for (;;) {
      try {
        return await api.startSweep(plan);
      } catch (error) {
        if (!isCrowded(error) || turn !== this.#turn) throw error;
        this.store.set({ complaint: `${reason(error)} This starts as soon as there is room.` });
        await sleep(RETRY_MS);
        if (turn !== this.#turn) throw error;
      }
    }
  }

  stop() {
    if (this.store.state.sweep) return this.#tell("stop");
    this.#turn++;
    this.store.set({ busy: false, complaint: "" });
  }

  async keep() {
    const sweep = await this.#tell("keep");
    if (!sweep || sweep.id !== this.store.state.sweep?.id) return;
    remember(this.#name, sweep.id);
    this.store.set({ sweep });
  }

  /**
   * Train a run again as a session, which gives the same bits, and show it.
   * @param {SweptRun} run
   */
  open({ settings, stop_reason, epoch }) {
    const { plan } = this.store.state;
    if (!plan) return;
    const setup = setupFor(plan.base, settings);
    // The clock would end the session at another epoch.
    const ends = stop_reason === "time" ? { epochs: epoch } : {};
    const stop = { ...setup.stop, ...ends, seconds: undefined };
    this.#driver.playNew({ ...setup, stop, pace: null });
    if (this.#lab.state.views.includes("fit")) this.#lab.set({ view: "fit" });
  }

  /** @param {"stop" | "keep"} verb */
  async #tell(verb) {
    const { sweep } = this.store.state;
    try {
      return sweep && (await api.tellSweep(sweep.id, verb));
    } catch (error) {
      this.store.set({ complaint: reason(error) });
      return null;
    }
  }

  /** If this fails, the server removes the sweep by itself in time. */
  async #discard(sweep = this.store.state.sweep) {
    if (sweep?.temporary) await api.discardSweep(sweep.id).catch(() => {});
  }

  /** @type {(plan: Plan | null, begin: () => Promise<Sweep>) => Promise<void>} */
  async #follow(plan, begin) {
    const turn = ++this.#turn;
    /** @type {SweptRun[]} */
    const runs = [];
    this.store.set({ plan, sweep: null, runs, busy: true, complaint: "" });
    try {
      let sweep = await begin();
      if (turn !== this.#turn) return this.#discard(sweep);
      this.store.set({ plan: plan ?? sweep.request, sweep, complaint: "" });
      for (let cursor = 0; sweep.state === "running" || runs.length < sweep.done; ) {
        try {
          const latest = await api.getSweep(sweep.id, runs.length < sweep.done ? 0 : POLL_SECONDS);
          const page = latest.done > runs.length ? await api.getRuns(sweep.id, cursor) : null;
          if (turn !== this.#turn) return;
          sweep = latest;
          this.store.set({ sweep, complaint: "" });
          if (!page) continue;
          if (!page.runs.length) break;
          cursor = page.next;
          runs.push(...page.runs);
          this.store.set({ runs });
        } catch (error) {
          if (!isOffline(error) || turn !== this.#turn) throw error;
          this.store.set({ complaint: "The server does not answer. This goes on when it does." });
          await sleep(RETRY_MS);
        }
      }
      this.store.set({ busy: false, complaint: sweep.message ?? "" });
    } catch (error) {
      if (turn === this.#turn) this.store.set({ busy: false, complaint: reason(error) });
    }
  }
}
