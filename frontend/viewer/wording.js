// Numbers and nodes in words.

const prefixes = ["p", "n", "µ", "m", "", "k", "M", "G", "T"];

/** @param {number} number */
export function brief(number) {
  const size = Math.abs(number);
  if (size >= 1000 && size < 1e15) return Math.round(number).toLocaleString("en");
  return size > 0 && (size < 1e-4 || size >= 1e15) ? d3.format(".3~e")(number) : String(Number(number.toPrecision(4)));
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${brief(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * The multiple of a unit that suits a size, such as 0.001 and "ms".
 * @param {number} size
 * @param {string} unit
 */
export function unitFor(size, unit) {
  if (unit === "%") return { factor: 0.01, name: unit };
  if (!["s", "J", "B"].includes(unit) || size === 0) return { factor: 1, name: unit };
  const power = Math.floor(Math.log10(Math.abs(size)) / 3);
  const kept = Math.max(unit === "B" ? 0 : -4, Math.min(unit === "s" ? 0 : 4, power));
  return { factor: 1000 ** kept, name: prefixes[kept + 4] + unit };
}

/**
 * @param {number} number
 * @param {string} [unit]
 */
export function amount(number, unit = "") {
  const { factor, name } = unitFor(number, unit);
  return unit === "%" ? `${Number((number / factor).toPrecision(3))}%` : `${brief(number / factor)} ${number === 1 ? name.replace(/(?<=\w{3})s$/, "") : name}`.trim();
}

/**
 * @param {string} text
 * @param {number} length
 */
export function shortened(text, length) {
  const letters = [...text];
  return letters.length > length ? `${letters.slice(0, Math.max(1, length - 1)).join("")}…` : text;
}

/**
 * @param {number} node
 * @param {number} pes
 */
export function nodeName(node, pes) {
  return `${node < pes ? "PE" : "controller"} ${node}`;
}
