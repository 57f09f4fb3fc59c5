/** Who this page acts for, and the links that say so. */
import { API, hasStatus, post, request } from "./rest.js";

/**
 * @typedef {object} Identity
 * @property {"owner" | "student" | "guest" | "viewer"} role A guest holds the join link, and a
 *   viewer a read-only one.
 * @property {boolean} classroom
 * @property {{id: string, name: string, token: string | null} | null} workspace
 * @property {string | null} session The one that a viewer may watch.
 * @property {string | null} address For the owner, the dashboard's as other machines reach it.
 */

/**
 * Filled in before any page opens.
 * @type {Identity}
 */
export const me = {
  role: "guest",
  classroom: false,
  workspace: null,
  session: null,
  address: null,
};

export const isStudent = () => me.role === "student";

export const isTeacher = () => me.role === "owner" && me.classroom;

/** @param {string} token */
const bearing = (token) => ({ authorization: `Bearer ${token}` });

/** @type {(token: string | null) => Promise<Identity>} */
export const whoIs = (token) => request("me", token ? { headers: bearing(token) } : {});

/**
 * Trade a token for the cookie that later calls and sockets carry.
 * @param {string} token
 */
export const login = (token) => request("login", { method: "POST", headers: bearing(token) });

export const logout = () => post("logout");

/** @type {(name: string, token: string) => Promise<{id: string, name: string, token: string}>} */
export const join = (name, token) => post("workspaces", { name }, bearing(token));

/** Whether a client without this browser's cookie would be turned away. */
export const needsToken = async () =>
  me.classroom ||
  request("problems", { credentials: "omit" }).then(
    () => false,
    (error) => hasStatus(error, 401),
  );

/** @param {string} address */
export const isLoopback = (address) =>
  /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(new URL(address).hostname);

/** The dashboard's address in a link for others, to whom "localhost" is another machine. */
export function home() {
  const here = new URL("../../", API).href;
  return (isLoopback(here) && me.address) || here;
}

/**
 * A token travels in the fragment, which a browser sends to no server and no proxy's log.
 * @param {string} token
 */
export const linkOf = (token) => `${home()}#${new URLSearchParams({ token })}`;

/**
 * The token in a link or a fragment, if there is one.
 * @param {string} link
 */
export const tokenIn = (link) => new URLSearchParams(link.split("#")[1]).get("token");
