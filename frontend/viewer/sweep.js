// The report of a sweep.

import { chooser, element, factTable, section } from "./dom.js";
import { opening } from "./opening.js";
import { Gallery, Panel } from "./panel.js";
import { quantityOf } from "./quantities.js";
import { figureOf, SweepCases } from "./sweep_cases.js";
import { sweepChart } from "./sweep_chart.js";
import { SortableTable } from "./table.js";
import { amount, brief, counted } from "./wording.js";

/** @typedef {import("./sweep_cases.js").SweepCase} Case */

const listedFailuresMax = 100;

/**
 * @param {SweepCases} cases
 * @param {string | undefined} key
 */
function sweepAnswer(cases, key) {
  const { points, planned } = cases.sweep;
  const [failed, short] = [d3.sum(cases.all, own => own.failures().length), d3.sum(cases.all, own => own.shortfalls().length)];
  const counts = [[points.length - failed, "ended"], [failed, "failed"], [planned - points.length, "did not run"]]
    .filter(([count]) => count !== 0).map(([count, what]) => `${brief(Number(count))} ${what}`);
  const tally = `${points.length - failed === planned && planned > 1 ? `All ${brief(planned)} points ended` : `Of ${counted(planned, "point")}, ${counts.join(" and ")}`}.${
    short > 0 ? ` ${brief(short)} fell short of the model's goal.` : ""}`;
  if (key === undefined) return tally;
  const { label, unit, better } = quantityOf(key);
  const ranked = cases.ranked(key, better ?? -1);
  const values = points.map(point => figureOf(point, key)).filter(value => typeof value === "number");
  const text = (/** @type {number | undefined} */ value) => amount(value ?? NaN, unit);
  if (values.length > 1 && (cases.isOverSeeds || cases.all.length === 1)) {
    return `${tally} Over ${counted(values.length, "seed")}, ${label}: ${text(d3.mean(values))} ± ${text(Number(d3.deviation(values)?.toPrecision(2)))}, from ${
      text(d3.min(values))} to ${text(d3.max(values))}.`;
  }
  const figure = `${cases.hasSeeds ? "mean " : ""}${label}`;
  const [least, greatest] = d3.extent(ranked, each => each.mean);
  const [best] = ranked;
  if (ranked.length === 1) return `${tally} The result${best.own.name() && ` of ${best.own.name()}`} is ${figure} ${text(best.mean)}.`;
  if (!cases.varies(key)) return `${tally} They do not differ in ${figure}: all give ${text(best.mean)}.`;
  if (!better) return `${tally} They differ in ${figure}, from ${text(least)} to ${text(greatest)}.`;
  const ties = ranked.filter(each => text(each.mean) === text(best.mean) && each.isFlawed === best.isFlawed).length - 1;
  const limit = best.own.limit();
  return `${tally} The best in ${figure} is ${best.own.name()}${ties > 0 ? `, level with ${counted(ties, "other")}` : ""}: ${text(best.mean)}, against ${
    text(better > 0 ? least : greatest)} for the worst.${limit ? ` It is limited by ${limit.cause}: ${limit.evidence}.` : ""}`;
}

/**
 * @param {SweepCases} cases
 * @param {string} key
 * @returns {Column<Case>}
 */
function figureColumn(cases, key) {
  const { label, unit } = quantityOf(key);
  if (!cases.numericKeys.includes(key)) {
    return { name: label, value(own) {
      const texts = [...new Set(own.points.map(point => figureOf(point, key)).filter(value => value !== null))];
      return texts.length > 3 ? `${texts.length} different` : texts.join(", ") || null;
    } };
  }
  return {
    name: label,
    value: own => own.spread(key)?.mean ?? null,
    text(own) {
      const { mean = NaN, deviation } = own.spread(key) ?? {};
      return amount(mean, unit) + (deviation ? ` ± ${amount(Number(deviation.toPrecision(2)), unit)}` : "");
    },
  };
}

/**
 * @param {SweepCases} cases
 * @param {string[]} keys
 * @param {Case | undefined} best
 * @returns {Column<Case>[]}
 */
function caseColumns(cases, keys, best) {
  const { axes } = cases.sweep;
  const outcome = (/** @type {Case} */ own) => {
    const some = (/** @type {unknown[]} */ { length }, /** @type {string} */ what) =>
      (length === 0 ? "" : cases.hasSeeds ? `${length} of ${own.points.length} ${what}` : what);
    return [own === best ? "★ best" : "", some(own.failures(), "failed"), some(own.shortfalls(), "fell short")].filter(Boolean).join(", ") || null;
  };
  /** @type {Column<Case>[]} */
  const columns = [
    ...cases.axes.map(axis => {
      const value = (/** @type {Case} */ own) => axes[axis].labels[own.choices[axis]];
      return { name: axes[axis].name, value, text: (/** @type {Case} */ own) => String(value(own)) };
    }),
    { name: "outcome", value: outcome },
    { name: "limited by", value: own => own.limit()?.cause ?? null },
    ...keys.map(key => figureColumn(cases, key)),
  ];
  return columns.filter(column => cases.all.some(own => column.value(own) !== null));
}

/** @param {SweepReport} sweep */
function failureSection({ points, axes }) {
  const rows = points.filter(point => point.error !== undefined)
    .map(({ choices, error = "" }) => [axes.map(({ name, labels }, axis) => `${name} = ${labels[choices[axis]]}`).join(", "), error]);
  const rest = rows.length > listedFailuresMax ? [["and more", "sweep.csv has them all"]] : [];
  return rows.length > 0 ? [section("failures", "Points that failed", factTable([...rows.slice(0, listedFailuresMax), ...rest]))] : [];
}

/**
 * The chart whose axes can be chosen, the other figures that are shown, and the table.
 * @param {SweepCases} cases
 * @param {string} objective
 */
function comparison(cases, objective) {
  const { sweep, numericKeys } = cases;
  const first = [...cases.axes].sort((a, b) => sweep.axes[b].labels.length - sweep.axes[a].labels.length)[0];
  const choices = { across: String(first), upward: objective, better: "", acrossScale: "", upwardScale: "linear" };
  const [panel, others] = [new Panel(true), new Gallery()];
  /** @type {SortableTable<Case>} */
  const table = new SortableTable("sweep");
  const shown = sweep.shown.filter(key => numericKeys.includes(key) && key !== objective && cases.varies(key));
  const time = numericKeys.includes("traffic.simulated_seconds") ? "traffic.simulated_seconds" : "seconds.run";
  const quality = [objective, ...shown, ...numericKeys].find(key => key.startsWith("results.") && quantityOf(key).better && cases.varies(key));

  function render() {
    const { upward, acrossScale, upwardScale } = choices;
    const across = numericKeys.includes(choices.across) ? choices.across : Number(choices.across);
    const better = Number(choices.better) || quantityOf(upward).better;
    const best = better && cases.varies(upward) && !cases.isOverSeeds ? cases.ranked(upward, better)[0].own : undefined;
    panel.show(...sweepChart(cases, { across, upward, best, acrossScale, upwardScale, isMain: true }));
    if (quality) others.show(...sweepChart(cases, { across: time, upward: quality, best }));
    shown.forEach(key => others.show(...sweepChart(cases, { across: first, upward: key, best })));
    table.show(caseColumns(cases, [...new Set([upward, ...sweep.shown])], best), cases.all, own => own === best);
  }
  const offer = (/** @type {string} */ label, /** @type {keyof typeof choices} */ key, /** @type {Pair[]} */ options) =>
    chooser(label, options, choices[key], value => {
      choices[key] = value;
      render();
    });
  /** @type {Pair[]} */
  const figures = numericKeys.map(key => [key, key]);
  /** @type {Pair[]} */
  const scales = [["linear", "linear"], ["logarithmic", "logarithmic"]];
  render();
  return [
    section("charts", "The points", element("div", { class: "controls" },
      offer("Show", "upward", figures), offer("on a scale that is", "upwardScale", scales),
      offer("Against", "across", [...cases.axes.map(axis => /** @type {Pair} */ ([String(axis), sweep.axes[axis].name])), ...figures]),
      offer("on one that is", "acrossScale", [["", "automatic"], ...scales]),
      offer("The best is", "better", [["", "automatic"], ["-1", "the least"], ["1", "the greatest"]])), panel.node, others.node),
    section("cases", cases.hasSeeds ? "Each case: the mean over its seeds ± the standard deviation" : "Each point", table.node),
  ];
}

/** @param {SweepReport} sweep */
export function sweepPage(sweep) {
  const cases = new SweepCases(sweep);
  const objective = cases.objective();
  return [...opening(sweep, sweepAnswer(cases, objective), []), ...failureSection(sweep), ...(objective ? comparison(cases, objective) : [])];
}
