/** The shapes that the server sends and takes; docs/api.md describes each field. */

/** @typedef {Record<string, any>} Settings Named values that a catalogue schema describes. */
/** @typedef {"train" | "validation" | "test"} Role */
/** @typedef {{trainer?: Settings, stop?: Settings, pace?: number | null}} Patch */
/** @typedef {{layer: number, unit: number, column: number, value: number}} Edit */
/** @typedef {{epoch: number, patch: Patch & {weights?: Edit[]}}} Change */
/** @typedef {Required<Patch>} Current */
/** @typedef {Patch & {data?: Settings, model?: Settings, seed?: number, changes?: Change[]}} Setup */
/** @typedef {{label: string, fork: Patch & {epoch: number}}} Advice */
/** @typedef {{centres: number[][], covariances: number[][][]}} Gaussians */

/**
 * @typedef {object} Layer
 * @property {"dense" | "gaussian" | "basis"} kind
 * @property {number} units
 * @property {number} columns
 * @property {string | null} activation
 */

/**
 * @typedef {object} Layout
 * @property {string[]} inputs
 * @property {string[]} outputs
 * @property {(string | null)[]} titles
 * @property {boolean} classes
 * @property {Record<Role, number>} rows
 * @property {Layer[]} layers
 * @property {number} weights
 * @property {Settings | null} scaling
 * @property {string[]} trainers
 * @property {string[]} notes
 */

/**
 * @typedef {object} Status What both the resource and each frame say of the run.
 * @property {number} run
 * @property {"queued" | "running" | "paused" | "finished"} state
 * @property {number} epoch
 * @property {number | null} best_epoch
 * @property {string | null} stop_reason
 * @property {string | null} diagnosis
 * @property {string | null} message
 * @property {Advice | null} advice
 * @property {Settings} details
 */

/**
 * @typedef {Status & {id: string, spec: Required<Omit<Setup, "changes">>, changes: Change[], current: Current,
 *   layout: Layout, sse: number[], frozen: boolean, workspace_id: string}} Session
 */

/**
 * @typedef {object} FrameBody
 * @property {number} behind
 * @property {number} first_epoch
 * @property {Partial<Record<Role, Float32Array>>} errors A row an epoch, a column an output.
 * @property {Float32Array[] | null} weights
 * @property {Float32Array[] | null} surfaces
 * @property {Gaussians | null} [gaussians]
 * @property {Current} [current]
 * @property {Change[]} [changes]
 * @property {number} [first_change]
 */
/** @typedef {Status & FrameBody} Frame */

/**
 * @typedef {object} Surfaces Each output is flat, with the last plotted input running fastest.
 * @property {number[]} axes
 * @property {number[][]} grid
 * @property {Float32Array[] | null} target
 * @property {Float32Array[]} surfaces
 * @property {Gaussians | null} gaussians
 */

/** @typedef {{inputs: number[][], targets: number[][], outputs: number[][], roles: Role[]}} Points */
/** @typedef {{name: string, title: string, description: string}} Problem */
/** @typedef {Record<string, any>} Schema */

/**
 * @typedef {object} Catalogue
 * @property {Record<string, Schema>} models
 * @property {Record<string, Schema>} trainers
 * @property {Schema} stop
 */

export {};
