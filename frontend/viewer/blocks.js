// ICSIM's block view of a net: nets and layers are boxes, and projections are the arrows between them.

import { button, clippedTo, element, section, shape } from "./dom.js";
import { ink } from "./legend.js";
import { nearestOf, Panel } from "./panel.js";
import { brief, counted, shortened } from "./wording.js";

/** A net with more parts than this shows them in runs, which open in their turn. */
const partsMax = 24;
const blockSize = { width: 132, height: 40, across: 152, down: 84 };

/**
 * @typedef {object} Block
 * @property {string} name
 * @property {string} kind A layer's unit type, "net" or "input".
 * @property {(number | string)[]} ends The layers in it by number, or a feed by name.
 * @property {Block[]} parts
 */
/** @typedef {{from: number, to: number, what: string[]}} Arrow */

/**
 * A layer called "a.b" is the part b of the net a.
 * @param {Net} net
 * @param {number[]} layers They share the first `depth` parts of their names.
 * @param {number} depth
 * @returns {Block[]}
 */
function blocksOf(net, layers, depth) {
  /** @type {Map<string | number, number[]>} */
  const groups = new Map();
  for (const layer of layers) {
    const path = net.layers[layer].name.split(".");
    const key = path.length > depth + 1 ? path.slice(0, depth + 1).join(".") : layer;
    groups.set(key, groups.get(key) ?? []).get(key)?.push(layer);
  }
  let blocks = Array.from(groups, ([key, ends]) => (typeof key === "number"
    ? { name: net.layers[key].name, kind: net.layers[key].type, ends, parts: [] }
    : { name: key, kind: "net", ends, parts: blocksOf(net, ends, depth + 1) }));
  while (blocks.length > partsMax) {
    const all = blocks;
    blocks = d3.range(0, all.length, partsMax / 2).map(first => all.slice(first, first + partsMax / 2)).map(parts => {
      const ends = parts.flatMap(part => part.ends);
      return { name: `${net.layers[ends[0]].name} … ${net.layers[ends[ends.length - 1]].name}`, kind: "net", ends, parts };
    });
  }
  return blocks;
}

/**
 * @param {Net} net
 * @param {Block[]} blocks
 */
function arrowsBetween(net, blocks) {
  const blockOf = new Map(blocks.flatMap(({ ends }, index) => ends.map(end => [end, index])));
  const nameOf = (/** @type {number | string} */ end) => (typeof end === "number" ? net.layers[end].name : end);
  /** @type {Map<string, Arrow>} */
  const arrows = new Map();
  for (const projection of net.projections) {
    const [from, to] = [blockOf.get(projection.from) ?? 0, blockOf.get(projection.to) ?? 0];
    const arrow = arrows.get(`${from} ${to}`) ?? { from, to, what: [] };
    arrows.set(`${from} ${to}`, arrow);
    arrow.what.push(`${nameOf(projection.from)} → ${nameOf(projection.to)}: ${projection.what}`);
  }
  return [...arrows.values()];
}

/**
 * Each block goes below the earlier ones that feed it, so arrows that point up are feedback.
 * @param {number} count
 * @param {Arrow[]} arrows
 * @param {number} width
 */
function blockPlaces(count, arrows, width) {
  const depths = Array(count).fill(0);
  arrows.filter(({ from, to }) => from < to).sort((a, b) => a.to - b.to)
    .forEach(({ from, to }) => (depths[to] = Math.max(depths[to], depths[from] + 1)));
  const inRow = Math.max(1, Math.floor((width - 60) / blockSize.across));
  const rows = d3.range((d3.max(depths) ?? 0) + 1).flatMap(depth => {
    const own = d3.range(count).filter(index => depths[index] === depth);
    return d3.range(0, own.length, inRow).map(first => own.slice(first, first + inRow));
  });
  /** @type {{x: number, y: number}[]} */
  const places = [];
  rows.forEach((row, line) => row.forEach((index, col) =>
    (places[index] = { x: width / 2 + (col - (row.length - 1) / 2) * blockSize.across, y: 44 + line * blockSize.down })));
  return { places, height: rows.length * blockSize.down };
}

/**
 * The four points of an arrow's curve.
 * @param {{x: number, y: number}} a
 * @param {{x: number, y: number}} b
 */
function arrowCurve(a, b) {
  const [halfWidth, halfHeight] = [blockSize.width / 2, blockSize.height / 2];
  if (a === b) return [[a.x + 30, a.y - halfHeight], [a.x + 26, a.y - halfHeight - 26], [a.x + 62, a.y - halfHeight - 26], [a.x + 56, a.y - halfHeight]];
  if (a.y === b.y) {
    const side = a.x < b.x ? -1 : 1;
    return [[a.x, a.y + side * halfHeight], [a.x, a.y + side * 46], [b.x, a.y + side * 46], [b.x, a.y + side * halfHeight]];
  }
  if (b.y - a.y === blockSize.down) {
    const lean = Math.max(-40, Math.min(20, (a.x - b.x) / 6));
    return [[a.x, a.y + halfHeight], [a.x, a.y + 42], [b.x + lean, b.y - 42], [b.x + lean, b.y - halfHeight]];
  }
  // Arrows that pass other rows go round them: down on the left, and up on the right.
  const side = a.y < b.y ? -1 : 1;
  const far = (side < 0 ? Math.min : Math.max)(a.x, b.x) + side * (halfWidth + 20 + 7 * Math.sqrt(Math.abs(a.y - b.y)) - 40);
  return [[a.x + side * halfWidth, a.y + 6], [far, a.y + 6], [far, b.y - 6], [b.x + side * halfWidth, b.y - 6]];
}

/**
 * @param {Net} net
 * @param {Block[]} blocks
 * @param {(block: Block) => void} open
 * @returns {Drawing}
 */
function blocksDrawing(net, blocks, open) {
  const arrows = arrowsBetween(net, blocks);
  const sizeOf = (/** @type {Block} */ { kind, ends, parts }) => {
    const units = d3.sum(ends, end => (typeof end === "number" ? net.layers[end].units : 0));
    if (typeof ends[0] === "string") return "from the host";
    return parts.length > 0 ? `${counted(ends.length, "layer")}, ${counted(units, "unit")}` : `${brief(units)} ${kind}`;
  };
  return {
    rows: () => [["from", "to", "projection"], ...arrows.flatMap(({ from, to, what }) => what.map(text => [blocks[from].name, blocks[to].name, text]))],
    draw(canvas, width, zoom) {
      const { places, height } = blockPlaces(blocks.length, arrows, width);
      const box = { x: 0, y: 0, width, height: height + 4 };
      const layer = shape(clippedTo(canvas, box), "g", { transform: String(zoom) });
      const curves = arrows.map(({ from, to }) => arrowCurve(places[from], places[to]));
      for (const [start, ...rest] of curves) {
        const [, [x1, y1], [x2, y2]] = rest;
        shape(layer, "path", { class: "projection", d: `M${start}C${rest.join(" ")}`, fill: "none", stroke: "#596273" });
        shape(layer, "path", { d: "M0 0l-8 4v-8z", transform: `translate(${x2} ${y2}) rotate(${(Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI})` });
      }
      blocks.forEach((block, index) => {
        const own = shape(layer, "g", { class: "block", transform: `translate(${places[index].x} ${places[index].y})`, "text-anchor": "middle" });
        const [isNet, isFeed] = [block.parts.length > 0, typeof block.ends[0] === "string"];
        shape(own, "rect", { x: -blockSize.width / 2, y: -blockSize.height / 2, width: blockSize.width, height: blockSize.height, rx: isFeed ? 20 : 4,
          fill: isNet ? "#dcecf7" : isFeed ? "#fff" : "#fdf1d8", stroke: ink, "stroke-width": isNet ? 2.5 : 1 });
        shape(own, "text", { y: -3, "font-weight": 600 }, shortened(`${isNet ? "+ " : ""}${block.name}`, 17));
        shape(own, "text", { y: 12, "font-size": 10 }, shortened(sizeOf(block), 23));
      });
      /** @type {Spot[]} */
      const spots = [
        ...blocks.map((block, index) => ({ ...places[index], text: `${block.name}\n${sizeOf(block)}${block.parts.length > 0 ? "\nClick, or press Enter, to open it." : ""}` })),
        ...curves.map((points, index) => {
          const [x, y] = [0, 1].map(axis => d3.sum(points, (point, order) => point[axis] * [1, 3, 3, 1][order]) / 8);
          const { what } = arrows[index];
          return { x, y, text: what.slice(0, 8).join("\n") + (what.length > 8 ? `\nand ${brief(what.length - 8)} more` : "") };
        }),
      ].map(spot => ({ ...spot, x: zoom.applyX(spot.x), y: zoom.applyY(spot.y) }));
      return {
        box, height: box.height, spots: spots.length, stride: blocks.length,
        spot: index => spots[index],
        nearest: (px, py) => nearestOf(spots.length, index =>
          Math.hypot((spots[index].x - px) / (index < blocks.length ? 3 : 1), spots[index].y - py), 26 * zoom.k),
        choose: index => (blocks[index]?.parts.length > 0 ? open(blocks[index]) : undefined),
      };
    },
  };
}

/** @param {Net} net */
export function netSection(net) {
  const feeds = [...new Set(net.projections.map(({ from }) => from))].filter(from => typeof from === "string");
  const top = [...feeds.map(name => ({ name, kind: "input", ends: [name], parts: [] })), ...blocksOf(net, d3.range(net.layers.length), 0)];
  /** @type {Set<Block>} */
  const opened = new Set();
  /** @type {(blocks: Block[]) => Block[]} */
  const inSight = blocks => blocks.flatMap(block => (opened.has(block) ? inSight(block.parts) : [block]));
  /** @type {(block: Block) => void} */
  const close = block => {
    opened.delete(block);
    block.parts.forEach(close);
  };
  const panel = new Panel(true);
  const controls = element("div", { class: "controls" });

  function render() {
    const blocks = inSight(top);
    const closed = blocks.filter(block => block.parts.length > 0);
    /** @type {(change: () => void) => () => void} */
    const andRender = change => () => {
      change();
      render();
    };
    const hadFocus = controls.contains(document.activeElement);
    controls.replaceChildren(
      ...(closed.length > 0 ? [button("Open a level", andRender(() => closed.forEach(block => opened.add(block))))] : []),
      ...(opened.size > 1 ? [button("Close all", andRender(() => opened.clear()))] : []),
      ...[...opened].slice(-8).map(block => button(`Close ${shortened(block.name, 30)}`, andRender(() => close(block)))));
    if (hadFocus) controls.querySelector("button")?.focus();
    panel.show("Blocks", "Each box is a layer, a net of layers (+) or an input. An arrow stands for all the connections between two.",
      blocksDrawing(net, blocks, block => andRender(() => opened.add(block))()));
  }
  render();
  return section("net", "The net", controls, panel.node);
}
