/** The calls about students, hand-ins, read-only links and storage; see docs/classroom.md. */
import { pathOf, post, remove, request, sessionPath } from "./rest.js";

/** @typedef {{id: string, name: string}} Workspace */

/**
 * @typedef {Workspace & {token: string, created: string, bytes: number, running: number,
 *   handins: number}} Student
 */

/**
 * @typedef {object} Classroom
 * @property {string} join_token
 * @property {number} students
 * @property {Record<"max_students" | "student_running" | "student_studies" | "student_bytes", number>} limits
 */

/** @typedef {{step: string, ask: string, answer: string, correct?: boolean | null}} Answer */

/**
 * @typedef {object} Handin
 * @property {string} id
 * @property {string} created
 * @property {Workspace} workspace
 * @property {string} lesson
 * @property {string} title
 * @property {Answer[]} answers
 * @property {string | null} session A frozen copy of the run.
 * @property {number | null} epoch
 * @property {number[] | null} sse
 */

/**
 * @typedef {object} Storage
 * @property {number} bytes
 * @property {number | null} limit
 * @property {Record<string, {count: number, bytes: number}>} kinds
 * @property {number | null} disk_free
 */

/** @type {() => Promise<Classroom>} */
export const getClassroom = () => request("classroom");

export const renewJoinLink = () => post("classroom/link");

/** @type {(id: string) => Promise<Student>} */
export const getStudent = (id) => request(pathOf("workspaces", id));

/** @type {(id: string) => Promise<Student>} */
export const renewLink = (id) => post(`${pathOf("workspaces", id)}/link`);

/** @param {string} id */
export const removeStudent = (id) => remove("workspaces", id);

/** @type {(lesson: string, answers: Record<string, string>, session: string | null) => Promise<Handin>} */
export const handIn = (lesson, answers, session) => post("handins", { lesson, answers, session });

/** @type {(session: string, method: "GET" | "POST" | "DELETE") => Promise<string | null>} */
export const shareToken = async (session, method) =>
  (await request(`${sessionPath(session)}/share`, { method }))?.token ?? null;

/** @type {() => Promise<Storage>} */
export const getStorage = () => request("storage");
