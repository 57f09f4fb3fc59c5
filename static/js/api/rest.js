/** @import { Catalogue, Points, Problem, Session, Setup, Surfaces } from "./types.js" */

/** Relative to the page, so that the dashboard works under a path prefix. */
export const API = new URL("api/v1/", document.baseURI);

export class ApiError extends Error {
  /**
   * @param {number} status The HTTP status, or 0 if the server gave no answer.
   * @param {string} detail
   */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/**
 * @param {unknown} error
 * @param {...number} statuses
 */
export const hasStatus = (error, ...statuses) =>
  error instanceof ApiError && statuses.includes(error.status);

/** @param {unknown} error */
export const isOffline = (error) => hasStatus(error, 0, 502, 503, 504);

/** @param {unknown} error */
export const reason = (error) => (error instanceof Error ? error.message : String(error));

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @type {Record<string, string>} */
const credentials = {};

/**
 * Send a token with every call, where it outranks the cookie.
 * @param {string} token
 */
export function presentToken(token) {
  credentials.authorization = `Bearer ${token}`;
}

/**
 * The server's answer to a call that it accepts.
 * @param {string} path
 * @param {RequestInit} [options]
 */
async function answerTo(path, options) {
  const headers = { ...credentials, ...options?.headers };
  const response = await fetch(new URL(path, API), { ...options, headers }).catch(() => {
    throw new ApiError(0, "The server does not answer.");
  });
  if (response.ok) return response;
  const body = await jsonOf(response);
  throw new ApiError(response.status, body?.detail ?? `The server answered ${response.status}.`);
}

/**
 * A proxy's error page and an empty answer are not JSON.
 * @param {Response} response
 */
const jsonOf = (response) => response.json().catch(() => null);

/** @type {(path: string, options?: RequestInit) => Promise<any>} */
export const request = async (path, options) => jsonOf(await answerTo(path, options));

/**
 * @param {string} path
 * @param {object} [body]
 * @param {Record<string, string>} [headers]
 */
export const post = (path, body, headers) =>
  request(path, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(body),
  });

/**
 * A file that the server makes. It is fetched, not linked to, so that a refusal can be shown.
 * @param {string} path
 */
export async function getFile(path) {
  const response = await answerTo(path);
  const { headers } = response;
  const name = headers.get("content-disposition")?.match(/filename="([^"]+)"/)?.[1];
  return { blob: await response.blob(), name: name ?? "download", headers };
}

/** @type {(collection: string, id: string) => string} */
export const pathOf = (collection, id) => `${collection}/${encodeURIComponent(id)}`;

/** @param {string} id */
export const sessionPath = (id) => pathOf("sessions", id);

/** @typedef {Record<string, string>} Filter */

/** @type {(collection: string, offset: number, limit: number, filter?: Filter) => Promise<{items: any[], total: number}>} */
export const browse = (collection, offset, limit, filter) =>
  request(
    `${collection}?${new URLSearchParams({ offset: `${offset}`, limit: `${limit}`, ...filter })}`,
  );

/** @type {(collection: string, filter?: Filter) => Promise<any[]>} */
export async function everything(collection, filter) {
  const all = [];
  for (;;) {
    const { items, total } = await browse(collection, all.length, 1000, filter);
    if (all.push(...items) >= total || !items.length) return all;
  }
}

/** @type {(collection: string, id: string) => Promise<void>} */
export const remove = (collection, id) => request(pathOf(collection, id), { method: "DELETE" });

/** @returns {Promise<Catalogue>} */
export const getCatalogue = () => request("catalogue");

/** @returns {Promise<Problem[]>} */
export const getProblems = async () => (await request("problems")).items;

/** @type {(setup: Setup & {paused: boolean}) => Promise<Session>} */
export const createSession = (setup) => post("sessions", setup);

/** @type {(id: string) => Promise<Session>} */
export const getSession = (id) => request(sessionPath(id));

/**
 * A pause outlives the page that asks for it.
 * @type {(id: string, verb: "pause" | "resume" | "step" | "restart") => Promise<Session>}
 */
export const command = (id, verb) =>
  request(`${sessionPath(id)}/${verb}`, { method: "POST", keepalive: verb === "pause" });

/** @type {(id: string, body: object) => Promise<Session>} */
export const fork = (id, body) => post(`${sessionPath(id)}/fork`, body);

/** @type {(id: string) => Promise<Points>} */
export const getPoints = (id) => request(`${sessionPath(id)}/points`);

/** @type {(id: string) => string} */
export const historyCsvUrl = (id) => new URL(`${sessionPath(id)}/history?format=csv`, API).href;

/**
 * Surfaces or matrices, each flat, as the stream sends them.
 * @param {(number | null)[][][]} arrays
 */
export const flattened = (arrays) =>
  arrays.map((array) => Float32Array.from(array.flat(), (value) => value ?? Number.NaN));

/** @type {(id: string) => Promise<Surfaces>} */
export const getSurfaces = async (id) => toSurfaces(await request(`${sessionPath(id)}/surfaces`));

/** @type {(body: any) => Surfaces} */
export function toSurfaces(body) {
  return {
    ...body,
    target: body.target && flattened(body.target),
    surfaces: flattened(body.surfaces),
  };
}
