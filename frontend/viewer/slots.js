// The paths of slot routing, on their grid.

import { clippedTo, shape } from "./dom.js";
import { colourOf, drawKey, drawRamp, ink, ShadedPaths } from "./legend.js";
import { nearestOf } from "./panel.js";
import { crossPath, discPath, distanceToSegment, fitPlane, squarePath } from "./plane.js";

const namedLayersMax = 12;

/**
 * The pairs of neighbours in the grid that have no link, though both work.
 * @param {Machine} machine
 */
function cutLinks({ x, y, wires, failed }) {
  const linked = new Set(wires?.map(String));
  const cols = (d3.max(x) ?? 0) + 1;
  const pairs = wires ? d3.range(x.length).flatMap(pe => [[pe, pe + 1], [pe, pe + cols]]) : [];
  return pairs.filter(([a, b]) => Math.abs(x[a] - x[b]) + Math.abs(y[a] - y[b]) === 1 && !linked.has(String([a, b])) &&
    !failed.includes(a) && !failed.includes(b));
}

/**
 * @param {Slots} slots
 * @param {Machine} machine
 * @param {Net} net
 * @returns {Drawing}
 */
export function slotsDrawing({ paths, time_quantum: quantum }, machine, net) {
  const cuts = cutLinks(machine);
  return {
    rows: () => [["source", "target", "first slot", "last slot", "PEs"],
      ...paths.map(path => [path.source, path.target, path.start, path.end, path.nodes.join(" ")])],
    draw(canvas, width, zoom) {
      const { box, unit, x, y } = fitPlane(machine.x, machine.y, width, zoom, { margin: 0.5 });
      const layer = clippedTo(canvas, box);
      shape(layer, "path", { d: machine.x.map((_, pe) => squarePath(x(pe), y(pe), 0.46 * unit)).join(""), fill: "#f1f3f6" });
      // Each path keeps to a side of its cells by its start, so that those on one link lie apart.
      const segments = paths.map(({ nodes, start }) => {
        const aside = (start / quantum - 0.5) * 0.7 * unit;
        return d3.pairs(nodes).map(([a, b]) => [x(a), y(a), x(b), y(b)].map(value => value + aside))
          .filter(([x1, y1, x2, y2]) => Math.hypot(x2 - x1, y2 - y1) < 1.5 * unit);
      });
      const shaded = new ShadedPaths();
      segments.forEach((own, index) => shaded.add(paths[index].start / quantum, own.map(ends => `M${ends.join(" ")}`).join("")));
      shaded.draw(layer, stroke => ({ class: "path", stroke, fill: "none", "stroke-width": 1.2 }));
      net.holdings?.forEach(([pe, index]) => shape(layer, "path", { d: discPath(x(pe), y(pe), 0.3 * unit), fill: colourOf(index), stroke: "#fff" }));
      const faults = [...machine.failed.map(pe => crossPath(x(pe), y(pe), 0.35 * unit)),
        ...cuts.map(([a, b]) => crossPath((x(a) + x(b)) / 2, (y(a) + y(b)) / 2, 0.2 * unit))];
      shape(layer, "path", { class: "faults", d: faults.join(""), stroke: ink, "stroke-width": 2.5 });
      const key = net.layers.slice(0, namedLayersMax).map(({ name }, index) => ({ name, colour: colourOf(index), symbol: discPath(0, 0, 5) }));
      return {
        box, spots: paths.length,
        height: drawKey(canvas, key, drawRamp(canvas, { label: "starts in slot", least: 0, greatest: quantum }, box.height), width),
        spot(index) {
          const { source, target, start, end, nodes } = paths[index];
          const [spotX, spotY] = segments[index][0] ?? [x(nodes[0]), y(nodes[0])];
          return { x: spotX, y: spotY, text: `unit ${source} → unit ${target}\nslots ${start} to ${end}\nPEs ${nodes.join(", ")}` };
        },
        nearest: (px, py) => nearestOf(paths.length, index => d3.min(segments[index], ends => distanceToSegment(px, py, ends)) ?? Infinity, 8),
      };
    },
  };
}
