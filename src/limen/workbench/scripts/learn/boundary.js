// The plane: the network's answers under the points, which the pointer paints and rubs out.

import { Chart } from "../../../drawing/explorer/scripts/chart.js";
import { html, refill, svg } from "../../../drawing/explorer/scripts/elements.js";
import { key } from "../../../drawing/explorer/scripts/labels.js";
import { brief } from "../../../drawing/explorer/scripts/numbers.js";
import { ABOVE, BELOW, paintAnswers, paintMap, wipe } from "./shades.js";

export const PAINTS = { A: BELOW, B: ABOVE, C: "#009e73" };
const PLANE = {
  box: [
    [-6, 6],
    [-6, 6],
  ],
  names: ["x", "y"],
  held: [],
};
const [SPACING, RUBBER, MOST_POINTS] = [0.3, 0.6, 5000];

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

export class Boundary {
  #legend = html("div");
  #frame = null;
  #drawn = ""; // what the dots show
  #axes = "";
  #keyed = "";
  #last = null;

  /** `painted()` hears of each change to `state.points`. */
  constructor(state, painted) {
    this.state = state;
    const move = (point, pressed) => {
      if (state.file) return;
      if (pressed === undefined || this.chart.place) this.chart.moveHandle(point);
      if (pressed !== undefined && this.#stroke(point, pressed)) painted();
      this.#dots();
    };
    this.chart = new Chart("The points. The arrow keys move the brush, and Enter paints", move);
    this.element = html("div", { class: "boundary" }, this.chart.element, this.#legend);
    this.show(null);
  }

  #stroke(point, pressed) {
    const { state } = this;
    const count = state.points.length;
    if (state.brush === "rubber") {
      state.points = state.points.filter((each) => distance(each, point) > RUBBER);
    } else if (typeof state.points[0]?.[2] !== "number" && count < MOST_POINTS) {
      if (!pressed && this.#last && distance(this.#last, point) < SPACING) return false;
      this.#last = point;
      state.points.push([...point.map((value) => Number(value.toFixed(2))), state.brush]);
    }
    return state.points.length !== count;
  }

  #dots() {
    const { state, chart } = this;
    const plane = this.#frame?.plane ?? PLANE;
    const points = (state.file ? plane.points : state.points) ?? [];
    const drawn = JSON.stringify([points, plane.held, plane.box, plane.range, state.showTest]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    const held = new Set(plane.held);
    const look = (label) => {
      if (typeof label === "string") return [Object.keys(PAINTS).indexOf(label), PAINTS[label]];
      if (plane.classes) return [label, plane.colours[label]];
      const [low, high] = plane.range ?? [-1, 1];
      const share = Math.round((100 * (label - low)) / (high - low || 1));
      return [0, `color-mix(in oklab, ${ABOVE} ${share}%, ${BELOW})`];
    };
    const dot = (point, k) => {
      if (held.has(k) && !state.showTest) return null;
      return chart.dot(point, ...look(point[2]), 3.5, held.has(k) ? "held" : "");
    };
    refill(chart.over, points.map(dot));
  }

  /** Show a frame, or with null only the points. With a `unit`, its map stands for the answers. */
  show(frame, unit = null) {
    const { chart, state } = this;
    this.#frame = frame;
    const { box, names, classes, colours, range, target } = frame?.plane ?? PLANE;
    const axes = JSON.stringify([box, names]);
    if (axes !== this.#axes) chart.frame(box, names);
    this.#axes = axes;
    this.#dots();
    if (!frame) wipe(chart.pictures.shade);
    else if (unit) paintMap(chart.pictures.shade, frame.mapSide, unit.map, 1.1);
    else paintAnswers(chart.pictures.shade, frame, state.sharp);
    const ring = frame?.step?.place;
    const around = ring && { class: "ring", cx: chart.toX(ring[0]), cy: chart.toY(ring[1]), r: 11 };
    refill(chart.notes, around && svg("circle", around));
    const d = frame?.pieces?.map((corners) => `${chart.path(corners)}Z`).join("");
    refill(chart.under, d && !unit && svg("path", { class: "pieces", d }));

    const ends = range?.map((value, k) => [`${target} ${brief(value)}`, "block", colours[k]]);
    const entries = ends ?? classes?.map((name, k) => [name, "block", colours[k]]) ?? [];
    const test = state.showTest && frame?.test && ["held out", "hollow"];
    const pieces = frame?.pieces && [
      `${frame.pieces.length} exact linear pieces`,
      "stroke",
      "var(--ink)",
    ];
    const about = [
      [`where ${unit?.name} is high`, "block", ABOVE],
      ["low", "block", BELOW],
    ];
    const legend = unit ? about : [...entries, test, pieces];
    if (String(legend) !== this.#keyed) refill(this.#legend, key(legend));
    this.#keyed = String(legend);
  }
}
