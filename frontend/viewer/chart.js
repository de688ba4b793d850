// Lines, dots and stacked bars between two axes.

import { drawAcross, drawUpward, scaleFor, ticksOf, valueText } from "./axis.js";
import { clippedTo, shape } from "./dom.js";
import { colourOf, dashOf, drawKey, ink, symbolOf, textWidth } from "./legend.js";
import { nearestOf } from "./panel.js";

const markedPointsMax = { line: 25, dots: 200 };
const star = d3.symbol().type(d3.symbolStar).size(70)() ?? "";
const saltire = "M-5 -3l2 -2l3 3l3 -3l2 2l-3 3l3 3l-2 2l-3 -3l-3 3l-2 -2l3 -3z";

/** @typedef {{x: (point: ChartPoint) => number, y: import("./axis.js").Scale, barWidth: number}} Placing */

/**
 * Drops the points that are no numbers, and stands each bar on those of the series before it.
 * @param {Chart} chart
 */
function preparedSeries({ series, mark }) {
  /** @type {Map<number, number>} */
  const tops = new Map();
  const stacked = (/** @type {ChartPoint} */ point) => {
    const low = tops.get(point.x) ?? 0;
    tops.set(point.x, low + point.y);
    return { ...point, low, high: low + point.y };
  };
  return series.map(each => {
    const finite = each.points.filter(point => Number.isFinite(point.x) && Number.isFinite(point.y));
    return { ...each, points: mark === "bars" ? finite.map(stacked) : finite };
  });
}

/**
 * @param {Element} layer
 * @param {Chart["mark"]} mark
 * @param {Series} series
 * @param {number} index Of the series.
 * @param {Placing} placing
 */
function drawSeries(layer, mark, { points, isPale }, index, { x, y, barWidth }) {
  const colour = colourOf(index);
  const joined = (/** @type {(point: ChartPoint) => string} */ piece) => points.map(piece).join("");
  const at = (/** @type {ChartPoint} */ point) => `${x(point).toFixed(1)} ${y(point.y).toFixed(1)}`;
  if (mark === "bars") {
    const d = joined(point => `M${x(point) - barWidth / 2} ${y(point.low ?? 0)}h${barWidth}V${y(point.high ?? 0)}h${-barWidth}z`);
    shape(layer, "path", { class: "mark", d, fill: colour, "fill-opacity": isPale ? 0.3 : 1 });
    return;
  }
  if (mark === "line" && points.length > 1) {
    const d = `M${points.map(at).join("L")}`;
    shape(layer, "path", { class: "mark", d, fill: "none", stroke: colour, "stroke-width": 1.8, "stroke-dasharray": dashOf(index) });
  }
  const whiskers = joined(point => (point.low === point.high ? ""
    : `M${x(point) - 3} ${y(point.low ?? 0)}h6m-3 0V${y(point.high ?? 0)}m-3 0h6`));
  if (whiskers) shape(layer, "path", { class: "spread", d: whiskers, fill: "none", stroke: colour });
  if (points.length <= markedPointsMax[mark]) {
    points.forEach(point => shape(layer, "path", { class: "mark", d: symbolOf(index, points.length > 25 ? 20 : 46), fill: colour, transform: `translate(${at(point)})` }));
  } else if (mark === "dots") {
    shape(layer, "path", { class: "mark", d: joined(point => `M${at(point)}h0`), stroke: colour, "stroke-width": 2.6, "stroke-linecap": "round" });
  }
  for (const point of points.filter(each => each.isBest)) {
    shape(layer, "circle", { class: "best", r: 9, fill: "none", stroke: ink, "stroke-width": 1.5, transform: `translate(${at(point)})` });
    shape(layer, "path", { d: star, transform: `translate(${at(point)}) translate(14 -10)` });
  }
}

/**
 * @param {Chart} chart
 * @returns {KeyEntry[]}
 */
function keyOf({ series, mark, failures = [] }) {
  return [
    ...series.map(({ name, isPale }, index) =>
      ({ name, colour: colourOf(index) + (isPale ? "4d" : ""), symbol: mark === "bars" ? undefined : symbolOf(index, 60) }))
      .filter(entry => entry.name !== ""),
    ...(series.some(each => each.points.some(point => point.isBest)) ? [{ name: "best", colour: ink, symbol: star }] : []),
    ...(failures.length > 0 ? [{ name: "failed", colour: "#d55e00", symbol: saltire }] : []),
  ];
}

/**
 * @param {Chart} chart
 * @param {Series[]} series
 * @returns {Cell[][]}
 */
function chartRows({ x, y, mark, failures = [] }, series) {
  // A CSV file has plain numbers: seconds, and shares of 1.
  const heading = (/** @type {Axis} */ { label, unit }) => (unit ? `${label} (${unit === "%" ? "share" : unit})` : label);
  const across = (/** @type {number} */ value) => x.names?.[value] ?? value;
  const hasSpread = mark !== "bars" && series.some(each => each.points.some(point => point.low !== point.high));
  const spread = (/** @type {Cell[]} */ ...cells) => (hasSpread ? cells : []);
  return [
    ["series", heading(x), heading(y), ...spread("least", "greatest")],
    ...series.flatMap(({ name, points }) =>
      points.map(point => [name, across(point.x), point.y, ...spread(point.low ?? null, point.high ?? null)])),
    ...failures.map(failure => ["failed", across(failure.x), null, ...spread(null, null)]),
  ];
}

/**
 * @param {Chart} chart
 * @returns {Drawing}
 */
export function chartDrawing(chart) {
  const { mark, failures = [] } = chart;
  const series = preparedSeries(chart);
  const all = series.flatMap(({ name, points }, index) => points.map(point => ({ name, index, point })));
  const xs = [...all.map(({ point }) => point.x), ...failures.map(failure => failure.x)];
  const ys = all.flatMap(({ point }) => [point.low ?? point.y, point.high ?? point.y]);
  const [wholeX, wholeY] = [scaleFor(chart.x, xs, mark === "bars" ? 0.5 : 0), scaleFor(chart.y, ys)];
  /** @param {ChartPoint} point */
  const describe = point =>
    `${chart.x.label}: ${valueText(chart.x, point.x)}\n${chart.y.label}: ${valueText(chart.y, point.y)}\n${point.note ?? ""}`;

  return {
    rows: () => chartRows(chart, series),
    draw(canvas, width, zoom) {
      const top = failures.length > 0 ? 26 : 16;
      const height = width > 700 ? 280 : 210;
      wholeY.range([top + height, top]);
      // Bars keep their feet, and names their whole range of values.
      const y = mark === "bars" || chart.x.names ? wholeY : zoom.rescaleY(wholeY);
      const upward = ticksOf(chart.y, y, 42);
      const left = 28 + Math.max(20, ...upward.ticks.map(tick => textWidth(tick.text)));
      const box = { x: left, y: top, width: Math.max(40, width - left - 22), height };
      const x = zoom.rescaleX(wholeX.range([box.x, box.x + box.width]));
      drawUpward(canvas, upward, box);
      const foot = drawAcross(canvas, ticksOf(chart.x, x, 70), box);

      const gap = x(1) - x(0);
      // At one name, the series stand side by side.
      const aside = (/** @type {number} */ index) =>
        (chart.x.names && mark !== "bars" ? (index - (series.length - 1) / 2) * Math.min(16, (0.7 * gap) / series.length) : 0);
      const layer = clippedTo(canvas, { x: box.x - 6, y: 0, width: box.width + 28, height: top + height + 6 });
      series.forEach((each, index) =>
        drawSeries(layer, mark, each, index, { x: point => x(point.x) + aside(index), y, barWidth: gap > 5 ? Math.min(0.8 * gap, 90) : gap }));
      failures.forEach(failure =>
        shape(layer, "path", { class: "failure", d: saltire, fill: "#d55e00", transform: `translate(${x(failure.x)} 9)` }));

      /** @type {(index: number) => [number, number]} */
      const place = index => {
        if (index >= all.length) return [x(failures[index - all.length].x), 9];
        const { point } = all[index];
        return [x(point.x) + aside(all[index].index), y(mark === "bars" ? (point.low ?? 0) + point.y / 2 : point.y)];
      };
      const spots = all.length + failures.length;
      return {
        box, spots,
        height: drawKey(canvas, keyOf(chart), foot, width),
        stride: series.length > 1 ? series[0].points.length : undefined,
        spot(index) {
          const [spotX, spotY] = place(index);
          const text = index < all.length ? `${all[index].name}\n${describe(all[index].point)}` : failures[index - all.length].note;
          return { x: spotX, y: spotY, text: text.trim() };
        },
        nearest: (px, py) => nearestOf(spots, index => {
          const [spotX, spotY] = place(index);
          return Math.hypot(spotX - px, (spotY - py) * (mark === "bars" ? 0.02 : 1));
        }, 60),
      };
    },
  };
}
