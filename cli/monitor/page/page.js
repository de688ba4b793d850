// Draws the lines of /events. Users' names reach the page only as textContent.

const element = id => document.getElementById(id);
const whole = number => number.toLocaleString("en");
const brief = number => String(Number(number.toPrecision(3)));
const colours = ["#27508f", "#c2571a", "#2e7d4f", "#8e44ad", "#b3261e", "#00838f"];
const plot = { left: 52, right: 505, top: 10, bottom: 195 };
const textLinesMax = 500;

let machine = null;
let bytesBefore = new Map();
let state = "attaching";
const lost = { frames: 0, events: 0 };

function byteSize(bytes) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${brief(bytes / 1000 ** power)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

function shade(share) {
  return [[240, 20], [244, 50], [250, 120]].map(([pale, dark]) => Math.round(pale + share * (dark - pale)));
}

function shape(name, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  Object.entries(attributes).forEach(([key, value]) => made.setAttribute(key, value));
  made.textContent = text;
  return made;
}

function setState(name) {
  state = name;
  element("state").textContent = element("state").className = name;
  element("pause").disabled = name !== "running";
  element("step").disabled = element("resume").disabled = name !== "paused";
}

function drawMachine(usedLinks) {
  if (machine.nodes.length === 0) {
    element("machine-note").textContent = `This ${machine.name} has too many nodes to draw.`;
    return;
  }
  const bytesNow = new Map();
  for (const [from, to, bytes] of usedLinks) {
    const key = String([Math.min(from, to), Math.max(from, to)]);
    bytesNow.set(key, (bytesNow.get(key) ?? 0) + bytes);
  }
  const recent = machine.links.map(ends => (bytesNow.get(String(ends)) ?? 0) - (bytesBefore.get(String(ends)) ?? 0));
  const most = Math.max(0, ...recent);
  bytesBefore = bytesNow;

  const places = machine.nodes.map(node => [44 * node.x, 44 * node.y]);
  const wires = machine.links.map(([from, to], index) => {
    const [[x1, y1], [x2, y2]] = [places[from], places[to]];
    // A long link bends, so that it does not hide behind the nodes that it passes.
    const length = Math.hypot(x2 - x1, y2 - y1);
    const bend = length > 70 ? (x1 === x2 || y1 === y2 ? 36 / length : 0.12) : 0;
    const share = most > 0 ? recent[index] / most : 0;
    return shape("path", {
      d: `M${x1} ${y1}Q${(x1 + x2) / 2 + bend * (y2 - y1)} ${(y1 + y2) / 2 - bend * (x2 - x1)} ${x2} ${y2}`,
      stroke: `rgb(${shade(0.25 + 0.7 * share)})`,
      "stroke-width": 1 + 4 * share,
      "stroke-dasharray": share > 0 ? "none" : "2 3",
    });
  });
  const boxes = places.flatMap(([x, y], node) => [
    shape("rect", {
      x: x - 11, y: y - 11, width: 22, height: 22, rx: node < machine.pes ? 11 : 2,
      class: machine.nodes[node].failed ? "failed" : node < machine.pes ? "pe" : "controller",
    }),
    shape("text", { x, y }, node),
  ]);
  const drawing = element("machine");
  drawing.replaceChildren(...wires, ...boxes);
  const { x, y, width, height } = drawing.getBBox();
  const margin = Math.max(6, (160 - Math.max(width, height)) / 2);
  drawing.setAttribute("viewBox", [x - margin, y - margin, width + 2 * margin, height + 2 * margin].join(" "));
  element("machine-note").textContent = most > 0
    ? `Since the last frame the thickest link has carried ${byteSize(most)}.`
    : "No packet has crossed a link since the last frame.";
}

function drawLayer(layer) {
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [layer.cols, layer.shades.length / layer.cols];
  const picture = new ImageData(canvas.width, canvas.height);
  layer.shades.forEach((value, cell) => value >= 0 && picture.data.set([...shade(value / 255), 255], 4 * cell));
  canvas.getContext("2d").putImageData(picture, 0, 0);
  const caption = document.createElement("figcaption");
  caption.textContent = `${layer.name}.${layer.field} (${whole(layer.units)}): ${brief(layer.least)} to ${brief(layer.greatest)}`;
  const figure = document.createElement("figure");
  figure.append(canvas, caption);
  return figure;
}

// Round values that span a range, at least `gapMin` apart.
function ticksOver(least, greatest, gapMin = 0) {
  const rough = (greatest - least || Math.abs(least) || 1) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const gap = Math.max(gapMin, power * [1, 2, 5, 10].find(factor => power * factor >= rough));
  const first = Math.floor(least / gap);
  const count = Math.max(Math.ceil(greatest / gap) - first, 1) + 1;
  return Array.from({ length: count }, (_, index) => Number(((first + index) * gap).toPrecision(12)));
}

const scale = (ticks, from, to) => value => from + (to - from) * (value - ticks[0]) / (ticks.at(-1) - ticks[0]);

function gridLines(ticks, yOf) {
  return ticks.flatMap(tick => [
    shape("path", { class: "grid", d: `M${plot.left} ${yOf(tick)}H${plot.right}` }),
    shape("text", { class: "end", x: plot.left - 6, y: yOf(tick) }, tick),
  ]);
}

function drawCurves(named) {
  const curves = Object.entries(named)
    .map(([name, points]) => [name, points.filter(([, value]) => value !== null)])
    .filter(([, points]) => points.length > 0);
  if (curves.length === 0) return;
  const along = axis => curves.flatMap(([, points]) => points.map(point => point[axis]));
  const [xs, ys] = [0, 1].map(axis => ticksOver(Math.min(...along(axis)), Math.max(...along(axis)), 1 - axis));
  const [xOf, yOf] = [scale(xs, plot.left, plot.right - 15), scale(ys, plot.bottom, plot.top)];
  element("curves").replaceChildren(
    ...gridLines(ys, yOf),
    ...xs.map(tick => shape("text", { x: xOf(tick), y: plot.bottom + 12 }, whole(tick))),
    shape("text", { x: (plot.left + plot.right) / 2, y: plot.bottom + 27 }, "step"),
    ...curves.map(([, points], index) => shape("path", {
      class: "curve", stroke: colours[index % colours.length], "stroke-width": points.length > 1 ? 2 : 6,
      d: `M${points.map(([x, y]) => `${xOf(x)} ${yOf(y)}`).join("L")}h0`,
    })));
  element("curve-key").replaceChildren(...curves.map(([name, points], index) => {
    const entry = document.createElement("span");
    entry.textContent = `${name} ${brief(points.at(-1)[1])}`;
    entry.style.color = colours[index % colours.length];
    return entry;
  }));
}

function drawLeads(allLeads) {
  const leads = allLeads.slice(0, 1024);
  const ticks = ticksOver(0, Math.max(...leads), 1);
  const yOf = scale(ticks, plot.bottom, plot.top);
  const width = (plot.right - plot.left) / leads.length;
  const labelEvery = Math.ceil(leads.length / 16);
  element("leads").replaceChildren(
    ...gridLines(ticks, yOf),
    shape("text", { x: (plot.left + plot.right) / 2, y: plot.bottom + 27 }, "PE"),
    ...leads.flatMap((lead, pe) => [
      shape("rect", {
        x: plot.left + (pe + 0.15) * width, y: yOf(lead) - 1, width: 0.7 * width,
        height: plot.bottom - yOf(lead) + 1, fill: colours[0],
      }),
      shape("text", { x: plot.left + (pe + 0.5) * width, y: plot.bottom + 12 }, pe % labelEvery ? "" : pe),
    ]));
}

function showProgress({ activity, done, planned }) {
  element("activity").textContent = planned > 0 ? `${activity}: ${whole(done)} of ${whole(planned)}` : activity;
  element("progress").value = planned > 0 ? done / planned : 0;
}

const handlers = {
  start(run) {
    machine = run.machine;
    document.title = element("title").textContent = run.title;
    element("about").textContent =
      `${run.model}, ${whole(run.units)} units; ${machine.name}; ${run.mode} mode, ${run.clock} clock`;
    element("lead-note").textContent = ["bounded", "asynchronous"].includes(run.mode)
      ? "The most updates by which a unit of each PE has led the last, since the last frame."
      : `No unit runs ahead in the ${run.mode} mode.`;
    drawMachine([]);
    setState("running");
  },
  frame(now) {
    setState(now.state);
    showProgress(now);
    element("steps").textContent = `step ${whole(now.step)}`;
    element("traffic").textContent =
      `${whole(now.traffic.packets)} packets, ${whole(now.traffic.hops)} hops, ${byteSize(now.traffic.bytes)}`;
    drawMachine(now.traffic.links);
    element("layers").replaceChildren(...now.layers.map(drawLayer));
    drawCurves(now.curves);
    drawLeads(now.leads);
  },
  progress: showProgress,
  text({ text }) {
    const printed = element("text");
    printed.hidden = false;
    printed.append(`${text}\n`);
    if (printed.childNodes.length > textLinesMax) printed.firstChild.remove();
  },
  lost({ frames, events }) {
    lost.frames += frames;
    lost.events += events;
    element("lost").textContent = `This page fell behind, and has missed ${whole(lost.frames)} frames and ${whole(lost.events)} lines.`;
  },
  end: message => setState(message.state),
};

async function follow() {
  const reply = await fetch("events");
  if (!reply.ok) throw new Error(await reply.text());
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (unfinished + part.value).split("\n");
    unfinished = lines.pop();
    lines.map(line => JSON.parse(line)).forEach(message => handlers[message.event]?.(message));
    element("text").scrollTop = element("text").scrollHeight;
  }
}

function showFailure(error) {
  element("lost").textContent = error.message;
}

for (const command of ["pause", "step", "resume"]) {
  element(command).onclick = () => fetch(command, { method: "POST" }).catch(showFailure);
}
await follow().catch(showFailure);
if (state !== "ended" && state !== "stopped") setState("detached");
