/** @import { Edit, Frame, Patch } from "./types.js" */
import { decode } from "@msgpack/msgpack";
import { mergePatch } from "../logic/setup.js";
import { API, sessionPath } from "./rest.js";

/**
 * @typedef {object} Listener
 * @property {(frame: Frame) => void} frame
 * @property {(detail: string) => void} refused The server turned an update down.
 * @property {(event: CloseEvent) => void} lost
 */

const LONGEST_WAIT_MS = 100;

/** One connection to a session's stream. */
export class Stream {
  #socket;
  #unacknowledged = 0;
  #scheduled = false;
  /** When the last update was sent, unless a frame has come since. */
  #sentAt = -Infinity;
  #closed = new AbortController();
  /** @type {Patch | null} */
  #pending = null;
  /** @type {Map<string, Edit>} */
  #edits = new Map();

  /**
   * @param {string} id
   * @param {Record<string, number>} query
   * @param {Listener} listener
   */
  constructor(id, query, listener) {
    const url = new URL(`${sessionPath(id)}/stream?format=msgpack&window=2`, API);
    url.protocol = url.protocol.replace("http", "ws");
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, String(value));

    const { signal } = this.#closed;
    this.#socket = new WebSocket(url);
    this.#socket.binaryType = "arraybuffer";
    this.#socket.addEventListener("close", listener.lost, { signal });
    this.#socket.addEventListener(
      "message",
      ({ data }) => {
        const message = typeof data === "string" ? JSON.parse(data) : decode(data);
        if (message.type === "error") listener.refused(message.detail);
        if (message.type !== "frame") return;
        listener.frame(toFrame(message));
        this.#unacknowledged += 1;
        this.#sentAt = -Infinity;
        this.#schedule();
      },
      { signal },
    );
  }

  /**
   * Change settings. Patches merge until they are sent.
   * @param {Patch} patch
   */
  update(patch) {
    this.#pending = mergePatch(this.#pending ?? {}, patch);
    this.#schedule();
  }

  /**
   * Set weights. Of those that wait together, the last for each place is sent.
   * @param {Edit[]} edits
   */
  setWeights(edits) {
    for (const edit of edits) this.#edits.set(String([edit.layer, edit.unit, edit.column]), edit);
    this.#schedule();
  }

  close() {
    if (this.#socket.readyState === WebSocket.OPEN) this.#sendUpdates();
    this.#closed.abort();
    this.#socket.close();
  }

  // Acknowledging in the animation frame ties the server's rate to the painting: a slow or hidden
  // tab is sent nothing that it would have to queue.
  #schedule() {
    if (this.#scheduled) return;
    this.#scheduled = true;
    requestAnimationFrame(() => {
      this.#scheduled = false;
      if (this.#socket.readyState !== WebSocket.OPEN) return;
      // A drag goes only as fast as frames come back, so that a whole class cannot swamp the server.
      if (performance.now() - this.#sentAt >= LONGEST_WAIT_MS) this.#sendUpdates();
      else if (this.#pending || this.#edits.size) this.#schedule();
      for (; this.#unacknowledged > 0; this.#unacknowledged--) this.#socket.send('{"type":"ack"}');
    });
  }

  #sendUpdates() {
    const weights = [...this.#edits.values()];
    for (const update of [this.#pending, weights.length ? { weights } : null]) {
      if (!update) continue;
      this.#socket.send(JSON.stringify({ type: "update", ...update }));
      this.#sentAt = performance.now();
    }
    this.#pending = null;
    this.#edits.clear();
  }
}

/**
 * The bytes are copied because a Float32Array must start at a multiple of four.
 * @param {Uint8Array} bytes
 */
const floats = (bytes) => new Float32Array(bytes.slice().buffer);

/**
 * @param {any} message
 * @returns {Frame}
 */
function toFrame({ sse, validation_sse, test_sse, weights, surfaces, ...rest }) {
  return {
    ...rest,
    errors: {
      train: floats(sse),
      validation: validation_sse && floats(validation_sse),
      test: test_sse && floats(test_sse),
    },
    weights: weights?.map(floats),
    surfaces: surfaces?.map(floats),
  };
}
