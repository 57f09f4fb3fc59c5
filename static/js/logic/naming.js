/** Units and weights by their places in a session's matrices, and their names. */
/** @import { Layout } from "../api/types.js" */
import { subscripted } from "./format.js";

/** @typedef {{layer: number, unit: number}} UnitPlace */
/** @typedef {UnitPlace & {column: number}} Place */

/**
 * The layers that have weights, which a basis has not.
 * @param {Layout} layout
 */
export const weighted = ({ layers }) => layers.filter(({ kind }) => kind !== "basis");

/** @type {(number: number, digits: string) => string} */
const written = (number, digits) => [...String(number)].map((digit) => digits[+digit]).join("");

/** @param {number} index Counted from 0; people count from 1. */
const below = (index) => written(index + 1, "₀₁₂₃₄₅₆₇₈₉");

/**
 * A unit by its signal. Layer −1 is what the first layer reads.
 * @type {(layout: Layout, place: UnitPlace) => string}
 */
export function unitName(layout, { layer, unit }) {
  const { length } = weighted(layout);
  if (layer === length - 1) return subscripted(layout.outputs[unit]);
  if (layer >= 0)
    return `h${below(unit)}${length > 2 ? `⁽${written(layer + 1, "⁰¹²³⁴⁵⁶⁷⁸⁹")}⁾` : ""}`;
  return layout.layers[0].kind === "basis" ? `φ${below(unit)}` : subscripted(layout.inputs[unit]);
}

/**
 * What a weight is to its own unit: the signal that it multiplies, or its part in a Gaussian.
 * @type {(layout: Layout, place: Place) => string}
 */
function columnName(layout, { layer, column }) {
  const { kind, columns } = weighted(layout)[layer];
  /** @param {number} unit */
  const source = (unit) => unitName(layout, { layer: layer - 1, unit });
  if (kind === "dense") return column === columns - 1 ? "bias" : source(column);
  const { length: inputs } = layout.inputs;
  if (column < inputs) return inputs > 1 ? `centre ${source(column)}` : "centre";
  if (columns === inputs + 1) return "ln σ";
  return column < 2 * inputs
    ? `ln σ ${source(column - inputs)}`
    : `tilt ${column - 2 * inputs + 1}`;
}

/** @type {(layout: Layout, place: Place) => string} */
export function weightName(layout, place) {
  const { kind, columns } = weighted(layout)[place.layer];
  const [own, unit] = [columnName(layout, place), unitName(layout, place)];
  return kind === "dense" && place.column < columns - 1 ? `${own} → ${unit}` : `${own} of ${unit}`;
}

/**
 * The first places in the order of the flat vector.
 * @type {(layout: Layout, most: number) => Place[]}
 */
export function firstPlaces(layout, most) {
  const places = [];
  for (const [layer, { units, columns }] of weighted(layout).entries()) {
    for (let at = 0; at < units * columns && places.length < most; at++) {
      places.push({ layer, unit: Math.floor(at / columns), column: at % columns });
    }
  }
  return places;
}
