/** Light and dark, and the stylesheet's colours in a form that a canvas can use. */
import { Ramp } from "../logic/scales.js";
import { h, iconButton } from "./dom.js";
import { browser } from "./storage.js";

/** @typedef {ReturnType<typeof readPalette>} Palette */

const root = document.documentElement;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const changes = new EventTarget();

export function readPalette() {
  // A variable holds both themes' colours; only a property that uses it resolves to one.
  const sample = document.body.appendChild(h("span"));
  /** @param {string} name */
  const colour = (name) => {
    sample.style.color = `var(--${name})`;
    return getComputedStyle(sample).color;
  };
  /** @type {(name: string, length: number) => string[]} */
  const colours = (name, length) => Array.from({ length }, (_, i) => colour(`${name}-${i + 1}`));
  /** @param {string} name */
  const ramp = (name) =>
    new Ramp(colours(name, 5).map((css) => css.match(/\d+/g)?.map(Number) ?? []));
  const palette = {
    paper: colour("paper"),
    ink: colour("ink"),
    muted: colour("muted"),
    line: colour("line"),
    faded: colour("faded"),
    series: colours("series", 4),
    sequential: ramp("sequential"),
    diverging: ramp("diverging"),
    font: getComputedStyle(sample).fontFamily,
  };
  sample.remove();
  return palette;
}

/** @param {() => void} listener */
export function onThemeChange(listener) {
  prefersDark.addEventListener("change", listener);
  changes.addEventListener("change", listener);
}

/** Apply the remembered theme, and return the button that switches it. */
export function themeButton() {
  const apply = () => {
    root.style.colorScheme = browser.load("theme") ?? "";
    changes.dispatchEvent(new Event("change"));
  };
  apply();
  // A frame follows the page around it.
  browser.listen("theme", apply);
  return iconButton("theme", "Switch between light and dark", () => {
    const dark = root.style.colorScheme ? root.style.colorScheme === "dark" : prefersDark.matches;
    browser.save("theme", dark ? "light" : "dark");
    apply();
  });
}
