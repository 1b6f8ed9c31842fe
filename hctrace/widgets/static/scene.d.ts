// What Python sends to a viewer. tests/widgets/test_scene.py compares these fields with real scenes.
// Nodes are numbered as in Tree: the objects are 0 to n - 1, and merge i is node n + i.

export type Point = number[]; // [x, y]

/** One trace's scatter plot and tree, from Picture.serialize. */
export interface Picture {
  title: string;
  /** Whether every link is drawn at every step. A step then counts merges, even for DIANA. */
  isWhole: boolean;
  isTopDown: boolean;
  // By node:
  children: number[][];
  sizes: number[];
  firstMembers: number[];
  names: string[];
  colors: string[];
  markers: string[];
  heights: number[];
  heightLabels: string[];
  /** SVG path data in scene units, for the nodes that are large enough to outline. */
  hulls: Record<number, string>;
  // By object:
  labels: string[];
  /** In scene units. A data coordinate is `origin + unit * point`. */
  points: Point[];
  /** Each object's row in the first picture, where a scene has two. */
  ids?: number[];
  leafOrder: number[];
  heightName: string;
  /** The root-side end of the height axis: one for each step, or one for all. */
  limits: number[];
  origin: Point;
  unit: number;
  extent: Point;
  xLabel: string;
  yLabel: string;
  caption: string;
  hasPointLabels: boolean;
  hasFixedBounds: boolean;
  /** The playground's ringed object. */
  selected?: number;
}

/** What a linkage measures, as SVG markup in scene units. */
export interface Geometry {
  paths: string;
  centers: Point[];
  caption?: string;
}

/** The explanation of one table cell. The id of the cell between two nodes is "older-newer". */
export interface Cell {
  html: string;
  operands?: string[];
  geometry?: (Geometry | null)[];
}

/** The text and tables of one step. Strings other than `title` are HTML. */
export interface Detail {
  title: string;
  html: string;
  readout: string;
  /** The readout during the first two phases. */
  prompts?: string[];
  /** The new row's cells, in the order of the `.line` elements of `readout`. */
  folds?: { cell: string; operands: string[] }[];
  /** One for each picture. */
  geometry?: (Geometry | null)[];
  cells?: Record<string, Cell>;
  /** The objects that a split moves, in order. */
  movers?: number[];
}

/** What a saved player holds for its full table, in place of a kernel. */
export interface SavedTable {
  /** The formatted entry between two nodes, as `entries[newer][older]`. */
  entries: Record<number, string>[];
  /** The text of a cell's explanation, with placeholders such as `$entry`. */
  templates: { start: string; update: string; diagonal: string };
  /** The coordinates of each object, as text. Empty for a table. */
  coordinates: string[];
}

export interface Scene {
  kind: "player" | "compare" | "cuts" | "playground" | "tree";
  name: string;
  /** The HTML of the root element, with its controls and empty panes. */
  markup: string;
  pictures: Picture[];
  /** By step. The viewer requests those that are missing. */
  details?: Record<number, Detail>;
  /** By id. The viewer requests those that are missing. */
  cells?: Record<string, Cell>;
  savedTable?: SavedTable;
  /** The first step at which a comparison's traces differ. */
  partingStep?: number | null;
  /** -1 if heights are similarities, and otherwise 1. */
  sign?: number;
  /** For each merge, the least value of `sign * height` at which a line includes it. */
  thresholds?: number[];
  /** For each step, the height of a line that gives it, if one does. */
  lineHeights?: (number | null)[];
}

/** The synchronized traits of Viewer. */
export interface State {
  /** A Scene as JSON. */
  scene: string;
  step: number;
  line_height: number | null;
  highlighted_rows: number[];
  leaf_orders: number[][];
}

/** The part of anywidget's model that these modules use. */
export interface Model<Traits = State> {
  get<Name extends keyof Traits>(name: Name): Traits[Name];
  set<Name extends keyof Traits>(name: Name, value: Traits[Name]): void;
  save_changes(): void;
  on(event: string, callback: (message: { id: number; result: unknown }) => void): void;
  send(message: object, callbacks?: undefined, buffers?: ArrayBuffer[]): void;
}

/** What one picture shows at one instant. The viewer derives it from the scene. */
export interface Frame {
  /** Each node's cluster; undefined above the clusters. */
  owners: number[];
  clusters: number[];
  leafOrder: number[];
  /** The node that the step makes or splits, or -1. */
  active: number;
  /** How much of the active link is drawn, from 0 to 1. */
  growth: number;
  /** How far the picture has moved from the previous trace or leaf order, from 0 to 1. */
  morph: number;
  limit: number;
  geometry: Geometry;
  highlighted: number[];
  named: number[];
  flagged: number[];
  movers: number[];
  hidesUnmergedLeaves: boolean;
  lineHeight?: number | null;
}
