// The machine's picture beside its table. To choose a part in either shows it in both.

import { chooser, element, factTable, section } from "./dom.js";
import { MachineLoad } from "./machine_load.js";
import { machineDrawing } from "./machine_picture.js";
import { Panel } from "./panel.js";
import { SortableTable } from "./table.js";
import { amount, brief } from "./wording.js";

/** With more nodes than this, their links hide each other. */
const wiredNodesMax = 200;

export class MachineSection {
  #panel = new Panel();
  /** @type {SortableTable<number>} */
  #table = new SortableTable("machine", index => this.#choose(index));
  #controls = element("div", { class: "controls" });
  #details = element("div", { id: "details", "aria-live": "polite" });
  #machine;
  /** @type {MachineLoad | undefined} */
  #load;
  /** @type {Part | undefined} */
  #chosen;
  #caption = "";
  #choices;
  #isShadeSettled = false;

  /** @param {Machine} machine */
  constructor(machine) {
    this.#machine = machine;
    this.#choices = { picture: machine.x.length > wiredNodesMax ? "heat map" : "wiring", shade: "", level: "0", table: machine.x.length > 1 ? "links" : "nodes" };
    this.node = section("machine", "The machine", this.#controls,
      element("div", { class: "split" }, this.#panel.node, element("div", {}, this.#table.node, this.#details)));
  }

  /**
   * @param {Traffic} traffic
   * @param {Net | undefined} net
   * @param {string} caption Says which steps the traffic is of.
   */
  show(traffic, net, caption) {
    const measuresBefore = this.#load?.nodeMeasures().length;
    const load = this.#load = new MachineLoad(this.#machine, traffic, net);
    const cut = traffic.links.length < traffic.links_used ? ` Only the busiest ${brief(traffic.links.length)} links are shown.` : "";
    this.#caption = `${caption}${cut} Click a node or a link for its details.`;
    // The live page's first frame has no traffic to go by.
    if (!this.#isShadeSettled) this.#choices.shade = load.usualMeasure(this.#choices.picture === "heat map");
    const isFirstTraffic = !this.#isShadeSettled && traffic.links.length > 0;
    this.#isShadeSettled ||= isFirstTraffic || load.isTimed;
    if (isFirstTraffic || load.nodeMeasures().length !== measuresBefore) this.#offerChoices(load);
    this.#render();
    return this;
  }

  /** @param {MachineLoad} load */
  #offerChoices(load) {
    const offer = (/** @type {string} */ label, /** @type {"picture" | "shade" | "level" | "table"} */ key, /** @type {Pair[]} */ options) =>
      (options.length < 2 ? [] : [chooser(label, options, this.#choices[key], value => {
        this.#choices[key] = value;
        this.#isShadeSettled = true;
        this.#render();
      })]);
    const plain = (/** @type {string[]} */ ...names) => names.map(name => /** @type {Pair} */ ([name, name]));
    const levels = d3.range((d3.max(this.#machine.levels) ?? 0) + 1);
    this.#controls.replaceChildren(
      ...offer("Picture", "picture", this.#machine.wires ? plain("wiring", "heat map") : []),
      ...offer("Shade nodes by", "shade", plain(...load.nodeMeasures().map(measure => measure.label))),
      ...offer("Levels", "level", levels.map(level => [String(level), level === 0 ? "all" : `${level} and above`])),
      ...offer("Table", "table", plain("links", "nodes")));
  }

  /** @param {number} index */
  #choose(index) {
    this.#chosen = this.#load?.partAt(index);
    const picture = this.#render();
    this.#panel.reveal(picture?.spotOf(index) ?? -1);
  }

  /** @param {number} index */
  #chooseInPicture(index) {
    this.#choices.table = index < this.#machine.x.length ? "nodes" : "links";
    if (this.#load) this.#offerChoices(this.#load);
    this.#choose(index);
    this.#table.scrollToCurrent();
  }

  #render() {
    const load = this.#load;
    if (!load) return undefined;
    const chosen = load.indexOf(this.#chosen);
    const measures = load.nodeMeasures();
    const picture = machineDrawing(load, {
      isHeatMap: this.#choices.picture === "heat map",
      level: Number(this.#choices.level),
      measure: measures.find(measure => measure.label === this.#choices.shade) ?? measures[0],
      chosen,
      choose: index => this.#chooseInPicture(index),
    });
    this.#panel.show(this.#machine.name, this.#caption, picture);
    const isCurrent = (/** @type {number} */ index) => index === chosen;
    if (this.#choices.table === "links") this.#table.show(linkColumns(load), d3.range(load.nodes, load.nodes + load.traffic.links.length), isCurrent);
    else this.#table.show(nodeColumns(load), d3.range(load.nodes), isCurrent);
    const [heading, facts] = chosen < 0 ? ["", []] : load.describe(chosen);
    this.#details.replaceChildren(...(chosen < 0 ? [] : [element("h3", {}, heading), factTable(facts)]));
    return picture;
  }
}

/**
 * @param {MachineLoad} load
 * @returns {Column<number>[]}
 */
function linkColumns(load) {
  const link = (/** @type {number} */ index) => load.traffic.links[index - load.nodes];
  /** @type {Column<number>} */
  const busy = { name: "busy", value: index => load.useOf(link(index)), text: index => amount(load.useOf(link(index)), "%") };
  return [
    { name: "from", value: index => link(index)[0], text: index => load.name(link(index)[0]) },
    { name: "to", value: index => link(index)[1], text: index => load.name(link(index)[1]) },
    ...(load.linksAreTimed ? [busy] : []),
    { name: "bytes", value: index => link(index)[3], text: index => amount(link(index)[3], "B") },
    { name: "packets", value: index => link(index)[2] },
  ];
}

/**
 * @param {MachineLoad} load
 * @returns {Column<number>[]}
 */
function nodeColumns(load) {
  return [
    { name: "node", value: node => node, text: node => load.name(node) + (load.failed.has(node) ? " (failed)" : "") },
    ...load.nodeMeasures().map(({ label, unit, of }) => ({ name: label, value: of, text: (/** @type {number} */ node) => amount(of(node), unit) })),
  ];
}
