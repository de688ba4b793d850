// A table that sorts by any column, and whose rows may be chosen.

import { button, downloadCsv, element } from "./dom.js";
import { brief } from "./wording.js";

const shownRowsMax = 200;

/** @template Row */
export class SortableTable {
  #frame = element("div", { class: "sortable" });
  #count = element("span", { class: "quiet" });
  /** @type {Column<Row>[]} */
  #columns = [];
  /** @type {Row[]} */
  #rows = [];
  /** @type {(row: Row) => boolean} */
  #isCurrent = () => false;
  /** The rows come in an order of their own, which holds until a heading is clicked. */
  #order = { column: "", sign: 1 };
  #onChoose;

  /**
   * @param {string} name
   * @param {(row: Row) => void} [onChoose]
   */
  constructor(name, onChoose) {
    this.#onChoose = onChoose;
    const save = () => downloadCsv(name, [this.#columns.map(column => column.name),
      ...this.#sorted().map(row => this.#columns.map(column => column.value(row)))]);
    this.node = element("div", {}, this.#frame,
      element("p", { class: "controls" }, this.#count, button("CSV", save, { "aria-label": `Save the ${name} as CSV` })));
  }

  /**
   * @param {Column<Row>[]} columns
   * @param {Row[]} rows
   * @param {(row: Row) => boolean} [isCurrent]
   */
  show(columns, rows, isCurrent = () => false) {
    [this.#columns, this.#rows, this.#isCurrent] = [columns, rows, isCurrent];
    this.#render();
    return this;
  }

  scrollToCurrent() {
    const row = this.#frame.querySelector("[aria-current=true]");
    if (row instanceof HTMLElement) this.#frame.scrollTop = row.offsetTop - this.#frame.clientHeight / 2;
  }

  #sorted() {
    const column = this.#columns.find(each => each.name === this.#order.column);
    if (!column) return this.#rows;
    const lacks = (/** @type {Cell} */ value) => Number(value === null);
    return this.#rows.map(row => ({ row, value: column.value(row) }))
      .sort((a, b) => lacks(a.value) - lacks(b.value) || this.#order.sign * d3.ascending(a.value ?? 0, b.value ?? 0))
      .map(({ row }) => row);
  }

  /** @param {Column<Row>} column */
  #heading(column) {
    const isSorted = column.name === this.#order.column;
    const isNumeric = this.#rows.some(row => typeof column.value(row) === "number");
    const sort = () => {
      this.#order = { column: column.name, sign: isSorted ? -this.#order.sign : isNumeric ? -1 : 1 };
      this.#render();
    };
    const sorting = isSorted ? (this.#order.sign > 0 ? "ascending" : "descending") : "none";
    return element("th", { scope: "col", class: isNumeric ? "number" : "", "aria-sort": sorting }, button(column.name, sort));
  }

  /**
   * @param {Row} row
   * @param {boolean} isTabStop
   */
  #line(row, isTabStop) {
    const line = element("tr", { "aria-current": String(this.#isCurrent(row)) }, ...this.#columns.map(column => {
      const value = column.value(row);
      const text = value === null ? "" : column.text?.(row) ?? (typeof value === "number" ? brief(value) : value);
      return element("td", { class: typeof value === "number" ? "number" : "" }, text);
    }));
    if (this.#onChoose) {
      line.tabIndex = isTabStop ? 0 : -1;
      line.onclick = () => this.#onChoose?.(row);
      line.onkeydown = event => {
        const next = { ArrowDown: line.nextSibling, ArrowUp: line.previousSibling, Enter: line }[event.key];
        if (next instanceof HTMLElement) {
          event.preventDefault();
          next.focus();
          next.click();
        }
      };
    }
    return line;
  }

  #render() {
    const sorted = this.#sorted();
    const shown = sorted.filter((row, index) => index < shownRowsMax || this.#isCurrent(row));
    const tabStop = Math.max(0, shown.findIndex(this.#isCurrent));
    const focusable = () => [...this.#frame.querySelectorAll("button, tr[tabindex]")];
    const focused = document.activeElement ? focusable().indexOf(document.activeElement) : -1;
    this.#frame.replaceChildren(element("table", {},
      element("thead", {}, element("tr", {}, ...this.#columns.map(column => this.#heading(column)))),
      element("tbody", {}, ...shown.map((row, index) => this.#line(row, index === tabStop)))));
    /** @type {HTMLElement | undefined} */ (focusable()[focused])?.focus({ preventScroll: true });
    this.#count.textContent = shown.length < sorted.length ? `The first ${shownRowsMax} of ${brief(sorted.length)} rows. The CSV file has all.` : "";
  }
}
