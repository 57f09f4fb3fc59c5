/** Building elements. Strings become text nodes, so nothing a user types is read as HTML. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined | ((event: any) => void)>} [attributes]
 *   A function listens for the event of that name; false and undefined are left out.
 * @param {...(Node | string)} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(...children);
  return element;
}

/**
 * Writing the same text again would cost a layout, and make a screen reader repeat it.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * Wrap `build` so that it runs only when its argument differs from the last one, by value.
 * @template T
 * @param {(value: T) => void} build
 * @returns {(value: T) => void}
 */
export function whenChanged(build) {
  /** @type {string | undefined} */
  let last;
  return (value) => {
    const key = JSON.stringify(value);
    if (key !== last) build(value);
    last = key;
  };
}

let ids = 0;

export const uniqueId = () => `id-${++ids}`;

/** Outlines on a 24 × 24 grid. */
const ICONS = {
  play: "M8 5.5v13l10.5-6.5z",
  pause: "M7.5 6h2v12h-2zM14.5 6h2v12h-2z",
  step: "M6 6.5v11l8-5.5zM18 6v12",
  restart: "M5 12a7 7 0 1 0 2.2-5.1L5 9M5 4.5V9h4.5",
  save: "M12 4v11M7.5 10.5 12 15l4.5-4.5M5 19h14",
  theme: "M20 13.5A8 8 0 1 1 10.5 4a6.8 6.8 0 0 0 9.5 9.5z",
  close: "m7 7 10 10M17 7 7 17",
  plus: "M12 6v12M6 12h12",
  minus: "M6 12h12",
  person: "M12 4.5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7zM5 19.5c.7-3 3.3-4.8 7-4.8s6.3 1.8 7 4.8",
};

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const path = document.createElementNS(svg.namespaceURI, "path");
  path.setAttribute("d", ICONS[name]);
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", `icon ${name}`);
  svg.setAttribute("aria-hidden", "true");
  svg.append(path);
  return svg;
}

/** @type {(name: keyof typeof ICONS, label: string, click?: () => unknown) => HTMLButtonElement} */
export const iconButton = (name, label, click) =>
  h(
    "button",
    { type: "button", class: "quiet square", "aria-label": label, title: label, click },
    icon(name),
  );
