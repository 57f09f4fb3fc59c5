/**
 * Finds out who has come, from a link's token or the cookie.
 *
 * The join link and a read-only link sign nobody in, so their tokens are kept in the tab, under a
 * name that the address holds in their place: `?join`, or `?shared=` and the session's id.
 */
import { login, me, tokenIn, whoIs } from "../api/identity.js";
import { ApiError, hasStatus, presentToken } from "../api/rest.js";
import { h } from "../ui/dom.js";
import { screen } from "../ui/screens.js";
import { browser, tab } from "../ui/storage.js";

/** Take the token out of the address, where it would be seen, bookmarked and shared. */
export function takeToken() {
  const token = tokenIn(location.hash);
  if (token === null) return null;
  const fields = new URLSearchParams(location.hash.slice(1));
  fields.delete("token");
  const address = new URL(location.href);
  address.hash = String(fields);
  for (const name of ["join", "shared"]) address.searchParams.delete(name);
  history.replaceState(null, "", address);
  return token;
}

/**
 * Sign in, and fill in `me`.
 * @param {string | null} given
 * @returns {Promise<HTMLElement | null>} A screen, if there is one to show in place of the page.
 */
export async function admit(given) {
  const query = new URLSearchParams(location.search);
  const shared = query.get("shared");
  const held = given ? null : shared ? `shared:${shared}` : query.has("join") ? "join" : null;
  /** @type {string | null} */
  const token = held ? tab.load(held) : given;
  if (held && !token) return lostLinkScreen();

  const found = await whoIs(token).catch((error) => {
    if (!held || !hasStatus(error, 401)) throw error;
  });
  // A server that needs no token takes anyone for its owner.
  if (!found || (held && found.role === "owner")) return deadLinkScreen(Boolean(shared));

  if (token && found.role === "guest") {
    tab.save("join", token);
    history.replaceState(null, "", "?join");
    return (await import("./join.js")).joinScreen(token);
  }
  if (token) await login(token);
  Object.assign(me, found);
  if (found.role !== "viewer") followSignIns();
  else if (token) watch(token, String(found.session), Boolean(held));
  else throw new ApiError(401, "The cookie of a read-only link opens nothing else.");
  return null;
}

/** @type {(token: string, session: string, again: boolean) => void} */
function watch(token, session, again) {
  // Otherwise the cookie of one's own workspace would speak for this tab.
  presentToken(token);
  // Its socket may be open by that cookie too, and then a revocation does not close it.
  addEventListener("focus", () =>
    whoIs(token).then(
      ({ role }) => role === "viewer" || location.reload(),
      (error) => hasStatus(error, 401) && location.reload(),
    ),
  );
  if (again) return;
  tab.save(`shared:${session}`, token);
  history.replaceState(null, "", `?${new URLSearchParams({ shared: session })}`);
}

/** The cookie is the whole browser's, so no page may go on showing someone who has left. */
function followSignIns() {
  browser.save("signed-in", me.workspace?.id ?? null);
  browser.listen("signed-in", () => location.reload());
}

/** @param {boolean} shared */
const deadLinkScreen = (shared) =>
  screen(
    "This link no longer works",
    h(
      "p",
      { role: "alert" },
      shared
        ? "Whoever shared this run has revoked the link, or deleted the run."
        : "The teacher has replaced the join link. Ask for the new one.",
    ),
  );

const lostLinkScreen = () =>
  screen(
    "Open the link that you were given",
    h("p", {}, "Its key is kept only in the tab where it was opened, and not in this address."),
  );
