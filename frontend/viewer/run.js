// The report of one run.

import { netSection } from "./blocks.js";
import { element, factTable, section } from "./dom.js";
import { showFigures } from "./figures.js";
import { MachineSection } from "./machine.js";
import { billOf, limitOf, opening, subjectOf } from "./opening.js";
import { Gallery } from "./panel.js";
import { quantityOf } from "./quantities.js";
import { slotsDrawing } from "./slots.js";
import { showEnergy, showLeads, showPeTimes } from "./time.js";
import { amount, brief, counted } from "./wording.js";

/** @param {RunReport} report */
function outcomeOf({ score, result: { results } }) {
  const value = results[score];
  if (typeof value === "number") {
    const rows = results.scored_on ? ` on the ${results.scored_on}` : "";
    const baseline = typeof results.baseline === "number" ? `, against a baseline of ${brief(results.baseline)}` : "";
    return `Its ${quantityOf(score).label}${rows} is ${brief(value)}${baseline}.`;
  }
  if (typeof results.spikes === "number") {
    return `It fired ${counted(results.spikes, "spike")}${results.late_spikes ? `, and ${brief(Number(results.late_spikes))} arrivals were late` : ""}.`;
  }
  if (typeof results.conflicts === "number") return `It is left with ${counted(results.conflicts, "conflict")}.`;
  if (results.state === "fixpoint") return `It came to a fixpoint${"settled_after" in results ? ` after step ${brief(Number(results.settled_after))}` : ""}.`;
  if (results.state === "cycle") return `It came to a cycle of ${counted(Number(results.period), "step")}.`;
  const judged = Object.keys(results).find(key => quantityOf(key).better && typeof results[key] === "number");
  return judged ? `It ended with ${quantityOf(judged).label} ${amount(Number(results[judged]), quantityOf(judged).unit)}.` : "";
}

/** @param {Result} result */
function costOf(result) {
  const bill = billOf(result);
  const parts = [[bill?.simulated_seconds, "s"], [bill?.joules, "J"]].filter(([value]) => value).map(([value, unit]) => amount(Number(value), String(unit)));
  if (parts.length === 0) return "";
  // Only the simulated clock goes on from where a checkpoint left it.
  const isPart = result.resumed_after && result.run.clock !== "simulated";
  const limit = limitOf(result);
  return `On that machine ${isPart ? `the steps after step ${brief(result.resumed_after ?? 0)} take` : "it takes"} ${parts.join(" and ")}.${
    limit ? ` It is limited by ${limit.cause}: ${limit.evidence}.` : ""}`;
}

/** @param {RunReport} report */
function runAnswer(report) {
  const { model, steps, actors, stopped_early: isCut, shortfall } = report.result;
  const ending = isCut ? "was stopped early" : shortfall ? "fell short of its goal" : "ended normally";
  const ran = `This ${subjectOf(model, actors.units)} ran ${counted(steps, "step")} on the ${report.machine.name}, and ${ending}.`;
  return [ran, outcomeOf(report), costOf(report.result)].filter(Boolean).join(" ");
}

/** @param {RunReport} report */
export function runPage(report) {
  const { result, machine, traffic, net, leads, slots } = report;
  const [findings, time, paths] = [new Gallery(), new Gallery(), new Gallery()];
  showFigures(findings, report.figures);
  showPeTimes(time, traffic);
  showEnergy(time, report.energy);
  if (leads) showLeads(time, leads, "over the run");
  if (slots) {
    const some = slots.paths.length < slots.path_count ? ` ${brief(slots.paths.length)} of the ${brief(slots.path_count)} paths are drawn.` : "";
    paths.show("Paths", `Squares are PEs, circles are units, and a cross marks a failed PE or link.${some}`, slotsDrawing(slots, machine, net), { isWide: true });
  }
  const printed = result.results.output;
  const steps = result.resumed_after === undefined ? "The traffic of the whole run." : `The traffic after step ${brief(result.resumed_after)}.`;
  const unlessEmpty = (/** @type {string} */ id, /** @type {string} */ heading, /** @type {Gallery} */ { node }) =>
    (node.hasChildNodes() ? [section(id, heading, node)] : []);
  return [
    ...opening(report, runAnswer(report), result.shortfall ? [`It fell short: ${result.shortfall}`] : []),
    ...(Array.isArray(printed) && printed.length > 0 ? [section("printed", "What the program printed", element("pre", { tabindex: 0 }, printed.join("\n")))] : []),
    ...unlessEmpty("findings", "What the net computed", findings),
    new MachineSection(machine).show(traffic, net, steps).node,
    ...unlessEmpty("slots", "Slot routing", paths),
    ...unlessEmpty("time", "Time and energy", time),
    netSection(net),
    section("facts", "The figures", factTable(report.facts.map(([name, value]) => [name, value, quantityOf(name.replaceAll(" ", "_")).meaning ?? ""]))),
  ];
}
