// A machine's nodes and links, shaded by their use. Each direction of a link is the half that leaves
// its sender, so the picture has just the links of the table.

import { clippedTo, shape } from "./dom.js";
import { drawKey, drawRamp, faint, ink, inkOn, ShadedPaths, shadeOf } from "./legend.js";
import { nearestOf } from "./panel.js";
import { crossPath, discPath, distanceToSegment, fitPlane, squarePath } from "./plane.js";

const chosenColour = "#0072b2";
const busiestColour = "#009e73";

/**
 * @typedef {object} MachineView
 * @property {boolean} isHeatMap Nodes are cells, and only the busiest and the chosen links are drawn.
 * @property {number} level Nodes below it are left out.
 * @property {import("./machine_load.js").NodeMeasure} measure
 * @property {number} chosen A part's number, or -1.
 * @property {(index: number) => void} choose
 */

/**
 * A grid's PEs keep their places. Other nodes go in rows, level by level.
 * @param {Machine} machine
 */
function heatMapPlaces({ x, y, levels, pes }) {
  if (x.length === pes && [...x, ...y].every(Number.isInteger)) return { xs: x, ys: y };
  const cols = 2 ** Math.ceil(Math.log2(pes) / 2);
  /** @type {{xs: number[], ys: number[]}} */
  const { xs, ys } = { xs: [], ys: [] };
  let [col, row] = [0, 0];
  levels.forEach((level, node) => {
    if (node > 0 && level !== levels[node - 1]) [col, row] = [0, row + 1.6];
    if (col === cols) [col, row] = [0, row + 1];
    xs.push(col++);
    ys.push(row);
  });
  return { xs, ys };
}

/** @typedef {ReturnType<typeof fitPlane>} Plane */

/**
 * A link's start, the control point of its first half, and its middle.
 * @param {Plane} plane
 * @param {number} from
 * @param {number} to
 */
function halfLink({ x, y, unit }, from, to) {
  const [x1, y1, dx, dy] = [x(from), y(from), x(to) - x(from), y(to) - y(from)];
  const length = Math.hypot(dx, dy);
  // A long link along a row or a column bows out, or it would hide behind the short ones.
  const isLevel = Math.min(Math.abs(dx), Math.abs(dy)) < 0.02 * unit;
  const bow = isLevel && length > 1.5 * unit ? ((from < to ? 0.4 : -0.4) * unit) / length : 0;
  return [x1, y1, x1 + dx / 4 + bow * dy, y1 + dy / 4 - bow * dx, x1 + dx / 2 + bow * dy, y1 + dy / 2 - bow * dx];
}

/** @type {(plane: Plane, from: number, to: number) => string} */
function halfLinkPath(plane, from, to) {
  const [x1, y1, ...rest] = halfLink(plane, from, to).map(value => value.toFixed(1));
  return `M${x1} ${y1}Q${rest.join(" ")}`;
}

/**
 * @param {import("./machine_load.js").MachineLoad} load
 * @param {MachineView} view
 * @returns {Drawing & {spotOf(part: number): number}}
 */
export function machineDrawing(load, { isHeatMap, level, measure, chosen, choose }) {
  const { machine, traffic: { links } } = load;
  const { xs, ys } = isHeatMap ? heatMapPlaces(machine) : { xs: machine.x, ys: machine.y };
  const isShown = (/** @type {number} */ node) => machine.levels[node] >= level;
  const nodes = d3.range(load.nodes).filter(isShown);
  const touchesChosen = (/** @type {number} */ rank) => links[rank][0] === chosen || links[rank][1] === chosen;
  const ranks = d3.range(links.length).filter(rank => isShown(links[rank][0]) && isShown(links[rank][1]))
    .filter(rank => !isHeatMap || rank === 0 || load.nodes + rank === chosen || touchesChosen(rank));
  const nodeMax = d3.max(nodes, measure.of) ?? 0;
  const linkMax = links.length > 0 ? load.useOf(links[0]) : 0;

  /** @type {(layer: Element, plane: Plane) => void} */
  function drawLinks(layer, plane) {
    const wires = isHeatMap ? [] : (machine.wires ?? []).filter(ends => ends.every(isShown));
    shape(layer, "path", { d: wires.map(([a, b]) => halfLinkPath(plane, a, b) + halfLinkPath(plane, b, a)).join(""),
      fill: "none", stroke: faint, "stroke-width": Math.min(1, plane.unit / 20) });
    const shaded = new ShadedPaths();
    ranks.forEach(rank => shaded.add(load.useOf(links[rank]) / linkMax, halfLinkPath(plane, links[rank][0], links[rank][1])));
    const width = Math.max(0.6, Math.min(3, plane.unit / 10));
    shaded.draw(layer, (stroke, share) => ({ class: "link", fill: "none", stroke, "stroke-width": width * (1 + share) }));
  }

  /** @type {(layer: Element, plane: Plane, radius: number) => void} */
  function drawNodes(layer, { x, y, box }, radius) {
    const inSight = nodes.filter(node => x(node) > -radius && y(node) > -radius && x(node) < box.width + radius && y(node) < box.height + radius);
    const shareOf = (/** @type {number} */ node) => measure.of(node) / (nodeMax || 1);
    const shaded = new ShadedPaths();
    inSight.forEach(node => shaded.add(shareOf(node), (isHeatMap || node >= machine.pes ? squarePath : discPath)(x(node), y(node), radius)));
    shaded.draw(layer, fill => ({ class: "node", fill, stroke: isHeatMap ? "#fff" : ink, "stroke-width": radius > 4 ? 0.8 : 0.15 }));
    shape(layer, "path", { d: inSight.filter(node => load.failed.has(node)).map(node => crossPath(x(node), y(node), radius)).join(""),
      stroke: ink, "stroke-width": 2 });
    for (const node of inSight.filter(each => radius > 3 * String(load.nodes - 1).length + 3 && !load.failed.has(each))) {
      shape(layer, "text", { x: x(node), y: y(node) + 3.5, "font-size": 10, "text-anchor": "middle", fill: inkOn(shadeOf(shareOf(node))) }, String(node));
    }
  }

  /** @type {(layer: Element, plane: Plane, rank: number, stroke: string) => void} */
  function drawArrow(layer, plane, rank, stroke) {
    const [from, to] = links[rank];
    const [x1, y1, , , x, y] = halfLink(plane, from, to);
    const heading = (Math.atan2(plane.y(to) - y1, plane.x(to) - x1) * 180) / Math.PI;
    if (isHeatMap) {
      const d = halfLinkPath(plane, from, to) + halfLinkPath(plane, to, from);
      shape(layer, "path", { d, fill: "none", stroke: "#fff", "stroke-width": 5 });
      shape(layer, "path", { d, fill: "none", stroke, "stroke-width": 2 });
    }
    shape(layer, "path", { class: "arrow", d: isHeatMap && rank === 0 ? "M12 0l-21 10v-20z" : "M8 0l-14 7v-14z", fill: stroke, stroke: "#fff", "stroke-width": 1.5,
      transform: `translate(${x} ${y}) rotate(${heading})` });
  }

  return {
    rows: () => [["node", "x", "y", measure.label], ...nodes.map(node => [load.name(node), xs[node], ys[node], measure.of(node)])],
    draw(canvas, width, zoom) {
      const plane = fitPlane(xs, ys, width, zoom);
      const { box, unit, x, y } = plane;
      const radius = Number((isHeatMap ? unit / 2 : Math.max(1.5, Math.min(16, 0.24 * unit * 2 ** level))).toFixed(2));
      const layer = clippedTo(canvas, box);
      if (!isHeatMap) drawLinks(layer, plane);
      drawNodes(layer, plane, radius);
      if (isHeatMap) ranks.filter(touchesChosen).slice(0, 64).forEach(rank => drawArrow(layer, plane, rank, "#56b4e9"));
      if (ranks[0] === 0) drawArrow(layer, plane, 0, busiestColour);
      if (chosen >= load.nodes) drawArrow(layer, plane, chosen - load.nodes, chosenColour);
      else if (chosen >= 0) shape(layer, "path", { class: "chosen", d: discPath(x(chosen), y(chosen), 1.3 * radius + 3), fill: "none", stroke: chosenColour, "stroke-width": 3 });

      let foot = drawRamp(canvas, { ...measure, label: `nodes, ${measure.label}`, least: 0, greatest: nodeMax }, box.height);
      if (!isHeatMap && links.length > 0) {
        foot = drawRamp(canvas, { ...load.linkMeasure, label: `links, ${load.linkMeasure.label}`, least: 0, greatest: linkMax }, foot);
      }
      const key = [
        { name: "PE", colour: faint, symbol: discPath(0, 0, 5), applies: !isHeatMap },
        { name: "controller", colour: faint, applies: !isHeatMap && load.nodes > machine.pes },
        { name: "idle link", colour: faint, symbol: "M-7 -.5h14v1h-14z", applies: !isHeatMap },
        { name: "the busiest link", colour: busiestColour, symbol: "M6 0l-11 5v-10z", applies: ranks[0] === 0 },
        { name: "✕ has failed", colour: "none", applies: load.failed.size > 0 },
      ].filter(entry => entry.applies);
      const partAt = (/** @type {number} */ spot) => nodes[spot] ?? load.nodes + ranks[spot - nodes.length];
      return {
        box, spots: nodes.length + ranks.length,
        height: drawKey(canvas, key, foot, width),
        choose: spot => choose(partAt(spot)),
        spot(spot) {
          const index = partAt(spot);
          const [from, to] = links[index - load.nodes] ?? [index, index];
          const [heading, facts] = load.describe(index);
          const [, , spotX, spotY] = halfLink(plane, from, to);
          return { x: spotX, y: spotY, text: [heading, ...facts.map(fact => fact.join(": "))].join("\n") };
        },
        nearest(px, py) {
          const node = nearestOf(nodes.length, spot => Math.hypot(x(nodes[spot]) - px, y(nodes[spot]) - py), isHeatMap ? unit : radius + 2);
          const link = node >= 0 ? -1 : nearestOf(ranks.length, spot => {
            const points = halfLink(plane, links[ranks[spot]][0], links[ranks[spot]][1]);
            return Math.min(distanceToSegment(px, py, points), distanceToSegment(px, py, points.slice(2)));
          }, 10);
          return link >= 0 ? nodes.length + link : node;
        },
      };
    },
    spotOf: index => (index < load.nodes ? nodes.indexOf(index) : ranks.includes(index - load.nodes) ? nodes.length + ranks.indexOf(index - load.nodes) : -1),
  };
}
