// The live page. It draws the lines of /events, and becomes the run's report when that comes.

import { netSection } from "./blocks.js";
import { element, section } from "./dom.js";
import { curvesDrawing, showFigures } from "./figures.js";
import { MachineSection } from "./machine.js";
import { subjectOf } from "./opening.js";
import { Gallery } from "./panel.js";
import { runPage } from "./run.js";
import { SteeringBar } from "./steering.js";
import { showLeads, showPeTimes } from "./time.js";
import { amount, brief, counted } from "./wording.js";

const printedLinesMax = 500;

/** Gives each line of the stream, until it ends or breaks. */
async function* messages() {
  const reply = await fetch("events?events=frame,text,report");
  if (!reply.ok || !reply.body) throw new Error(await reply.text());
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = part.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    yield* lines.map(line => /** @type {Message} */ (JSON.parse(line)));
  }
}

export class LivePage {
  #heading;
  #state = element("span", { id: "state", role: "status" }, "attaching");
  #step = element("span", { id: "steps" });
  #activity = element("span", { id: "activity", class: "quiet" }, "The run is reading its files.");
  #traffic = element("span", { class: "quiet" });
  #progress = element("progress", { value: 0, "aria-label": "Progress" });
  #notice = element("p", { id: "notice", class: "warning", role: "alert", hidden: "" });
  #printed = element("pre", { id: "text", hidden: "" });
  #body = element("div");
  #nothingYet = element("p", { class: "quiet" }, "There is nothing to draw until the run has taken a step while it is watched.");
  #findings = new Gallery();
  #time = new Gallery();
  #timeSection = section("time", "Time", this.#time.node);
  /** @type {{run: Start, steering: SteeringBar, machine: MachineSection} | undefined} */
  #started;
  /** @type {Net | undefined} */
  #net;
  /** @type {Frame | undefined} The one that is yet to be drawn. */
  #frame;
  #lostLines = 0;
  #isOver = false;

  /** @param {(title: string) => void} setHeading */
  constructor(setHeading) {
    this.#heading = setHeading;
    this.nodes = [element("p", { class: "controls" }, this.#state, this.#step, this.#activity, this.#traffic), this.#progress, this.#notice, this.#body];
  }

  async follow() {
    try {
      for await (const message of messages()) this.#hear(message);
      if (!this.#isOver) throw new Error("its process may have been killed");
    } catch (error) {
      if (!this.#isOver) this.#end("lost", `The connection to the run was lost: ${error instanceof Error ? error.message : error}`);
    }
  }

  /** @param {Message} message */
  #hear(message) {
    switch (message.event) {
      case "start": return this.#start(message);
      case "progress": return this.#showProgress(message);
      case "notice": return this.#tell(message.text);
      case "end": return this.#end(message.state, message.state === "failed" ? `The run has failed: ${message.error ?? "its own output says why"}` : message.error);
      case "net":
        this.#net = message.net;
        return this.#body.append(netSection(message.net));
      case "frame":
        // A browser that draws more slowly than frames come draws only the newest.
        if (!this.#frame) requestAnimationFrame(() => this.#draw());
        this.#frame = message;
        return this.#showProgress(message);
      case "text":
        this.#printed.hidden = false;
        this.#printed.append(`${message.text}\n`);
        if (this.#printed.childNodes.length > printedLinesMax) this.#printed.firstChild?.remove();
        return undefined;
      case "lost":
        this.#lostLines += message.events;
        return this.#lostLines > 0 ? this.#tell(`This page fell behind, and has missed ${counted(this.#lostLines, "line")}.`) : undefined;
      case "report":
        this.#started = undefined;
        this.#body.replaceChildren(...runPage(message.report));
        return document.getElementById("answer")?.focus({ preventScroll: true });
      default: return undefined;
    }
  }

  /** @param {Start} run */
  #start(run) {
    this.#heading(run.title);
    this.#started = { run, steering: new SteeringBar(run, text => this.#tell(text)), machine: new MachineSection(run.machine) };
    this.#activity.textContent = "The net is being built.";
    this.#timeSection.hidden = true;
    this.#body.replaceChildren(
      element("p", { id: "answer" }, `A ${subjectOf(run.model, run.units)} on the ${run.machine.name}, in the ${run.mode} mode.`),
      this.#started.steering.node, this.#printed, section("findings", "What the net computes", this.#findings.node, this.#nothingYet),
      this.#started.machine.node, this.#timeSection);
    this.#setState("running");
  }

  /** @param {string} state */
  #setState(state) {
    this.#state.textContent = this.#state.className = state;
    this.#started?.steering.showState(state);
  }

  /** @param {string} text */
  #tell(text) {
    this.#notice.hidden = text === "";
    this.#notice.textContent = text;
  }

  /**
   * @param {string} state
   * @param {string} [why]
   */
  #end(state, why) {
    this.#isOver = this.#progress.hidden = this.#activity.hidden = true;
    this.#setState(state);
    if (why) this.#tell(why);
  }

  /** @param {Progress} progress */
  #showProgress({ state, step, activity, done, planned }) {
    this.#setState(state);
    this.#step.textContent = `step ${brief(step)}`;
    this.#activity.textContent = planned > 0 ? `${activity === "running" ? "" : `${activity}: `}${brief(done)} of ${brief(planned)}` : "";
    this.#progress.value = planned > 0 ? done / planned : 0;
  }

  #draw() {
    const frame = this.#frame;
    this.#frame = undefined;
    if (!frame) return;
    const { traffic, recent } = frame;
    this.#traffic.textContent = `${counted(traffic.packets, "packet")}, ${counted(traffic.hops, "hop")}, ${amount(traffic.bytes, "B")}`;
    if (!this.#started) return;
    const { run, machine } = this.#started;
    showFigures(this.#findings, [...frame.figures, ...frame.layers]);
    const series = Object.entries(frame.curves).map(([name, points]) => ({ name, points }));
    if (series.length > 0) {
      this.#findings.show("So far", "The model's learning curves, or else its layers' mean outputs.",
        curvesDrawing({ kind: "chart", x: "step", y: series.length > 1 ? "value" : series[0].name, scatter: false, series }));
    }
    this.#nothingYet.hidden = this.#findings.node.hasChildNodes();
    const first = recent.after_step + 1;
    const steps = first < frame.step ? `in steps ${brief(first)} to ${brief(frame.step)}` : `in step ${brief(frame.step)}`;
    machine.show(recent, this.#net, frame.step > recent.after_step ? `The traffic ${steps}.` : "No step has run yet.");
    showPeTimes(this.#time, recent);
    if (["bounded", "asynchronous"].includes(run.mode)) showLeads(this.#time, { greatest: frame.leads, mean_staleness: frame.staleness }, steps);
    this.#timeSection.hidden = !this.#time.node.hasChildNodes();
    this.#printed.scrollTop = this.#printed.scrollHeight;
  }
}
