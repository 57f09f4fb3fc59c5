/** Everything that the Fit data page asks of the server, and the address that records it. */
/** @import { Autofit, Dataset } from "../api/fitting-types.js" */
/** @import { Settings } from "../api/types.js" */
/** @import { Choices, FitStore, State } from "./state.js" */
import * as api from "../api/fitting.js";
import { createSession, hasStatus, isOffline, reason, sleep } from "../api/rest.js";
import { withRoom } from "../api/room.js";
import { writeLink } from "../logic/setup.js";
import { openModel } from "./model/view.js";
import {
  choicesOf,
  columnsOf,
  isRunning,
  NO_CHOICES,
  NO_SUGGESTIONS,
  requestOf,
  stillValid,
} from "./state.js";

const POLL_SECONDS = 0.3;
const RETRY_MS = 1500;

/**
 * The state that the address names. The history's entry holds the choices not yet fitted.
 * @returns {Promise<State>}
 */
export async function stateOfAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  /** @type {string[]} */
  const lost = [];
  /** @type {<T>(noun: string, id: string | null | undefined, get: (id: string) => Promise<T>) => Promise<T | null>} */
  const find = async (noun, id, get) => {
    try {
      return id ? await get(id) : null;
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      lost.push(`The ${noun} is no longer in the library.`);
      return null;
    }
  };
  const study = await find("fit", fields.get("study"), api.getAutofit);
  if (study && !study.request.data) throw new Error("This study is not an auto-fit.");
  const [dataset, opened] = await Promise.all([
    find("table", fields.get("dataset") ?? study?.request.data.dataset, api.getDataset),
    find("model", fields.get("model") ?? study?.model, openModel),
  ]);
  const choices =
    history.state?.choices ?? (study ? choicesOf(study.request, dataset) : NO_CHOICES);
  const table = dataset
    ? await withSuggestions(dataset, choices)
    : { dataset, choices, suggestions: NO_SUGGESTIONS };
  const row = Number(fields.get("row")) || 0;
  return { ...table, study, opened, row, lost: lost.join(" "), offline: false };
}

/** @type {(dataset: Dataset, given: Choices) => Promise<Pick<State, "dataset" | "choices" | "suggestions">>} */
async function withSuggestions(dataset, given) {
  const choices = stillValid(given, dataset);
  // A table with no numbers has nothing to suggest, but must be seen to be corrected.
  const suggestions = dataset.columns.some(({ kind }) => kind === "number")
    ? await api.getSuggestions(dataset.id, choices.targets ?? [])
    : NO_SUGGESTIONS;
  return { dataset, choices, suggestions };
}

export class Driver {
  #store;
  /** Counts the moves to another table or fit, so that a late answer about the last is dropped. */
  #moves = 0;
  /** The model of each leaderboard row that has been kept, by "study/row". */
  #kept = new Map();

  /** @param {FitStore} store */
  constructor(store) {
    this.#store = store;
    this.#settle();
    addEventListener("popstate", async () => {
      const move = ++this.#moves;
      const state = await stateOfAddress().catch((error) => ({ lost: reason(error) }));
      if (move !== this.#moves) return;
      store.set(state);
      this.#settle();
    });
  }

  /** Take up the state that an address gave. */
  #settle() {
    const { study, opened, row } = this.#store.state;
    if (study && opened) this.#kept.set(`${study.id}/${row}`, opened.model.id);
    if (study && isRunning(this.#store.state)) this.#follow(study);
  }

  /** @type {(patch: Partial<State>, how: "pushState" | "replaceState") => void} */
  #go(patch, how) {
    this.#store.set({ lost: "", ...patch });
    const { dataset, study, opened, row, choices } = this.#store.state;
    const ids = { dataset: dataset?.id, study: study?.id, model: opened?.model.id, row };
    const fields = Object.entries(ids).flatMap(([name, id]) => (id ? [[name, String(id)]] : []));
    history[how]({ choices }, "", `#${new URLSearchParams(fields)}`);
  }

  /** @type {(file: File, options?: Settings) => Promise<void>} */
  async read(file, options) {
    const table = await withSuggestions(await api.uploadTable(file, options), NO_CHOICES);
    this.#moves++;
    this.#go({ ...table, study: null, opened: null, row: 0 }, "pushState");
  }

  /**
   * Read the table again. A fit of the earlier reading is left a step back in the history.
   * @param {Settings} options
   */
  async correct(options) {
    const { dataset, study } = this.#store.state;
    if (!dataset) return;
    const move = ++this.#moves;
    const corrected = await api.correctDataset(dataset.id, options);
    const table = await withSuggestions(corrected, this.#store.state.choices);
    if (move !== this.#moves) return;
    this.#go({ ...table, study: null, opened: null, row: 0 }, study ? "pushState" : "replaceState");
  }

  /** @param {Partial<Choices>} change */
  async choose(change) {
    const { dataset, choices } = this.#store.state;
    this.#go({ choices: { ...choices, ...change } }, "replaceState");
    if (!dataset || !change.targets?.length) return;
    const suggestions = await api.getSuggestions(dataset.id, change.targets);
    if (this.#store.state.choices.targets === change.targets) this.#store.set({ suggestions });
  }

  /** @param {Settings} [request] By default, what the page shows. */
  async fit(request = requestOf(this.#store.state)) {
    const study = await api.startAutofit(request);
    const choices = choicesOf(study.request, this.#store.state.dataset);
    this.#moves++;
    this.#go({ study, opened: null, row: 0, choices }, "pushState");
    this.#follow(study);
  }

  /**
   * The fit on show once more, with rows held out another way.
   * @param {Settings} split
   */
  refit(split) {
    const request = this.#store.state.study?.request;
    return this.fit({ ...request, data: { ...request?.data, split } });
  }

  async stop() {
    const { study } = this.#store.state;
    if (study) await api.stopAutofit(study.id);
  }

  /** @param {Autofit} study */
  async #follow({ id }) {
    const move = this.#moves;
    while (move === this.#moves) {
      try {
        const study = await api.getAutofit(id, POLL_SECONDS);
        const opened = study.model ? await openModel(study.model) : null;
        if (move !== this.#moves) return;
        if (study.state !== "running")
          return this.#go({ study, opened, offline: false }, "replaceState");
        this.#store.set({ study, offline: false });
      } catch (error) {
        if (move !== this.#moves) return;
        if (!isOffline(error))
          return this.#go({ study: null, lost: reason(error) }, "replaceState");
        this.#store.set({ offline: true });
        await sleep(RETRY_MS);
      }
    }
  }

  /**
   * Show a row of the leaderboard, which puts it into the library if it is not there.
   * @param {number} row
   */
  async keep(row) {
    const { study } = this.#store.state;
    if (!study) return;
    const [move, key] = [this.#moves, `${study.id}/${row}`];
    const known = this.#kept.get(key) ?? (row === 0 && study.model);
    const found = known && (await openModel(known).catch(() => null));
    const opened = found || (await openModel((await api.keepRow(study.id, row)).id));
    this.#kept.set(key, opened.model.id);
    if (move === this.#moves) this.#go({ opened, row }, "pushState");
  }

  async openInLab() {
    const { dataset, choices } = this.#store.state;
    const data = { dataset: dataset?.id, ...columnsOf(this.#store.state) };
    const setup = { data, seed: choices.seed, pace: 60 };
    const session = await withRoom("sessions", () => createSession({ ...setup, paused: false }));
    location.assign(`?page=lab${writeLink({ session: session.id, setup })}`);
  }
}
