// A model's own figures.

import { chartDrawing } from "./chart.js";
import { shape } from "./dom.js";
import { graphDrawing } from "./graph.js";
import { confusionDrawing, heatDrawing, labelDrawing, picturesDrawing } from "./lattice.js";

/**
 * @param {string} name Such as "time (ms)".
 * @param {(number | null)[]} values
 * @returns {Axis}
 */
function axisNamed(name, values) {
  const [, label = name, unit] = /^(.*) \((\w+)\)$/.exec(name) ?? [];
  return { label, unit, isWhole: values.every(Number.isInteger) };
}

/** @param {Curves} curves */
export function curvesDrawing({ x, y, scatter, series }) {
  const all = series.flatMap(each => each.points);
  return chartDrawing({
    x: axisNamed(x, all.map(point => point[0])),
    y: axisNamed(y, all.map(point => point[1])),
    mark: scatter ? "dots" : "line",
    series: series.map(({ name, points }) => ({ name, points: points.map(point => ({ x: point[0] ?? NaN, y: point[1] ?? NaN })) })),
  });
}

/** @type {Drawing} */
const omission = {
  rows: () => [],
  draw(canvas, width) {
    shape(canvas, "text", { y: 16 }, "Too large to draw. The run's arrays have the values.");
    return { height: 24, box: { x: 0, y: 0, width, height: 24 }, spots: 0, spot: () => ({ x: 0, y: 0, text: "" }), nearest: () => -1 };
  },
};

/** @param {Figure} figure */
function drawingOf(figure) {
  switch (figure.kind) {
    case "chart": return curvesDrawing(figure);
    case "heat": return heatDrawing(figure);
    case "labels": return labelDrawing(figure);
    case "pictures": return picturesDrawing(figure);
    case "confusion": return confusionDrawing(figure);
    case "graph": return graphDrawing(figure);
    default: return omission;
  }
}

/**
 * @param {import("./panel.js").Gallery} gallery
 * @param {Figure[]} figures
 */
export function showFigures(gallery, figures) {
  /** @type {Map<string, number>} */
  const seen = new Map();
  for (const figure of figures) {
    seen.set(figure.title, (seen.get(figure.title) ?? 0) + 1);
    const isWide = figure.kind === "graph" || (figure.kind === "pictures" && figure.cols * figure.width > 300) ||
      (figure.kind === "confusion" && figure.names.length > 12) || (figure.kind === "chart" && figure.scatter && figure.x.startsWith("time"));
    gallery.show(figure.title, figure.caption, drawingOf(figure), { isWide, key: `${seen.get(figure.title)} ${figure.title}` });
  }
}
