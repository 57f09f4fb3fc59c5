/** What the browser remembers. Students share computers, so each workspace has keys of its own. */
import { me } from "../api/identity.js";
import { API } from "../api/rest.js";

/**
 * @param {"localStorage" | "sessionStorage"} store
 * @param {() => string} scope
 */
function memory(store, scope) {
  /** Stands in for a store that is full or blocked, as in a frame, until the page is left. */
  const unsaved = new Map();
  /** @param {string} name */
  const keyOf = (name) => `${API.pathname}${scope()}/${name}`;
  return {
    /** @type {(name: string) => any} */
    load(name) {
      try {
        return unsaved.get(keyOf(name)) ?? JSON.parse(window[store].getItem(keyOf(name)) ?? "null");
      } catch {
        return null;
      }
    },
    /** @type {(name: string, value: unknown) => void} */
    save(name, value) {
      try {
        if (value === null) window[store].removeItem(keyOf(name));
        else window[store].setItem(keyOf(name), JSON.stringify(value));
      } catch {
        unsaved.set(keyOf(name), value);
      }
    },
    /**
     * Hear of a change that another tab or frame makes.
     * @type {(name: string, changed: () => void) => void}
     */
    listen: (name, changed) =>
      addEventListener("storage", ({ key }) => key === keyOf(name) && changed()),
  };
}

const workspace = () => me.workspace?.id ?? me.role;

/** The workspace's, for good and for as long as the tab. */
export const lasting = memory("localStorage", workspace);
export const passing = memory("sessionStorage", workspace);

/** Whoever is signed in. */
export const browser = memory("localStorage", () => "browser");
export const tab = memory("sessionStorage", () => "browser");
