// Elements are made only here, and their children are nodes or plain text. So users' text stays text.

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} Made
 * @param {Made} made
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function filled(made, attributes, children) {
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, String(value)));
  children.forEach(child => made.append(child));
  return made;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * Adds a shape to a drawing. Its look is in attributes, so that an exported file has it too.
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {string[]} text
 */
export function shape(parent, tag, attributes = {}, ...text) {
  return parent.appendChild(filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, text));
}

/**
 * A layer with its parent's coordinates, which shows nothing outside `box`.
 * @param {Element} parent
 * @param {Box} box
 */
export function clippedTo(parent, { x, y, width, height }) {
  return shape(parent, "svg", { x, y, width, height, viewBox: `${x} ${y} ${width} ${height}` });
}

/**
 * @param {string} label
 * @param {() => void} action
 * @param {Attributes} [attributes]
 */
export function button(label, action, attributes = {}) {
  const made = element("button", { type: "button", ...attributes }, label);
  made.onclick = action;
  return made;
}

/**
 * @param {string} label
 * @param {Pair[]} options Each has its value, and then its words.
 * @param {string} first
 * @param {(value: string) => void} onChange
 */
export function chooser(label, options, first, onChange) {
  const list = element("select", { name: label }, ...options.map(([value, words]) => element("option", { value }, words)));
  list.value = first;
  list.onchange = () => onChange(list.value);
  return element("label", {}, `${label} `, list);
}

/**
 * @param {string} id
 * @param {string} heading
 * @param {(Node | string)[]} children
 */
export function section(id, heading, ...children) {
  return element("section", { id }, element("h2", {}, heading), ...children);
}

/** @param {string[][]} rows The first cell of each is its heading. */
export function factTable(rows) {
  return element("table", { class: "facts" }, ...rows.map(([name, ...cells]) =>
    element("tr", {}, element("th", { scope: "row" }, name), ...cells.map(cell => element("td", {}, cell)))));
}

/**
 * @param {string} name
 * @param {string} type
 * @param {string} contents
 */
export function download(name, type, contents) {
  const href = URL.createObjectURL(new Blob([contents], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {string} name
 * @param {Cell[][]} rows
 */
export function downloadCsv(name, rows) {
  // A spreadsheet would run text that starts like a formula.
  const harmless = (/** @type {Cell} */ cell) =>
    typeof cell === "string" ? cell.replace(/^[=+\-@\t\r]/, "'$&") : String(cell ?? "");
  download(`${name}.csv`, "text/csv", `${d3.csvFormatRows(rows.map(row => row.map(harmless)))}\n`);
}
