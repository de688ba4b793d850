// Colours, and the keys that explain them. No meaning rests on hue alone: series differ in symbol and
// dash too, and shades run from pale to dark.

import { shape } from "./dom.js";
import { amount, shortened } from "./wording.js";

export const ink = "#1c2230";
export const faint = "#c5cad3";
/** Okabe and Ito's colours for the colour-blind, and then some of Tol's. */
const categories = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#f0e442",
  "#777777", "#882255", "#44aa99", "#999933"];
const dashes = ["none", "7 3", "2 3", "9 3 2 3"];
const square = "M-5 -5h10v10h-10z";

/** @param {number} index */
export const colourOf = index => categories[index % categories.length];
/** @param {number} index */
export const dashOf = index => dashes[index % dashes.length];
/** @param {number} share From 0 to 1. */
export const shadeOf = share => d3.interpolateMagma(0.96 - 0.84 * share);
/** @param {string} fill */
export const inkOn = fill => (d3.lab(fill).l < 58 ? "#fff" : ink);

/**
 * @param {number} index
 * @param {number} area
 */
export function symbolOf(index, area) {
  const kinds = [d3.symbolCircle, d3.symbolSquare, d3.symbolTriangle, d3.symbolDiamond, d3.symbolWye];
  return d3.symbol().type(kinds[index % kinds.length]).size(area)() ?? "";
}

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
ruler.font = "12px sans-serif";

/** @param {string} text */
export const textWidth = text => ruler.measureText(text).width;

/**
 * Returns where it ends.
 * @param {Element} canvas
 * @param {KeyEntry[]} entries
 * @param {number} top
 * @param {number} width
 */
export function drawKey(canvas, entries, top, width) {
  let [x, y] = [0, top + 10];
  for (const { name, colour, symbol = square } of entries) {
    const text = shortened(name, width / 6.5);
    const length = textWidth(text) + 32;
    if (x > 0 && x + length > width + 14) [x, y] = [0, y + 18];
    shape(canvas, "path", { d: symbol, fill: colour, transform: `translate(${x + 8} ${y})` });
    shape(canvas, "text", { x: x + 18, y: y + 4 }, text);
    x += length;
  }
  return entries.length > 0 ? y + 12 : top;
}

/**
 * The key to `shadeOf`. Returns where it ends.
 * @param {Element} canvas
 * @param {{label: string, unit?: string, least: number, greatest: number}} range
 * @param {number} top
 */
export function drawRamp(canvas, { label, unit, least, greatest }, top) {
  const [low, high] = [amount(least, unit), amount(greatest, unit)];
  const left = textWidth(`${label}: ${low}`) + 8;
  shape(canvas, "text", { y: top + 16 }, `${label}: ${low}`);
  d3.range(24).forEach(step =>
    shape(canvas, "rect", { x: left + 4 * step, y: top + 6, width: 4.5, height: 12, fill: shadeOf(step / 23) }));
  shape(canvas, "text", { x: left + 102, y: top + 16 }, high);
  return top + 22;
}

/**
 * Gathers shapes into one path for each of a few shades, since thousands of elements would be slow.
 */
export class ShadedPaths {
  /** @type {string[]} */
  #paths = Array(32).fill("");

  /**
   * @param {number} share
   * @param {string} path
   */
  add(share, path) {
    this.#paths[Math.round(Math.max(0, Math.min(1, share)) * (this.#paths.length - 1))] += path;
  }

  /**
   * The darkest go on top.
   * @param {Element} canvas
   * @param {(shade: string, share: number) => Record<string, string | number>} look
   */
  draw(canvas, look) {
    this.#paths.forEach((d, bin) => {
      const share = bin / (this.#paths.length - 1);
      if (d) shape(canvas, "path", { d, ...look(shadeOf(share), share) });
    });
  }
}
