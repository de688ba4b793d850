// One figure of a sweep against a key that was varied, or against another figure.

import { chartDrawing } from "./chart.js";
import { quantityOf } from "./quantities.js";
import { amount } from "./wording.js";

const sweepSeriesMax = 12;

/**
 * Whether numbers go up by factors, as powers of two do, and not by steps. They may start with 0.
 * @param {number[]} values
 */
function growByFactors(values) {
  const positive = values.filter(value => value > 0).sort(d3.ascending);
  const gaps = d3.pairs(positive, (a, b) => b - a);
  return positive.length >= 3 && values.every(value => value >= 0) &&
    d3.pairs(positive).every(([a, b]) => b >= 1.4 * a) && gaps[gaps.length - 1] > 1.5 * gaps[0];
}

/**
 * @param {SweepReport["axes"][number]} varied
 * @param {string} scale "linear", "logarithmic", or empty to choose.
 * @returns {Axis}
 */
function variedAxis({ name, labels }, scale) {
  const numbers = labels.filter(label => typeof label === "number");
  if (numbers.length < labels.length) return { label: name, names: labels.map(String) };
  const isLog = scale ? scale === "logarithmic" : growByFactors(numbers);
  return { label: name, isLog, isWhole: numbers.every(Number.isInteger), ticks: isLog ? numbers.sort(d3.ascending) : undefined };
}

/**
 * @typedef {object} SweepPlot
 * @property {number | string} across An axis of the sweep by number, or a figure's key.
 * @property {string} upward
 * @property {import("./sweep_cases.js").SweepCase | undefined} best
 * @property {string} [acrossScale]
 * @property {string} [upwardScale]
 * @property {boolean} [isMain] It says what the others need not say again.
 */

/**
 * @param {import("./sweep_cases.js").SweepCases} cases
 * @param {SweepPlot} plot
 * @returns {[title: string, caption: string, drawing: Drawing]}
 */
export function sweepChart(cases, { across, upward, best, acrossScale = "", upwardScale = "", isMain = false }) {
  const x = typeof across === "number" ? variedAxis(cases.sweep.axes[across], acrossScale) : { ...quantityOf(across), isLog: acrossScale === "logarithmic" };
  const y = { ...quantityOf(upward), isLog: upwardScale === "logarithmic" };
  const placeOf = (/** @type {import("./sweep_cases.js").SweepCase} */ own) => {
    if (typeof across === "string") return own.spread(across)?.mean ?? NaN;
    return "names" in x ? own.choices[across] : Number(cases.sweep.axes[across].labels[own.choices[across]]);
  };
  /** @type {Map<string, ChartPoint[]>} */
  const byName = new Map();
  for (const own of cases.all) {
    const spread = own.spread(upward);
    if (!spread) continue;
    const { mean, least, greatest, deviation = 0, count } = spread;
    const seeds = count > 1 ? `mean of ${count} seeds, standard deviation ${amount(deviation, y.unit)}\nfrom ${amount(least, y.unit)} to ${amount(greatest, y.unit)}` : "";
    const limit = own.limit();
    const note = [typeof across === "string" ? own.name() : "", seeds, limit ? `limited by ${limit.cause}` : "",
      own.shortfalls().length > 0 ? "fell short of its goal" : ""].filter(Boolean).join("\n");
    const name = own.name(typeof across === "number" ? across : cases.axes[0]);
    byName.set(name, byName.get(name) ?? []).get(name)?.push({ x: placeOf(own), y: mean, low: least, high: greatest, note, isBest: own === best });
  }
  const all = Array.from(byName, ([name, points]) => ({ name, points: points.sort((a, b) => a.x - b.x) }));
  // The best point's series is never among those that are left out.
  const bestAt = all.findIndex(({ points }) => points.some(point => point.isBest));
  const series = all.filter((_, index) => index < sweepSeriesMax - Number(bestAt >= sweepSeriesMax) || index === bestAt);
  const failures = typeof across === "string" ? []
    : cases.all.flatMap(own => own.failures().slice(0, 1).map(({ error }) => ({ x: placeOf(own), note: `${own.name()} failed:\n${error}` })));
  const caption = [isMain ? y.meaning : "", isMain && cases.hasSeeds ? "Each point is the mean over the seeds, and its whisker runs from the least to the greatest." : "",
    all.length > series.length ? `Only ${sweepSeriesMax} of the ${all.length} series are drawn.` : ""].filter(Boolean).join(" ");
  const mark = typeof across === "number" && !("names" in x) ? "line" : "dots";
  return [`${y.label} against ${x.label}`, caption, chartDrawing({ x, y, mark, series, failures })];
}
