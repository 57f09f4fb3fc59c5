/** The models that a fit compared, and the small one that fits into a spreadsheet's cell. */
/** @import { Autofit, Model, Standing } from "../../api/fitting-types.js" */
/** @import { Driver } from "../driver.js" */
import { count, counted, significant } from "../../logic/format.js";
import { actionButton, alertLine, block, grid, heading, numberCell } from "../../ui/blocks.js";
import { copyable } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";

const FIRST_ROWS = 8;
const MOST_CELLS_NAMED = 26;

/**
 * @param {Standing[]} rows
 * @param {string[]} targets
 * @param {(row: Standing) => HTMLElement} [action] Fills a last column.
 */
export function standings(rows, targets, action) {
  const errors = targets.map((name) => (targets.length > 1 ? `RMSE of ${name}` : "Held-out RMSE"));
  return grid(
    "Models by held-out error",
    [
      heading("Model"),
      ...["Weights", ...errors].map((name) => heading(name, "number clipped")),
      ...(action ? [heading("Report", "number unprinted")] : []),
    ],
    rows.map((row) =>
      h(
        "tr",
        {},
        h("th", { scope: "row", class: "name" }, row.name),
        numberCell(count(row.weights)),
        ...row.rmse.map((error) => numberCell(significant(error ?? Number.NaN))),
        ...(action ? [h("td", { class: "number unprinted" }, action(row))] : []),
      ),
    ),
  );
}

/**
 * @param {Autofit} study
 * @param {number | null} shown The row whose model is on the page.
 * @param {Driver} driver
 */
export function leaderboard({ leaderboard: rows, targets }, shown, driver) {
  const alert = alertLine();
  const table = standings(rows, targets, ({ row, name }) =>
    row === shown
      ? h("span", { class: "flag" }, "Shown")
      : actionButton(alert, "Keep", () => driver.keep(row ?? 0), { "aria-label": `Keep ${name}` }),
  );
  const lines = [...table.querySelectorAll("tbody tr")];
  lines[shown ?? -1]?.classList.add("chosen");
  /** @param {boolean} all */
  const unfold = (all) => {
    for (const [row, line] of lines.entries()) {
      line.toggleAttribute("hidden", !all && row >= FIRST_ROWS && row !== shown);
    }
    more.textContent = all ? "Show fewer" : `Show all ${rows.length}`;
    more.ariaExpanded = String(all);
  };
  /** @type {HTMLButtonElement} */
  const more = h("button", {
    class: "quiet",
    hidden: rows.length <= FIRST_ROWS,
    click: () => unfold(more.ariaExpanded !== "true"),
  });
  unfold(false);
  const about =
    "Keep a row to put it into the library, with its own report and exports. The best of many single models owes a little to luck, which the first row's error does not.";
  return block(
    "Leaderboard",
    { tools: [more] },
    h("p", { class: "hint unprinted" }, about),
    table,
    alert,
  );
}

/** @type {(study: Autofit, model: Model, shown: number, driver: Driver) => HTMLElement[]} */
export function smallModel({ smallest, targets }, { inputs }, shown, driver) {
  if (!smallest) return [];
  const { row, name, weights, ratio, rmse, formulas } = smallest;
  const alert = alertLine();
  const worse = Math.round(100 * (ratio - 1));
  const errors = rmse.map((error) => significant(error ?? Number.NaN)).join(" and ");
  const most = targets.length > 1 ? "up to " : "";
  const comparison =
    worse <= 0
      ? "no worse than the first of the leaderboard"
      : `${most}${count(worse)}% worse than the first of the leaderboard`;
  const against = row === 0 ? "and it is the first of the leaderboard" : comparison;
  const judged = rmse.includes(null) ? "" : ` Its held-out RMSE is ${errors}, ${against}.`;
  const cells = inputs
    .slice(0, MOST_CELLS_NAMED)
    .map(({ name }, index) =>
      h("li", {}, h("code", {}, `${String.fromCharCode(65 + index)}2`), ` ${name}`),
    );
  if (inputs.length > MOST_CELLS_NAMED) cells.push(h("li", {}, "and so on, in the table's order"));
  const keep = actionButton(alert, "Keep the small model", () => driver.keep(row));
  return [
    block(
      "A small model for one cell",
      { tools: row === shown ? [] : [keep], printed: false },
      h(
        "p",
        { class: "about" },
        h("strong", {}, name),
        ` has ${counted(weights, "weight")}.${judged}`,
      ),
      h("ul", { class: "row cell-names", "aria-label": "The cell of each input" }, ...cells),
      ...formulas.map((formula, index) => {
        const hint =
          "Paste it into a spreadsheet that has the inputs in these cells, and fill down.";
        return copyable(`Formula for ${targets[index]}`, hint, formula, 3).element;
      }),
      alert,
    ),
  ];
}
