/** The model as files that work without ApproxLab. */
/** @import { Model } from "../../api/fitting-types.js" */
import { getFile, pathOf } from "../../api/rest.js";
import { actionButton, alertLine, block } from "../../ui/blocks.js";
import { download } from "../../ui/card.js";
import { h } from "../../ui/dom.js";

const FORMATS = [
  ["xlsx", "Excel workbook", "Live formulas, no macros"],
  ["python", "Python", "predict(rows), no packages"],
  ["matlab", "MATLAB / Octave", "One function, no toolbox"],
  ["c", "C", "One C99 file"],
  ["javascript", "JavaScript", "For Node or a browser"],
  ["latex", "LaTeX", "The equations, every digit"],
  ["json", "Model file", "JSON, to load into ApproxLab"],
];

/** @param {Model} model */
export function exportBlock({ id }) {
  const alert = alertLine();
  const buttons = FORMATS.map(([format, title, hint]) => {
    const button = actionButton(alert, title, async () => {
      const { blob, name } = await getFile(`${pathOf("models", id)}/export?format=${format}`);
      download(blob, name);
    });
    button.append(h("span", { class: "hint" }, hint));
    return button;
  });
  const about =
    "Each takes the data's own units and labels, and states its ranges and held-out error.";
  return block(
    "Export",
    { printed: false },
    h("p", { class: "hint" }, about),
    h("div", { class: "exports" }, ...buttons),
    alert,
  );
}
