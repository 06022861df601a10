// A shape to draw: corner by corner, or in one stroke. An outline inside another is a hole.

import { Chart } from "../../drawing/explorer/scripts/chart.js";
import { button, html, line, refill, svg } from "../../drawing/explorer/scripts/elements.js";
import { hint } from "./controls.js";

const SIDE = 10;
const STRIDE = 0.8; // between the corners that a stroke leaves

/** `rings` is a list of outlines, each a list of [x, y]. It is changed in place. */
export function shapeForm(rings, changed) {
  const draw = () => {
    const d = rings.map((ring) => (ring.length ? `${chart.path(ring)}Z` : "")).join("");
    const corners = rings.at(-1).map((corner) => chart.dot(corner, 0, "var(--blue)", 6));
    refill(
      chart.under,
      svg("path", { class: "region", fill: "#f5b82e", "fill-rule": "evenodd", d }),
    );
    refill(chart.over, corners);
  };
  const altering = (alter) => () => {
    alter();
    draw();
    changed();
  };
  const move = (point, pressed) => {
    const corner = point.map((value) => Math.round(10 * value) / 10);
    const last = rings.at(-1).at(-1);
    const gap = last ? Math.hypot(last[0] - corner[0], last[1] - corner[1]) : SIDE;
    chart.moveHandle(point);
    if (pressed === undefined || gap < (pressed ? 0.1 : STRIDE)) return;
    altering(() => rings.at(-1).push(corner))();
  };
  const chart = new Chart("Draw a shape. The arrow keys move, and Enter sets a corner", move);
  chart.frame(
    [
      [0, SIDE],
      [0, SIDE],
    ],
    ["x", "y"],
  );
  draw();
  const another = () => rings.at(-1).length && rings.push([]);
  const back = () => rings.at(-1).pop() ?? (rings.length > 1 && rings.pop());
  const clear = () => rings.splice(0, rings.length, []);
  const small = { class: "small" };
  return html(
    "div",
    { class: "sketch" },
    chart.element,
    line(
      button("New outline", altering(another), small),
      button("Back", altering(back), small),
      button("Clear", altering(clear), small),
    ),
    hint("Press to set corners, or drag. An outline inside another makes a hole."),
  );
}
