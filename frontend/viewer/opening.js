// What every report opens with: the answer, and how to get it again.

import { element, factTable } from "./dom.js";
import { amount } from "./wording.js";

/** @param {Result} result */
export const billOf = ({ traffic }) => ("simulated_seconds" in traffic ? traffic : undefined);

/**
 * What held a run back: its busiest PE or link if either was busy half the time, and else waiting.
 * @param {Bill} bill
 * @returns {{cause: string, evidence: string}}
 */
export function limitOf(bill) {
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
    element("p", { id: "answer" }, answer),
    ...[...warnings, ...notes.map(note => `Note: ${note}`)].map(text => element("p", { class: "warning" }, text)),
    element("details", { id: "settings" }, element("summary", {}, `Settings, with the defaults of ganglion ${version}`), factTable(settings)),
    command ? element("pre", { id: "command", "aria-label": "The command that runs it again" }, command)
      : element("p", { class: "quiet" }, "It was run from Python."),
  ];
}
