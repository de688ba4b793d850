// What every report opens with: the answer, and how to get it again.

import { element, factTable } from "./dom.js";
import { amount, counted } from "./wording.js";

/** @type {Record<string, string | undefined>} */
const modelNames = {
  som: "Kohonen map", backprop: "back-propagation net", "recurrent-backprop": "recurrent back-propagation net", hopfield: "Hopfield net",
  bam: "bidirectional associative memory", boltzmann: "Boltzmann machine", colouring: "colouring net", network: "net", spiking: "spiking net",
  nil: "NIL program", nir: "NIR graph",
};

/**
 * @param {string} model
 * @param {number} units
 */
export const subjectOf = (model, units) => `${modelNames[model] ?? `${model} model`} of ${counted(units, "unit")}`;

/** @param {Result} result */
export const billOf = ({ traffic }) => ("simulated_seconds" in traffic ? traffic : undefined);

/**
 * What held a run back: its pace, or its busiest PE or link if either was busy half the time, or else waiting.
 * @param {Result} result
 * @returns {{cause: string, evidence: string} | undefined}
 */
export function limitOf(result) {
  const bill = billOf(result);
  if (!bill?.simulated_seconds) return undefined;
  const { pace } = result.run;
  if (pace && bill.simulated_seconds <= 1.02 * pace * result.steps) {
    return { cause: "its pace", evidence: `a step starts every ${amount(pace, "s")}, and the machine keeps up` };
  }
  const { simulated_seconds: seconds, busiest_pe: pe, busiest_link: link } = bill;
  const [computing, sending] = [pe.computing_seconds / seconds, pe.sending_seconds / seconds];
  const share = (/** @type {number} */ value) => amount(value, "%");
  const use = link?.use ?? 0;
  if (Math.max(computing + sending, use) < 0.5) {
    return { cause: "waiting", evidence: `no PE is at work for more than ${share(computing + sending)} of the time, and no link for more than ${share(use)}` };
  }
  if (link && use > computing + sending) {
    return { cause: "a link", evidence: `the one from node ${link.from} to node ${link.to} is busy ${share(use)} of the time` };
  }
  if (sending > computing) return { cause: "sending", evidence: `PE ${pe.pe} spends ${share(sending)} of the time on it` };
  const mean = bill.computing_seconds / seconds;
  return mean < computing / 1.5
    ? { cause: "uneven work", evidence: `PE ${pe.pe} computes for ${share(computing)} of the time, and the mean PE for ${share(mean)}` }
    : { cause: "computing", evidence: `PE ${pe.pe} spends ${share(computing)} of the time on it` };
}

/**
 * @param {Report} report
 * @param {string} answer
 * @param {string[]} warnings
 */
export function opening({ command, settings, notes, version }, answer, warnings) {
  return [
    element("p", { id: "answer", tabindex: -1 }, answer),
    ...[...warnings, ...notes.map(note => `Note: ${note}`)].map(text => element("p", { class: "warning" }, text)),
    element("details", { id: "settings" }, element("summary", {}, `Settings, with the defaults of ganglion ${version}`), factTable(settings)),
    command ? element("pre", { id: "command", "aria-label": "The command that runs it again" }, command)
      : element("p", { class: "quiet" }, "It was run from Python."),
  ];
}
