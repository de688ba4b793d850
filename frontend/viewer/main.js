// Shows what the page carries: a run's report, a sweep's, or the word that a run is live.

import { element } from "./dom.js";
import { LivePage } from "./live.js";
import { runPage } from "./run.js";
import { sweepPage } from "./sweep.js";

/** @type {RunReport | SweepReport | {kind: "live", title: string}} */
const carried = JSON.parse(document.getElementById("data")?.textContent ?? "");
const pageHeading = element("h1", { id: "title" });
const page = document.body.appendChild(element("main", {}, pageHeading));

/** @param {string} title */
function setTitle(title) {
  document.title = pageHeading.textContent = title || "ganglion";
}

setTitle(carried.title);
if (carried.kind === "live") {
  const live = new LivePage(setTitle);
  page.append(...live.nodes);
  live.follow();
} else {
  page.append(...(carried.kind === "run" ? runPage(carried) : sweepPage(carried)));
}
page.after(element("p", { class: "quiet" },
  "To zoom a chart, hold Ctrl and scroll, or use + and −; then drag it. In a chart that has the focus, the arrow keys read its values, and Enter chooses."));
