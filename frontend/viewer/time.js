// Where a run's time and energy went, and how far its PEs drifted apart.

import { chartDrawing } from "./chart.js";

/** @typedef {import("./panel.js").Gallery} TimeGallery */

/** @type {Axis} */
const peAxis = { label: "PE", isWhole: true };

/**
 * @param {string} name
 * @param {number[]} values
 */
const byPe = (name, values) => ({ name, points: values.map((y, x) => ({ x, y })) });

/**
 * @param {TimeGallery} gallery
 * @param {Traffic} traffic
 */
export function showPeTimes(gallery, { seconds, pes }) {
  if (seconds === 0) return;
  const series = ["computing", "sending", "waiting"].map((name, part) =>
    ({ name, isPale: name === "waiting", points: pes.map(row => ({ x: row[0], y: row[part + 1] })) }));
  gallery.show("Each PE's time", "A PE waits when it has nothing to compute or send.",
    chartDrawing({ x: peAxis, y: { label: "simulated time", unit: "s" }, mark: "bars", series }), { isWide: pes.length > 64 });
}

/**
 * @param {TimeGallery} gallery
 * @param {RunReport["energy"]} parts
 */
export function showEnergy(gallery, parts) {
  if (parts.length === 0) return;
  gallery.show("Energy", "What it was spent on.", chartDrawing({
    x: { label: "spent on", names: parts.map(([name]) => name) }, y: { label: "energy", unit: "J" },
    mark: "bars", series: [byPe("", parts.map(([, joules]) => joules))],
  }));
}

/**
 * @param {TimeGallery} gallery
 * @param {Partial<Leads>} leads
 * @param {string} when
 */
export function showLeads(gallery, { greatest = [], mean_staleness: mean = [], max_staleness: max = [], by_tick: curve = [] }, when) {
  const lead = { label: "lead", unit: "updates", isWhole: true };
  gallery.show("Each PE's lead", `The most updates by which it was ahead of the slowest unit, ${when}.`,
    chartDrawing({ x: peAxis, y: lead, mark: "bars", series: [byPe("", greatest)] }));
  if (curve.length > 1) {
    gallery.show("Lead over the run", "The greatest lead of any PE.", chartDrawing({
      x: { label: "tick", isWhole: true }, y: lead, mark: "line", series: [{ name: "", points: curve.map(([x, y]) => ({ x, y })) }],
    }));
  }
  if (mean.length > 0) {
    gallery.show("Each PE's staleness", `How many updates old the values were that its units read, ${when}.`, chartDrawing({
      x: peAxis, y: { label: "staleness", unit: "updates" }, mark: "dots",
      series: max.length > 0 ? [byPe("mean", mean), byPe("greatest", max)] : [byPe("mean", mean)],
    }));
  }
}
