/** @import * as api from "../api/types.js" */
/** @import { Orbit } from "../charts/orbit.js" */
/** @import { Graphics } from "../charts/surface.js" */
/** @import { Unit } from "../logic/errors.js" */
/** @import { History } from "../logic/history.js" */
/** @import { Store } from "../store.js" */
/** @import { Palette } from "../ui/theme.js" */
/** @import { Run } from "./runs.js" */
/** @import { Tile } from "./tiles.js" */

/**
 * @typedef {object} Opened What belongs to the open session, and is replaced with it.
 * @property {api.Session} session As it was when opened; `status` and `current` are newer.
 * @property {api.Setup} setup What the user chose.
 * @property {api.Status} status
 * @property {api.Current} current
 * @property {api.Change[]} changes
 * @property {History} history
 * @property {Float32Array[] | null} weights
 * @property {api.Surfaces} surfaces
 * @property {api.Points} points
 * @property {number[]} axes The inputs that a slice runs along.
 * @property {number | null} past The epoch on show, unless that is the newest. The weights, surfaces,
 *   points and trainer are then that epoch's.
 * @property {Partial<Record<api.Role, number[]>> | null} measured The errors of the weights on show,
 *   where the history does not end with them.
 * @property {import("../api/teaching.js").Units | null} units
 * @property {import("../logic/naming.js").UnitPlace} chosen The unit that the inspector is about.
 * @property {string} root The session that this one branched from at first, or else itself.
 * @property {boolean} made Whether the Lab made it from its setup alone.
 * @property {string | null} readOnly Why it can only be watched, if so.
 */

/**
 * @typedef {object} Complaint Something that the server would not do.
 * @property {string} text
 * @property {{label: string, act: () => void}} [remedy]
 */

/** @typedef {{id: string, name: string}} Dataset */

/**
 * @typedef {object} Lasting What outlives a session.
 * @property {api.Catalogue} catalogue
 * @property {api.Problem[]} problems
 * @property {Dataset[]} datasets
 * @property {Set<string>} inSight The panels that are on the screen.
 * @property {boolean} editing Whether clicks on a curve change its points.
 * @property {"connecting" | "live" | "offline"} connection
 * @property {Complaint | null} complaint
 * @property {Run[]} runs Earlier ones, newest first.
 * @property {Tile[]} tiles
 * @property {Unit | null} unit Null until the user picks one.
 * @property {Orbit} orbit
 * @property {Palette} palette
 * @property {Graphics} graphics
 * @property {boolean} draft Whether to draw 3-D coarsely, as software must while the model moves.
 */

/** @typedef {Opened & Lasting & import("../logic/address.js").Showing} State */
/** @typedef {Store<State>} LabStore */

/**
 * A part of the page. It reads the store, and acts through the driver.
 * @typedef {(store: LabStore, driver: import("./driver.js").Driver) => HTMLElement} Panel
 */

export {};
