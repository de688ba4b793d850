// A machine with its traffic, as the figures that the picture, the table and the details all use.

import { amount, brief, counted, nodeName } from "./wording.js";

/** @typedef {{label: string, unit?: string, of: (node: number) => number}} NodeMeasure */

export class MachineLoad {
  /**
   * @param {Machine} machine
   * @param {Traffic} traffic
   * @param {Net | undefined} net
   */
  constructor(machine, traffic, net) {
    this.machine = machine;
    this.traffic = traffic;
    this.net = net;
    this.nodes = machine.x.length;
    this.failed = new Set(machine.failed);
    this.isTimed = traffic.seconds > 0;
    /** Where costs give links no time, bytes rank them. */
    this.linksAreTimed = (traffic.links[0]?.[4] ?? 0) > 0;
    this.times = new Map(traffic.pes.map(row => [row[0], row]));
    this.units = new Float64Array(this.nodes);
    net?.holdings?.forEach(([node, , units]) => (this.units[node] += units));
    this.busiestOut = new Float64Array(this.nodes);
    traffic.links.forEach(link => (this.busiestOut[link[0]] = Math.max(this.busiestOut[link[0]], this.useOf(link))));
    this.linkMeasure = this.linksAreTimed ? { label: "busy", unit: "%" } : { label: "carried", unit: "B" };
  }

  /** @param {LinkRow} link */
  useOf([, , , bytes, busySeconds]) {
    return this.linksAreTimed ? Math.min(1, busySeconds / this.traffic.seconds) : bytes;
  }

  /** @param {number} node */
  workOf(node) {
    const [, computing = 0, sending = 0] = this.times.get(node) ?? [];
    return (computing + sending) / this.traffic.seconds;
  }

  /** @returns {NodeMeasure[]} */
  nodeMeasures() {
    return [
      ...(this.isTimed ? [{ label: "at work", unit: "%", of: (/** @type {number} */ node) => this.workOf(node) }] : []),
      { label: "sent", unit: "B", of: node => this.traffic.sent[node] },
      { label: "busiest link out", unit: this.linkMeasure.unit, of: node => this.busiestOut[node] },
      ...(this.net?.holdings ? [{ label: "units", of: (/** @type {number} */ node) => this.units[node] }] : []),
    ];
  }

  /**
   * A heat map draws no links, so its cells show their use, unless the PEs are the busier.
   * @param {boolean} isHeatMap
   */
  usualMeasure(isHeatMap) {
    const [link] = this.traffic.links;
    const showsLinks = isHeatMap && link && (!this.isTimed || (this.linksAreTimed && this.traffic.pes.every(([pe]) => this.workOf(pe) < this.useOf(link))));
    return showsLinks ? "busiest link out" : this.nodeMeasures()[0].label;
  }

  /** @param {number} node */
  name(node) {
    return nodeName(node, this.machine.pes);
  }

  /**
   * @param {number} node
   * @returns {Pair[]}
   */
  nodeFacts(node) {
    if (this.failed.has(node)) return [["state", "failed"]];
    const [, ...seconds] = this.times.get(node) ?? [];
    const held = (this.net?.holdings ?? []).filter(holding => holding[0] === node).map(([, layer, units, first, last]) =>
      `${this.net?.layers[layer].name}: ${units === 1 ? `unit ${first}` : `${counted(units, "unit")}, ${
        last - first + 1 === units ? `${first} to ${last}` : `between ${first} and ${last}`}`}`);
    /** @type {Pair[]} */
    const facts = [
      ["address", this.machine.addresses[node] ?? ""],
      ["units", held.length > 12 ? `${held.slice(0, 12).join("\n")}\nand ${counted(held.length - 12, "more layer")}` : held.join("\n")],
      ["time", this.isTimed ? seconds.map((part, index) => `${["computing", "sending", "waiting"][index]} ${amount(part, "s")}`).join(", ") : ""],
      ["its links", `${amount(this.traffic.sent[node], "B")} out, ${amount(this.traffic.received[node], "B")} in`],
    ];
    return facts.filter(([, value]) => value !== "");
  }

  /**
   * @param {number} rank
   * @returns {Pair[]}
   */
  linkFacts(rank) {
    const link = this.traffic.links[rank];
    /** @type {Pair[]} */
    const busy = this.linksAreTimed ? [["busy", `${amount(this.useOf(link), "%")} of the time`]] : [];
    return [...busy, ["carried", `${counted(link[2], "packet")}, ${amount(link[3], "B")}`],
      ["rank", `${brief(rank + 1)} of ${brief(this.traffic.links_used)}`]];
  }

  /**
   * A part's heading and facts. Nodes are numbered first, and then the links by their rank.
   * @param {number} index
   * @returns {[string, Pair[]]}
   */
  describe(index) {
    if (index < this.nodes) return [this.name(index), this.nodeFacts(index)];
    const [from, to] = this.traffic.links[index - this.nodes];
    return [`${this.name(from)} → ${this.name(to)}`, this.linkFacts(index - this.nodes)];
  }

  /**
   * @param {number} index
   * @returns {Part}
   */
  partAt(index) {
    const link = this.traffic.links[index - this.nodes];
    return link ? { from: link[0], to: link[1] } : { node: index };
  }

  /**
   * -1 for a link that has carried nothing.
   * @param {Part | undefined} part
   */
  indexOf(part) {
    if (!part || "node" in part) return part?.node ?? -1;
    const rank = this.traffic.links.findIndex(([from, to]) => from === part.from && to === part.to);
    return rank < 0 ? -1 : this.nodes + rank;
  }
}
