// Cells in rows and columns: heat maps, labels, pictures and confusion matrices.

import { drawAcross, drawUpward, ticksOf } from "./axis.js";
import { clippedTo, element, shape } from "./dom.js";
import { colourOf, drawKey, drawRamp, inkOn, shadeOf, textWidth } from "./legend.js";
import { brief } from "./wording.js";

/** Up to so many cells are shapes. More are the pixels of an image. */
const shapesMax = 2500;
const keyEntriesMax = 60;
const blank = "#f0f0f0";

/**
 * @typedef {object} Cells
 * @property {number} count
 * @property {(cell: number) => string} text
 * @property {(cell: number) => string} [fill]
 * @property {(cell: number) => string} [mark] Written in a cell that has the room.
 * @property {string} [image] In place of the fills.
 * @property {number} [aspect] A cell's height over its width.
 * @property {[Axis, Axis]} [axes]
 * @property {(canvas: Element, top: number, width: number) => number} key
 * @property {() => Cell[][]} rows
 */

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64);
  return new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
}

/**
 * @param {Lattice} lattice
 * @param {number} count
 * @param {{width: number, height: number, gap: number}} tile In pixels.
 * @param {(cell: number, pixel: number) => number[]} paint Gives red, green and blue.
 */
function imageOf({ rows, cols, hexagonal }, count, { width, height, gap }, paint) {
  const shift = hexagonal ? (width + gap) >> 1 : 0;
  const picture = new ImageData(cols * (width + gap) + shift, rows * (height + gap));
  for (let cell = 0; cell < count; ++cell) {
    const row = Math.floor(cell / cols);
    const corner = row * (height + gap) * picture.width + (cell % cols) * (width + gap) + (row % 2) * shift;
    for (let pixel = 0; pixel < width * height; ++pixel) {
      const at = 4 * (corner + Math.floor(pixel / width) * picture.width + (pixel % width));
      picture.data.set(paint(cell, pixel), at);
      picture.data[at + 3] = 255;
    }
  }
  const canvas = element("canvas", { width: picture.width, height: picture.height });
  canvas.getContext("2d")?.putImageData(picture, 0, 0);
  return canvas.toDataURL();
}

/**
 * @param {Lattice} lattice
 * @param {number} count
 * @param {(cell: number) => string} fill
 */
function imageOfFills(lattice, count, fill) {
  /** @type {Map<string, number[]>} */
  const parsed = new Map();
  return imageOf(lattice, count, { width: lattice.hexagonal ? 2 : 1, height: 1, gap: 0 }, cell => {
    const name = fill(cell);
    if (!parsed.has(name)) parsed.set(name, Object.values(d3.rgb(name)).slice(0, 3));
    return parsed.get(name) ?? [];
  });
}

/**
 * @param {Lattice} lattice
 * @param {Cells} cells
 * @returns {Drawing}
 */
function latticeDrawing(lattice, cells) {
  const { rows, cols, hexagonal } = lattice;
  const { count, fill = () => blank, aspect = hexagonal ? 0.866 : 1 } = cells;
  const [across, down] = cells.axes ?? [{ label: "column", isWhole: true }, { label: "row", isWhole: true }];
  const image = cells.image ?? (count > shapesMax ? imageOfFills(lattice, count, fill) : undefined);
  const span = cols + (hexagonal ? 0.5 : 0);
  const shiftOf = (/** @type {number} */ row) => (hexagonal ? (row % 2) / 2 : 0);

  return {
    rows: cells.rows,
    draw(canvas, width, zoom) {
      const left = 26 + Math.min(120, d3.max(down.names ?? [brief(rows)], textWidth) ?? 0);
      const side = Math.min((width - left - 10) / span, (width > 700 ? 760 : 380) / (rows * aspect), cells.image ? 160 : 56);
      // A very long or very tall lattice is stretched, so that it stays more than a line.
      const box = { x: left, y: 10, width: Math.max(side * span, 56), height: Math.max(side * rows * aspect, 56) };
      const x = zoom.rescaleX(d3.scaleLinear().domain([-0.5, span - 0.501]).range([box.x, box.x + box.width]));
      const y = zoom.rescaleY(d3.scaleLinear().domain([-0.5, rows - 0.5]).range([box.y, box.y + box.height]));
      drawUpward(canvas, ticksOf(down, y, 40), box);
      const foot = drawAcross(canvas, ticksOf(across, x, 60), box);
      const [w, h] = [x(1) - x(0), y(1) - y(0)];
      /** @type {(cell: number) => {x: number, y: number}} */
      const centre = cell => ({ x: x((cell % cols) + shiftOf(Math.floor(cell / cols))), y: y(Math.floor(cell / cols)) });

      const layer = clippedTo(canvas, box);
      shape(layer, "rect", { ...box, fill: cells.image ? "#9cc7e4" : "#fff" });
      if (image) {
        shape(layer, "image", { href: image, x: x(-0.5), y: y(-0.5), width: w * span, height: h * rows,
          preserveAspectRatio: "none", "image-rendering": "pixelated" });
      }
      const outline = hexagonal ? `m0 ${(-2 * h) / 3}l${w / 2} ${h / 3}v${(2 * h) / 3}l${-w / 2} ${h / 3}l${-w / 2} ${-h / 3}v${(-2 * h) / 3}z`
        : `m${-w / 2} ${-h / 2}h${w}v${h}h${-w}z`;
      for (const cell of d3.range(image ? 0 : count)) {
        const at = centre(cell);
        shape(layer, "path", { class: "cell", d: `M${at.x} ${at.y}${outline}`, fill: fill(cell), stroke: w > 9 ? "#fff" : fill(cell), "stroke-width": 0.6 });
        const mark = cells.mark?.(cell);
        if (mark && h > 10 && 5.6 * mark.length < w) {
          shape(layer, "text", { x: at.x, y: at.y + 3.5, fill: inkOn(fill(cell)), "font-size": 10, "text-anchor": "middle" }, mark);
        }
      }
      return {
        box, spots: count, stride: cols,
        height: cells.key(canvas, foot, width),
        spot: cell => ({ ...centre(cell), text: cells.text(cell) }),
        nearest(px, py) {
          const row = Math.round(y.invert(py));
          const col = Math.round(x.invert(px) - shiftOf(row));
          return row >= 0 && col >= 0 && col < cols && row * cols + col < count ? row * cols + col : -1;
        },
      };
    },
  };
}

/**
 * @param {Lattice} lattice
 * @param {number} cell
 */
const rowAndColumn = ({ cols }, cell) => [Math.floor(cell / cols), cell % cols];

/**
 * @param {Lattice} lattice
 * @param {number} cell
 */
const cellName = (lattice, cell) => `row ${rowAndColumn(lattice, cell).join(", column ")}`;

/** @param {HeatMap} map */
export function heatDrawing(map) {
  const values = new Float32Array(bytesOf(map.values).buffer);
  const [least = 0, greatest = 0] = d3.extent(values.filter(Number.isFinite));
  const shades = d3.quantize(shadeOf, 256);
  return latticeDrawing(map, {
    count: values.length,
    fill: cell => shades[Math.round((255 * (values[cell] - least)) / (greatest - least || 1))] ?? "#56b4e9",
    text: cell => `${cellName(map, cell)}: ${brief(values[cell])}`,
    key: (canvas, top, width) => drawKey(canvas, values.every(Number.isFinite) ? [] : [{ name: "no number", colour: "#56b4e9" }],
      drawRamp(canvas, { label: "value", least, greatest }, top), width),
    rows: () => [["row", "column", "value"], ...Array.from(values, (value, cell) => [...rowAndColumn(map, cell), Number(value.toPrecision(9))])],
  });
}

/** @param {LabelMap} map */
export function labelDrawing(map) {
  const { names, labels } = map;
  const areNumbers = names.every((name, label) => name === String(label));
  const entries = names.slice(0, keyEntriesMax).map((name, label) => ({ name: areNumbers ? name : `${label}: ${name}`, colour: colourOf(label) }));
  const more = names.length > keyEntriesMax ? [{ name: `and ${brief(names.length - keyEntriesMax)} more`, colour: "none" }] : [];
  return latticeDrawing(map, {
    count: labels.length,
    fill: cell => (labels[cell] < 0 ? blank : colourOf(labels[cell])),
    mark: cell => (labels[cell] < 0 ? "" : String(labels[cell])),
    text: cell => `${cellName(map, cell)}: ${names[labels[cell]] ?? "no label"}`,
    key: (canvas, top, width) => drawKey(canvas, [...entries, ...more], top, width),
    rows: () => [["row", "column", "label"], ...labels.map((label, cell) => [...rowAndColumn(map, cell), names[label] ?? null])],
  });
}

/** @param {Pictures} pictures */
export function picturesDrawing(pictures) {
  const { width, height, channels, least, greatest } = pictures;
  const levels = bytesOf(pictures.levels);
  const size = width * height * channels;
  const count = levels.length / size;
  const valueOf = (/** @type {number} */ level) => Number((least + ((greatest - least) * level) / 255).toPrecision(3));
  const lattice = { ...pictures, cols: Math.min(pictures.cols, count) };
  return latticeDrawing(lattice, {
    count,
    aspect: (height + 1) / (width + 1),
    image: imageOf(lattice, count, { width, height, gap: 1 },
      (cell, pixel) => [0, 1, 2].map(channel => levels[cell * size + pixel * channels + (channel % channels)])),
    text: cell => `picture ${cell}: ${cellName(pictures, cell)}`,
    key: (canvas, top, room) =>
      drawKey(canvas, [["black", 0], ["grey", 127.5], ["white", 255]].map(([name, level]) => ({ name: `${name} is ${brief(valueOf(Number(level)))}`, colour: "none" })), top, room),
    rows: () => [["picture", ...d3.range(size)],
      ...d3.range(count).map(cell => [cell, ...Array.from(levels.subarray(cell * size, (cell + 1) * size), valueOf)])],
  });
}

/** @param {Confusion} table */
export function confusionDrawing({ names, counts }) {
  const side = names.length;
  const rowOf = (/** @type {number} */ truth) => counts.slice(truth * side, (truth + 1) * side);
  const totals = names.map((_, truth) => d3.sum(rowOf(truth)));
  return latticeDrawing({ rows: side, cols: side, hexagonal: false }, {
    count: counts.length,
    axes: [{ label: "answer", names }, { label: "true class", names }],
    fill: cell => (counts[cell] > 0 ? shadeOf(counts[cell] / totals[Math.floor(cell / side)]) : "#fafafa"),
    mark: cell => (counts[cell] > 0 ? String(counts[cell]) : ""),
    text: cell => `${names[Math.floor(cell / side)]} taken for ${names[cell % side]}: ${brief(counts[cell])}`,
    key: (canvas, top) => drawRamp(canvas, { label: "of its class", unit: "%", least: 0, greatest: 1 }, top),
    rows: () => [["true class", ...names], ...names.map((name, truth) => [name, ...rowOf(truth)])],
  });
}
