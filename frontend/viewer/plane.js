// For drawings that have places and no axes.

/**
 * Fits places into a width, in their own proportions, and zooms them.
 * @param {ArrayLike<number>} xs
 * @param {ArrayLike<number>} ys
 * @param {number} width
 * @param {d3.ZoomTransform} zoom
 * @param {{margin?: number, unitMax?: number}} [how] The margin is in the places' own unit.
 */
export function fitPlane(xs, ys, width, zoom, { margin = 0.8, unitMax = 80 } = {}) {
  const [[left = 0, right = 0], [top = 0, foot = 0]] = [xs, ys].map(values => d3.extent(Array.from(values)));
  const [across, down] = [right - left + 2 * margin, foot - top + 2 * margin];
  const unit = Math.min(width / across, 600 / down, unitMax);
  const box = { x: 0, y: 0, width, height: Math.max(unit * down, 90) };
  return {
    box,
    unit: unit * zoom.k,
    x: (/** @type {number} */ index) => zoom.applyX(width / 2 + unit * (xs[index] - (left + right) / 2)),
    y: (/** @type {number} */ index) => zoom.applyY(box.height / 2 + unit * (ys[index] - (top + foot) / 2)),
  };
}

/**
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
export const discPath = (x, y, radius) =>
  `M${(x - radius).toFixed(1)} ${y.toFixed(1)}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;

/**
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
export const squarePath = (x, y, radius) =>
  `M${(x - radius).toFixed(1)} ${(y - radius).toFixed(1)}h${2 * radius}v${2 * radius}h${-2 * radius}z`;

/**
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
export const crossPath = (x, y, radius) =>
  `M${x - radius} ${y - radius}l${2 * radius} ${2 * radius}m0 ${-2 * radius}l${-2 * radius} ${2 * radius}`;

/**
 * From a point to the straight line between two others.
 * @param {number} x
 * @param {number} y
 * @param {number[]} ends x and y of the one, and then of the other.
 */
export function distanceToSegment(x, y, [x1, y1, x2, y2]) {
  const along = ((x - x1) * (x2 - x1) + (y - y1) * (y2 - y1)) / ((x2 - x1) ** 2 + (y2 - y1) ** 2 || 1);
  const share = Math.max(0, Math.min(1, along));
  return Math.hypot(x1 + share * (x2 - x1) - x, y1 + share * (y2 - y1) - y);
}
