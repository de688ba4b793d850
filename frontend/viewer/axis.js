// A chart's axis: its scale, its ticks, and its label with the unit.

import { shape } from "./dom.js";
import { textWidth } from "./legend.js";
import { amount, brief, shortened, unitFor } from "./wording.js";

/** @typedef {d3.ScaleContinuousNumeric<number, number>} Scale */

/**
 * @param {Axis} axis
 * @param {number[]} values
 * @param {number} margin Beyond the values, in their own unit. If 0, the ends are round numbers.
 * @returns {Scale}
 */
export function scaleFor(axis, values, margin = 0) {
  if (axis.names) return d3.scaleLinear().domain([-0.5, axis.names.length - 0.5]);
  const [least = 0, greatest = 1] = d3.extent(values);
  if (axis.isLog && least > 0) return d3.scaleLog().domain([least / 1.2, greatest * 1.2]);
  // This one is logarithmic too, but has a place for 0.
  if (axis.isLog && least === 0 && greatest > 0) {
    const constant = d3.min(values.filter(value => value > 0)) ?? 1;
    return d3.scaleSymlog().constant(constant).domain([-constant / 8, greatest * 1.2]);
  }
  if (margin > 0) return d3.scaleLinear().domain([least - margin, greatest + margin]);
  const slack = least < greatest ? 0 : Math.abs(least) / 10 || 1;
  return d3.scaleLinear().domain([least === 0 ? 0 : least - slack, greatest + slack]).nice(5);
}

/**
 * @param {Axis} axis
 * @param {number} value
 */
export function valueText(axis, value) {
  return axis.names ? axis.names[Math.round(value)] : amount(value, axis.unit);
}

/**
 * @param {Axis} axis
 * @param {Scale} scale
 * @param {number} room The pixels that a tick needs.
 */
export function ticksOf(axis, scale, room) {
  const [low, high] = scale.domain();
  const count = Math.max(2, Math.abs(scale(high) - scale(low)) / room);
  const given = axis.names?.map((_, index) => index) ?? axis.ticks;
  const all = given?.filter(value => value >= low && value <= high) ??
    (axis.isLog && low > 0 && high > 20 * low ? scale.ticks(count).filter(value => /^[125]/.test(value.toExponential(0)))
      : d3.ticks(low, high, count)).filter(value => !axis.isWhole || Number.isInteger(value));
  /** @type {number[]} */
  const values = [];
  for (const value of all) {
    if (values.length === 0 || Math.abs(scale(value) - scale(values[values.length - 1])) >= (axis.names ? 14 : room / 2)) {
      values.push(value);
    }
  }
  const { factor, name } = unitFor(Math.max(Math.abs(low), Math.abs(high)), axis.unit ?? "");
  // Zoomed in far, four digits would give every tick the same text.
  const digits = (/** @type {number} */ value) => (high - low < Math.abs(high) / 200 ? d3.format(",.10~r")(value) : brief(value));
  return {
    title: name ? `${axis.label} (${name})` : axis.label,
    ticks: values.map(value => ({ at: scale(value), text: axis.names ? shortened(axis.names[value], 18) : digits(value / factor) })),
  };
}

/**
 * Returns where it ends.
 * @param {Element} canvas
 * @param {ReturnType<typeof ticksOf>} axis
 * @param {Box} box
 */
export function drawAcross(canvas, { title, ticks }, box) {
  const foot = box.y + box.height;
  const longest = d3.max(ticks, tick => textWidth(tick.text)) ?? 0;
  const isCrowded = d3.pairs(ticks).some(([a, b]) => b.at - a.at < (textWidth(a.text) + textWidth(b.text)) / 2 + 4);
  for (const { at, text } of ticks) {
    shape(canvas, "path", { d: `M${at} ${box.y}V${foot + 4}`, stroke: "#e3e6ec" });
    shape(canvas, "text", isCrowded ? { transform: `translate(${at + 4} ${foot + 10}) rotate(-45)`, "text-anchor": "end" }
      : { x: at, y: foot + 16, "text-anchor": "middle" }, text);
  }
  const line = foot + 33 + (isCrowded ? 0.7 * longest - 6 : 0);
  shape(canvas, "text", { x: box.x + box.width / 2, y: line, "text-anchor": "middle", "font-weight": 600 }, title);
  return line + 6;
}

/**
 * @param {Element} canvas
 * @param {ReturnType<typeof ticksOf>} axis
 * @param {Box} box
 */
export function drawUpward(canvas, { title, ticks }, box) {
  for (const { at, text } of ticks) {
    shape(canvas, "path", { d: `M${box.x - 4} ${at}h${box.width + 4}`, stroke: "#e3e6ec" });
    shape(canvas, "text", { x: box.x - 7, y: at + 4, "text-anchor": "end" }, text);
  }
  shape(canvas, "text", { transform: `translate(12 ${box.y + box.height / 2}) rotate(-90)`, "text-anchor": "middle", "font-weight": 600 },
    shortened(title, box.height / 6.5));
}
