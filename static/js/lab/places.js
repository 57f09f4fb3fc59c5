/** @import { Panel } from "./state.js" */
import { h } from "../ui/dom.js";

/**
 * A part of the page with its panels, less those that `?embed=` names.
 * @param {string} name Its class.
 * @param {Record<string, Panel>} panels
 * @param {Parameters<Panel>} lab
 */
export function place(name, panels, ...lab) {
  const [store] = lab;
  const { hidden, inSight } = store.state;
  const lookout = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      inSight[isIntersecting ? "add" : "delete"](String(target.getAttribute("data-panel")));
    }
    store.set({ inSight });
  });
  const elements = Object.entries(panels)
    .filter(([each]) => !hidden.includes(each))
    .map(([each, panel]) => {
      const element = panel(...lab);
      element.dataset.panel = each;
      lookout.observe(element);
      return element;
    });
  return h("div", { class: name }, ...elements);
}
