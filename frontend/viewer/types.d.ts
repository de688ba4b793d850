// What frontend/report and cli/monitor send, and what the viewer's files pass each other.

type Cell = string | number | null;
type Pair = [name: string, value: string];

// ---- From C++ ----

interface Lattice {
  rows: number;
  cols: number;
  hexagonal: boolean;
}
interface HeatMap extends Lattice {
  kind: "heat";
  /** 32-bit floats, in base64. */
  values: string;
}
interface LabelMap extends Lattice {
  kind: "labels";
  names: string[];
  labels: number[];
}
interface Pictures extends Lattice {
  kind: "pictures";
  height: number;
  width: number;
  channels: number;
  least: number;
  greatest: number;
  /** A byte for each value, from `least` to `greatest`, in base64. */
  levels: string;
}
interface Confusion {
  kind: "confusion";
  names: string[];
  counts: number[];
}
interface Graph {
  kind: "graph";
  names: string[];
  colours: number[];
  edges: [number, number][];
}
interface Curves {
  kind: "chart";
  x: string;
  y: string;
  scatter: boolean;
  series: { name: string; points: [number | null, number | null][] }[];
}
type Figure = { title: string; caption: string } & (
  | HeatMap | LabelMap | Pictures | Confusion | Graph | Curves | { kind: "omitted" });

interface Machine {
  name: string;
  pes: number;
  x: number[];
  y: number[];
  levels: number[];
  addresses: string[];
  failed: number[];
  /** Null if there are too many to draw. */
  wires: [number, number][] | null;
}
type LinkRow = [from: number, to: number, packets: number, bytes: number, busySeconds: number];
type PeRow = [pe: number, computing: number, sending: number, waiting: number];
interface Traffic {
  /** Simulated. 0 without costs. */
  seconds: number;
  /** The busiest first. */
  links: LinkRow[];
  links_used: number;
  sent: number[];
  received: number[];
  pes: PeRow[];
}
interface Net {
  layers: { name: string; type: string; units: number }[];
  /** `from` is a layer's number, or the name of a feed. */
  projections: { from: number | string; to: number; what: string }[];
  /** Null if there are too many. */
  holdings: [node: number, layer: number, units: number, first: number, last: number][] | null;
}
interface Leads {
  greatest: number[];
  /** Empty unless the clock is simulated. */
  mean_staleness: number[];
  max_staleness: number[];
  by_tick: [number, number][];
}
interface Slots {
  time_quantum: number;
  path_count: number;
  paths: { source: number; target: number; start: number; end: number; nodes: number[] }[];
}
interface TimeSplit {
  computing_seconds: number;
  sending_seconds: number;
  waiting_seconds: number;
}
/** The `traffic` of result.json, on a machine with costs. */
interface Bill extends TimeSplit {
  simulated_seconds: number;
  joules: number;
  slots?: number;
  busiest_pe: TimeSplit & { pe: number };
  busiest_link?: { from: number; to: number; use: number };
}
/** The parts of result.json that the viewer knows by name. */
interface Result {
  model: string;
  steps: number;
  run: { clock: string; pace: number | null };
  results: Record<string, unknown>;
  actors: { units: number };
  traffic: Bill | { packets: number };
  shortfall?: string;
  stopped_early?: boolean;
  resumed_after?: number;
}
interface Report {
  title: string;
  version: string;
  /** Empty if it was run from Python. */
  command: string;
  settings: Pair[];
  notes: string[];
}
interface RunReport extends Report {
  kind: "run";
  result: Result;
  /** The name of the result that is the score, or empty. */
  score: string;
  facts: Pair[];
  figures: Figure[];
  net: Net;
  machine: Machine;
  traffic: Traffic;
  energy: [name: string, joules: number][];
  leads: Leads | null;
  slots: Slots | null;
}
interface SweepPoint {
  /** For each axis, a position among its labels. */
  choices: number[];
  result?: Result;
  error?: string;
}
interface SweepReport extends Report {
  kind: "sweep";
  planned: number;
  axes: { name: string; labels: (string | number)[] }[];
  keys: string[];
  shown: string[];
  points: SweepPoint[];
}

interface Progress {
  state: string;
  step: number;
  activity: string;
  done: number;
  planned: number;
}
interface Frame extends Progress {
  traffic: { packets: number; hops: number; bytes: number };
  recent: Traffic & { after_step: number };
  leads: number[];
  staleness: number[];
  layers: Figure[];
  figures: Figure[];
  curves: Record<string, [number, number | null][]>;
}
interface Start {
  title: string;
  model: string;
  mode: string;
  clock: string;
  units: number;
  machine: Machine;
  can_save: boolean;
}
type Message =
  | ({ event: "start" } & Start)
  | ({ event: "frame" } & Frame)
  | ({ event: "progress" } & Progress)
  | { event: "net"; net: Net }
  | { event: "text" | "notice"; text: string }
  | { event: "lost"; frames: number; events: number }
  | { event: "report"; report: RunReport }
  | { event: "end"; state: string; error?: string };

// ---- Within the viewer ----

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}
/** Something in a drawing that the pointer or the arrow keys can rest on. */
interface Spot {
  x: number;
  y: number;
  text: string;
}
/** A drawing as it stands at one width and zoom. */
interface Scene {
  height: number;
  /** The part that zooms. */
  box: Box;
  spots: number;
  spot(index: number): Spot;
  /** -1 if none is near. */
  nearest(x: number, y: number): number;
  /** How many spots the up and down keys pass. */
  stride?: number;
  choose?(index: number): void;
}
interface Drawing {
  draw(canvas: SVGElement, width: number, zoom: d3.ZoomTransform): Scene;
  /** For CSV, with the heading first. */
  rows(): Cell[][];
}

interface Axis {
  label: string;
  /** "s", "J" and "B" get SI prefixes, and "%" is for shares of 1. */
  unit?: string;
  /** The values are positions in this list. */
  names?: string[];
  isLog?: boolean;
  ticks?: number[];
  isWhole?: boolean;
}
interface ChartPoint {
  x: number;
  y: number;
  /** The ends of its bar or whisker. */
  low?: number;
  high?: number;
  note?: string;
  isBest?: boolean;
}
interface Series {
  name: string;
  points: ChartPoint[];
  /** For bars that only fill up the rest, as waiting does. */
  isPale?: boolean;
}
interface Chart {
  x: Axis;
  y: Axis;
  /** Bars are stacked. */
  mark: "line" | "dots" | "bars";
  series: Series[];
  failures?: { x: number; note: string }[];
}
interface KeyEntry {
  name: string;
  colour: string;
  /** A path round the origin. */
  symbol?: string;
}
interface Column<Row> {
  name: string;
  value(row: Row): Cell;
  text?(row: Row): string;
}
interface Quantity {
  label: string;
  unit?: string;
  /** 1 if more is better, and -1 if less is. */
  better?: 1 | -1;
  meaning?: string;
}
/** A node, or one direction of a link. */
type Part = { node: number } | { from: number; to: number };
