// The frame round every drawing. It gives them all the same zoom, hover, keys and export.

import { button, download, downloadCsv, element, shape } from "./dom.js";
import { ink } from "./legend.js";

/**
 * The position of the least distance, or -1 if none is within `reach`.
 * @param {number} count
 * @param {(index: number) => number} distanceOf
 * @param {number} reach
 */
export function nearestOf(count, distanceOf, reach) {
  let [best, least] = [-1, reach];
  for (let index = 0; index < count; ++index) {
    const distance = distanceOf(index);
    if (distance < least) [best, least] = [index, distance];
  }
  return best;
}

export class Panel {
  #heading = element("h3");
  #caption = element("p");
  #stage = element("div", { class: "stage" });
  #svg = shape(this.#stage, "svg", { tabindex: 0, role: "application", "font-family": "sans-serif", "font-size": 12, fill: ink });
  #cursor = element("div", { class: "cursor", hidden: "" });
  #tip = element("div", { class: "tip", role: "status", hidden: "" });
  /** @type {d3.ZoomBehavior<SVGSVGElement, unknown>} */
  #zoom = d3.zoom();
  /** @type {Drawing | undefined} */
  #drawing;
  /** @type {Scene | undefined} */
  #scene;
  #spot = -1;
  #width = 0;

  /** @param {boolean} [isWide] */
  constructor(isWide = false) {
    const tools = element("span", { class: "tools" },
      button("+", () => this.#zoomBy(2), { "aria-label": "Zoom in" }),
      button("−", () => this.#zoomBy(0.5), { "aria-label": "Zoom out" }),
      button("SVG", () => this.#exportSvg(), { "aria-label": "Save as SVG" }),
      button("CSV", () => downloadCsv(this.#heading.innerText, this.#drawing?.rows() ?? []), { "aria-label": "Save as CSV" }));
    this.#stage.append(this.#cursor, this.#tip);
    this.node = element("figure", { class: isWide ? "wide" : "" },
      element("figcaption", {}, element("div", {}, this.#heading, tools), this.#caption), this.#stage);
    this.#listen();
  }

  /**
   * The zoom stays as it is, so that a live chart can be looked at closely.
   * @param {string} title
   * @param {string} caption
   * @param {Drawing} drawing
   */
  show(title, caption, drawing) {
    this.#heading.textContent = title;
    this.#caption.textContent = caption;
    this.#svg.setAttribute("aria-label", `${title}. Arrow keys read the values, and plus and minus zoom.`);
    this.#drawing = drawing;
    this.#render();
    return this;
  }

  /**
   * Pans to a spot that the zoom has put out of sight.
   * @param {number} index
   */
  reveal(index) {
    if (!this.#scene || index < 0) return;
    const { x, y } = this.#scene.spot(index);
    const { box } = this.#scene;
    if (x < box.x || y < box.y || x > box.x + box.width || y > box.y + box.height) {
      this.#zoom.translateTo(d3.select(this.#svg), ...d3.zoomTransform(this.#svg).invert([x, y]));
    }
  }

  #listen() {
    // The wheel and one finger still scroll the page.
    this.#zoom.scaleExtent([1, 512]).on("zoom", () => this.#render()).filter(() =>
      d3.event.type === "wheel" ? d3.event.ctrlKey || d3.event.metaKey : !d3.event.button && d3.event.touches?.length !== 1);
    d3.select(this.#svg).call(this.#zoom);
    const spotAt = (/** @type {MouseEvent} */ event) => this.#scene?.nearest(...d3.clientPoint(this.#svg, event)) ?? -1;
    this.#svg.onpointermove = event => this.#pointAt(spotAt(event));
    this.#svg.onpointerleave = this.#svg.onblur = () => this.#pointAt(-1);
    this.#svg.onclick = event => this.#choose(spotAt(event));
    this.#svg.onkeydown = event => this.#press(event);
    // A frame later, since drawing changes the height that is being observed.
    new ResizeObserver(() => requestAnimationFrame(() => this.#stage.clientWidth !== this.#width && this.#render()))
      .observe(this.#stage);
  }

  #render() {
    this.#width = this.#stage.clientWidth;
    if (!this.#drawing || this.#width === 0) return;
    this.#svg.replaceChildren();
    this.#scene = this.#drawing.draw(this.#svg, this.#width, d3.zoomTransform(this.#svg));
    const { box, height, spots } = this.#scene;
    d3.select(this.#svg).attr("width", "100%").attr("height", height);
    /** @type {[[number, number], [number, number]]} */
    const corners = [[box.x, box.y], [box.x + box.width, box.y + box.height]];
    this.#zoom.extent(corners).translateExtent(corners);
    this.#pointAt(Math.min(this.#spot, spots - 1));
  }

  /** @param {number} index */
  #pointAt(index) {
    this.#spot = index;
    this.#cursor.hidden = this.#tip.hidden = index < 0;
    if (!this.#scene || index < 0) return;
    const { x, y, text } = this.#scene.spot(index);
    Object.assign(this.#cursor.style, { left: `${x}px`, top: `${y}px` });
    this.#tip.textContent = text;
    const left = Math.max(0, Math.min(x + 12, this.#width - this.#tip.offsetWidth));
    Object.assign(this.#tip.style, { left: `${left}px`, top: `${y + 14}px` });
  }

  /** @param {number} index */
  #choose(index) {
    this.#pointAt(index);
    if (index >= 0) this.#scene?.choose?.(index);
  }

  /** @param {number} factor */
  #zoomBy(factor) {
    this.#zoom.scaleBy(d3.select(this.#svg), factor);
    this.reveal(this.#spot);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { spots = 0, stride = 10 } = this.#scene ?? {};
    const moveBy = (/** @type {number} */ steps) => () => {
      this.#pointAt(Math.min(spots - 1, this.#spot < 0 && Math.abs(steps) < spots ? 0 : Math.max(0, this.#spot + steps)));
      this.reveal(this.#spot);
    };
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowRight: moveBy(1), ArrowLeft: moveBy(-1), ArrowDown: moveBy(stride), ArrowUp: moveBy(-stride),
      Home: moveBy(-spots), End: moveBy(spots),
      "+": () => this.#zoomBy(2), "=": () => this.#zoomBy(2), "-": () => this.#zoomBy(0.5), 0: () => this.#zoomBy(0),
      Enter: () => this.#choose(this.#spot), Escape: () => this.#pointAt(-1),
    };
    const action = actions[event.key];
    if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
  }

  #exportSvg() {
    const copy = /** @type {SVGElement} */ (this.#svg.cloneNode(true));
    d3.select(copy).attr("width", this.#width).attr("style", "background: #fff").attr("tabindex", null).attr("role", "img")
      .attr("aria-label", this.#heading.innerText);
    download(`${this.#heading.innerText}.svg`, "image/svg+xml", new XMLSerializer().serializeToString(copy));
  }
}

/** Panels side by side. One that is shown again keeps its place and its zoom. */
export class Gallery {
  node = element("div", { class: "gallery" });
  /** @type {Map<string, Panel>} */
  #panels = new Map();

  /**
   * @param {string} title
   * @param {string} caption
   * @param {Drawing} drawing
   * @param {{isWide?: boolean, key?: string}} [how] The key tells panels of one title apart.
   */
  show(title, caption, drawing, { isWide = false, key = title } = {}) {
    const panel = this.#panels.get(key) ?? new Panel(isWide);
    if (!this.#panels.has(key)) this.node.append(panel.node);
    this.#panels.set(key, panel.show(title, caption, drawing));
  }
}
