// What the figures of a result mean, by their keys in result.json or their names in the summary.

/** @type {[key: string, meaning: string, rest?: Partial<Quantity>][]} */
const known = [
  ["accuracy", "The share of rows that get the right answer.", { better: 1 }],
  ["train_accuracy", "The same for the training rows.", { better: 1 }],
  ["baseline", "The score of always giving the commonest answer, or the mean."],
  ["restored", "The share of rows that are recalled without a wrong bit.", { better: 1, label: "share of perfect recalls" }],
  ["storing_seconds", "Simulated time to store the patterns.", { better: -1, label: "time to store" }],
  ["exchange_seconds", "Simulated time to send each PE its columns of the weights.", { better: -1, label: "time to exchange" }],
  ["recall_seconds", "Simulated time to recall them.", { better: -1, label: "time to recall" }],
  ["nodes", "Of the NIL program, each of which is a unit."],
  ["vertices", "Of the graph that is coloured."],
  ["edges", "Pairs of vertices that must differ in colour."],
  ["bits_right", "The share of the recalled bits that are right.", { better: 1 }],
  ["completion", "The share of the unknown bits that are filled in rightly.", { better: 1 }],
  ["loss", "What training lowers, as a mean over the rows.", { better: -1 }],
  ["train_loss", "The same for the training rows.", { better: -1 }],
  ["rms_error", "The root of the mean squared error, in the targets' own units.", { better: -1, label: "rms error" }],
  ["error", "The error that is left after the last iteration.", { better: -1 }],
  ["quantisation_error", "The mean distance from a row to its nearest unit.", { better: -1 }],
  ["topographic_error", "The share of rows whose two nearest units are not neighbours.", { better: -1 }],
  ["conflicts", "Edges whose two ends have the same colour.", { better: -1, unit: "edges" }],
  ["converged", "Whether the net reached its goal.", { better: 1 }],
  ["energy", "The net's energy function at the end, as a mean over the probes."],
  ["state", "Whether the net came to a fixpoint or a cycle."],
  ["settled_after", "The step after which no unit changed.", { better: -1, unit: "steps", label: "settling time" }],
  ["period", "The length of the cycle.", { unit: "steps" }],
  ["max_lead", "The most updates by which any unit was ahead of the slowest.", { unit: "updates", label: "greatest lead" }],
  ["staleness", "How many updates old the values were that units read.", { unit: "updates" }],
  ["spikes", "Of all neurons and sources."],
  ["rates", "The mean firing rate of each layer's neurons, in Hz.", { unit: "Hz" }],
  ["synaptic_events", "One for each spike that is read at each synapse."],
  ["late_spikes", "Spikes that reached a PE after the step in which they were due.", { better: -1 }],
  ["cycles", "Of the emulated PEs, added up.", { better: -1 }],
  ["seconds_per_inference", "Simulated time for one sample.", { better: -1, unit: "s", label: "time for an inference" }],
  ["joules_per_inference", "Energy for one sample.", { better: -1, unit: "J", label: "energy for an inference" }],
  ["vp_ratio", "Virtual processors on each PE.", { label: "VP ratio" }],
  ["digest", "A hash of the final state. Runs that computed the same have the same."],
  ["mode", "When units may update."],
  ["net", "A site sums a group of a unit's inputs."],
  ["machine", "PEs hold units, and controllers only pass packets on."],
  ["traffic", "A hop is one packet crossing one link. Bytes are summed over the hops."],
  ["simulated", "What the run would cost on that machine."],
  ["mean_PE", "How a PE spent that time, on average."],
  ["busiest_PE", "The one that waited least."],
  ["busiest_link", "The one that carried packets for longest."],
  ["seconds", "Real time, on the computer that ran this.", { unit: "s" }],
  ["seconds.run", "", { label: "real time", unit: "s" }],
  ["traffic.simulated_seconds", "", { label: "simulated time", unit: "s", better: -1 }],
  ["traffic.joules", "", { label: "energy", unit: "J", better: -1 }],
  ["traffic.bytes", "", { label: "bytes over all links", unit: "B", better: -1 }],
  ["traffic.hops", "", { label: "hops", better: -1 }],
  ["traffic.packets", "", { label: "packets", better: -1 }],
  ["traffic.busiest_link.use", "", { label: "busiest link's use", unit: "%" }],
  ["slots.time_quantum", "", { label: "time quantum", unit: "slots", better: -1 }],
  ["slots.use", "", { label: "slots in use", unit: "%" }],
];
const quantities = new Map(known.map(([key, meaning, rest]) => [key, { meaning, ...rest }]));

/**
 * @param {string} key Dotted, as in "results.rates.e".
 * @returns {Quantity}
 */
export function quantityOf(key) {
  const short = key.replace(/^results\./, "");
  const label = short.replace(/^traffic\./, "").replaceAll(/[._]/g, " ");
  const family = quantities.get(short.split(".")[0]);
  const unit = key.endsWith("_seconds") ? "s" : key.endsWith(".bytes") ? "B" : family?.unit;
  return { label, unit, ...quantities.get(short) };
}
