// A sweep's points, gathered into cases: those that differ only in their seed.

import { limitOf } from "./opening.js";
import { quantityOf } from "./quantities.js";
import { brief } from "./wording.js";

/**
 * @param {SweepPoint} point
 * @param {string} key
 */
export function figureOf({ result }, key) {
  /** @type {(value: unknown, path: string) => unknown} */
  const find = (value, path) => {
    // A layer's name may have dots of its own.
    const entry = Object.entries(value ?? {}).find(([name, inner]) => name === path || (typeof inner === "object" && path.startsWith(`${name}.`)));
    return entry && entry[0] !== path ? find(entry[1], path.slice(entry[0].length + 1)) : entry?.[1];
  };
  const found = find(result, key);
  return typeof found === "boolean" ? Number(found) : typeof found === "number" || typeof found === "string" ? found : null;
}

export class SweepCase {
  /** @type {SweepPoint[]} */
  points = [];

  /**
   * @param {SweepReport} sweep
   * @param {number[]} axes Those that tell cases apart.
   * @param {number[]} choices
   */
  constructor(sweep, axes, choices) {
    this.choices = choices;
    /** @param {number} [without] An axis to leave out. */
    this.name = without => axes.filter(axis => axis !== without && sweep.axes[axis].labels.length > 1)
      .map(axis => `${sweep.axes[axis].name} = ${sweep.axes[axis].labels[choices[axis]]}`).join(", ");
  }

  failures() {
    return this.points.filter(point => point.error !== undefined);
  }

  shortfalls() {
    return this.points.filter(point => point.result?.shortfall !== undefined);
  }

  /**
   * Over the seeds that gave a number.
   * @param {string} key
   */
  spread(key) {
    const values = this.points.map(point => figureOf(point, key)).filter(value => typeof value === "number");
    const [least = NaN, greatest = NaN] = d3.extent(values);
    return values.length === 0 ? undefined : { count: values.length, mean: d3.mean(values) ?? NaN, deviation: d3.deviation(values), least, greatest };
  }

  /** The commonest among its seeds. */
  limit() {
    const limits = this.points.flatMap(({ result }) => (result && limitOf(result)) ?? []);
    const votes = (/** @type {string} */ cause) => limits.filter(limit => limit.cause === cause).length;
    const [commonest] = [...new Set(limits.map(limit => limit.cause))].sort((a, b) => votes(b) - votes(a));
    return limits.find(limit => limit.cause === commonest);
  }
}

export class SweepCases {
  /** @param {SweepReport} sweep */
  constructor(sweep) {
    const others = d3.range(sweep.axes.length).filter(axis => sweep.axes[axis].name !== "seed");
    this.sweep = sweep;
    /** If only the seed varies, each seed is a case. */
    this.axes = others.length > 0 ? others : [0];
    /** @type {Map<string, SweepCase>} */
    const cases = new Map();
    for (const point of sweep.points) {
      const key = String(this.axes.map(axis => point.choices[axis]));
      cases.set(key, cases.get(key) ?? new SweepCase(sweep, this.axes, point.choices)).get(key)?.points.push(point);
    }
    this.all = [...cases.values()];
    /** Then no case is better than another, but only luckier. */
    this.isOverSeeds = others.length === 0;
    this.hasSeeds = this.all.length < sweep.points.length;
    this.numericKeys = sweep.keys.filter(key => sweep.points.some(point => typeof figureOf(point, key) === "number"));
  }

  /**
   * In the digits that are shown.
   * @param {string} key
   */
  varies(key) {
    return new Set(this.all.flatMap(each => each.spread(key) ?? []).map(({ mean }) => brief(mean))).size > 1;
  }

  /** The first figure that is shown, varies, and has a better and a worse. */
  objective() {
    // Where there is a time, a count of packets is only a means to it.
    const isMeans = (/** @type {string} */ key) => Number(["traffic.hops", "traffic.packets", "traffic.bytes"].includes(key));
    const shown = this.sweep.shown.filter(key => this.numericKeys.includes(key)).sort((a, b) => isMeans(a) - isMeans(b));
    return shown.find(key => quantityOf(key).better && this.varies(key)) ?? shown.find(key => this.varies(key)) ?? shown.at(0) ?? this.numericKeys.at(0);
  }

  /**
   * The cases with a value, the best first. One with a seed that failed or fell short ranks below the rest.
   * @param {string} key
   * @param {number} better
   */
  ranked(key, better) {
    return this.all.map(own => ({ own, mean: own.spread(key)?.mean ?? NaN, isFlawed: own.failures().length + own.shortfalls().length > 0 }))
      .filter(({ mean }) => Number.isFinite(mean))
      .sort((a, b) => Number(a.isFlawed) - Number(b.isFlawed) || better * (b.mean - a.mean));
  }
}
