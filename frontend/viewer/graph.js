// A graph whose vertices have colours.

import { clippedTo, shape } from "./dom.js";
import { colourOf, drawKey, faint, ink, inkOn } from "./legend.js";
import { nearestOf } from "./panel.js";
import { fitPlane } from "./plane.js";
import { shortened } from "./wording.js";

/**
 * @param {Graph} graph
 * @returns {Drawing}
 */
export function graphDrawing({ names, colours, edges }) {
  /** @type {d3.SimulationNodeDatum[]} */
  const vertices = names.map(() => ({}));
  // The pull to the middle keeps the parts of a graph together.
  d3.forceSimulation(vertices).stop()
    .force("edges", d3.forceLink(edges.map(([source, target]) => ({ source, target }))))
    .force("apart", d3.forceManyBody().strength(-90))
    .force("x", d3.forceX().strength(0.03)).force("y", d3.forceY().strength(0.08))
    .tick(300);
  const [xs, ys] = [vertices.map(vertex => (vertex.x ?? 0) / 30), vertices.map(vertex => (vertex.y ?? 0) / 30)];
  const clashes = edges.filter(([a, b]) => colours[a] === colours[b]);

  return {
    rows: () => [["vertex", "colour"], ...names.map((name, vertex) => [name, colours[vertex]])],
    draw(canvas, width, zoom) {
      const { box, unit, x, y } = fitPlane(xs, ys, width, zoom);
      const layer = clippedTo(canvas, box);
      const lines = (/** @type {number[][]} */ some) => some.map(([a, b]) => `M${x(a)} ${y(a)}L${x(b)} ${y(b)}`).join("");
      shape(layer, "path", { d: lines(edges), stroke: faint });
      shape(layer, "path", { d: lines(clashes), stroke: ink, "stroke-width": 4 });
      const radius = Math.max(4, Math.min(10, unit / 4));
      names.forEach((name, vertex) => {
        const fill = colourOf(colours[vertex]);
        const place = { x: x(vertex), "text-anchor": "middle" };
        shape(layer, "circle", { cx: x(vertex), cy: y(vertex), r: radius, fill, stroke: "#fff" });
        if (radius >= 7) shape(layer, "text", { ...place, y: y(vertex) + 3.5, "font-size": 10, fill: inkOn(fill) }, String(colours[vertex]));
        if (unit > 36) shape(layer, "text", { ...place, y: y(vertex) - radius - 3 }, shortened(name, 24));
      });
      const key = clashes.length > 0 ? [{ name: "both ends have one colour", colour: ink, symbol: "M-7 -2h14v4h-14z" }] : [];
      return {
        box, spots: names.length,
        height: drawKey(canvas, key, box.height, width),
        spot: vertex => ({ x: x(vertex), y: y(vertex), text: `${names[vertex]}: colour ${colours[vertex]}` }),
        nearest: (px, py) => nearestOf(names.length, vertex => Math.hypot(x(vertex) - px, y(vertex) - py), 30),
      };
    },
  };
}
