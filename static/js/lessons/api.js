/** @import { Setup } from "../api/types.js" */
import { API, everything, pathOf, remove, request } from "../api/rest.js";

/**
 * @typedef {object} Question
 * @property {string} id
 * @property {string} ask
 * @property {string} answer
 * @property {string[] | null} choices
 * @property {number | null} correct Counting from 1.
 * @property {number | null} number
 * @property {number} within
 */

/**
 * @typedef {object} Step
 * @property {string} id
 * @property {string} title
 * @property {string} text
 * @property {string} view
 * @property {{label: string, setup: Setup}[]} experiments
 * @property {Record<string, (number | string)[]>} vary
 * @property {number | null} goal
 * @property {string[]} lock
 * @property {string[]} panels
 * @property {string[]} hide
 * @property {boolean} own_seed
 * @property {Question | null} question
 */

/**
 * @template [S=Step]
 * @typedef {{id: string, built_in: boolean, title: string, summary: string, steps: S[]}} Lesson
 */
/** @typedef {Lesson<Pick<Step, "id" | "title">>} Outline */

/** @type {() => Promise<Outline[]>} */
export const getOutlines = () => everything("lessons");

/** @type {(id: string) => Promise<Lesson>} */
export const getLesson = (id) => request(pathOf("lessons", id));

/** @type {(file: File) => Promise<Lesson>} */
export const uploadLesson = (file) => request("lessons", { method: "POST", body: file });

/** @param {string} id */
export const deleteLesson = (id) => remove("lessons", id);

/** @param {string} id */
export const sourceUrl = (id) => new URL(`${pathOf("lessons", id)}/source`, API).href;
