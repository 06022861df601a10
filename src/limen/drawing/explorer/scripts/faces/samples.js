// A generator: the page draws uniform noise, and the outputs appear as pictures, bars or points.
// An edit sends the same noise through again, so that no sample is from an older network.

import { Chart, WIDTH } from "../chart.js";
import { button, html, line, range, refill, svg } from "../elements.js";
import { brief, counted } from "../numbers.js";
import { thumbnail } from "./picture.js";
import { result } from "./pixels.js";

const TICKS = 200; // of each run of a network with loops, as in `limen sample`
const [PICTURES, POINTS, MOST_POINTS] = [12, 500, 5000];
const [BARS, HEIGHT] = [30, 200];
const [WORK_MILLISECONDS, PAUSE_MILLISECONDS, POINTS_AT_ONCE] = [20, 30, 25];

function extent(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return low < high ? [low, high] : [low - 0.5, low + 0.5];
}

/** Few whole numbers get a bar each. */
function histogram(chart, values, name) {
  let [low, high] = extent(values);
  const whole = values.every(Number.isInteger) && high - low <= BARS;
  if (whole) [low, high] = [Math.ceil(low) - 0.5, Math.floor(high) + 0.5];
  const counts = Array(whole ? high - low : BARS).fill(0);
  const width = (high - low) / counts.length;
  for (const value of values) {
    counts[Math.min(Math.floor((value - low) / width), counts.length - 1)] += 1;
  }
  const heights = [0, Math.max(...counts, 6) * 1.1];
  chart.frame([[low, high], heights], [name, "samples"], HEIGHT);
  return counts.map((count, k) => {
    const [x, y] = [chart.toX(low + k * width), chart.toY(count)];
    return svg("rect", { class: "bar", x, y, width: WIDTH / counts.length, height: HEIGHT - y });
  });
}

function scatter(chart, points, names) {
  const padded = ([low, high]) => [low - (high - low) / 20, high + (high - low) / 20];
  const box = [0, 1].map((axis) => padded(extent(points.map((point) => point[axis]))));
  chart.frame(box, names, WIDTH * 0.8);
  return points.map((point) => chart.dot(point, 0, "var(--blue)", 2.5));
}

/** Each way to show samples has its `element`, and `show`, which is given all of them so far. */
function plotted(session) {
  const names = session.net.outputs.map(([name]) => name).slice(0, 2);
  const chart = new Chart(`Samples of ${names.join(" and ")}`);
  const show = (drawn) => {
    const points = drawn
      .map((own) => own.outputs.slice(0, 2))
      .filter((own) => own.every(Number.isFinite));
    if (!points.length) return refill(chart.over);
    const marks = names[1]
      ? scatter(chart, points, names)
      : histogram(chart, points.flat(), names[0]);
    return refill(chart.over, marks);
  };
  return { element: chart.element, show };
}

function pictured(session, shape) {
  const sheet = html("div", { class: "sheet" });
  const show = (drawn) => {
    for (const [k, own] of drawn.entries()) {
      own.element ??= thumbnail(shape, own.outputs, `sample ${k + 1}`, () =>
        session.load(own.rows),
      );
    }
    refill(sheet, ...drawn.map((own) => own.element));
  };
  const chosen = result(session, shape, "the chosen sample");
  return { element: html("div", { class: "pair" }, chosen, sheet), show };
}

function make(session) {
  const { shape, noise } = session.data.face;
  const view = shape ? pictured(session, shape) : plotted(session);
  const tally = html("output", { class: "place", "aria-live": "off" });
  const uniform = () => noise.map(([low, high]) => low + Math.random() * (high - low));
  const fresh = () =>
    range(shape ? PICTURES : POINTS).map(() => range(session.net.clocked ? TICKS : 1).map(uniform));
  let [runs, drawn, timer, inView] = [fresh(), [], null, false];

  const proceed = () => {
    const { net } = session;
    const until = performance.now() + WORK_MILLISECONDS;
    for (const rows of runs.slice(drawn.length, drawn.length + (shape ? 1 : POINTS_AT_ONCE))) {
      drawn.push({ rows, outputs: net.outputsOf(net.run(rows).at(-1)) });
      if (performance.now() > until) break;
    }
    view.show(drawn);
    const mean = drawn.reduce((all, own) => all + own.outputs[0], 0) / drawn.length;
    const about = net.outputs.length === 1 ? `, with a mean of ${brief(mean)}` : "";
    tally.textContent = counted(drawn.length, "sample") + about;
    clearTimeout(timer);
    if (drawn.length < runs.length && inView) timer = setTimeout(proceed, PAUSE_MILLISECONDS);
  };
  // They appear while someone can see them.
  new IntersectionObserver((changes) => {
    inView = changes.at(-1).isIntersecting;
    proceed();
  }).observe(view.element);
  const again = () => {
    drawn = [];
    proceed();
  };
  const more = () => {
    if (shape || runs.length >= MOST_POINTS) [runs, drawn] = [[], []];
    runs.push(...fresh());
    proceed();
    if (shape) session.load(runs[0]);
  };
  session.on("weights", again);
  // Noise of all zeros is no sample, so a page that was given none opens at the first one.
  if (shape && !session.rows.flat().some(Boolean)) {
    [session.rows, session.at] = [structuredClone(runs[0]), runs[0].length - 1];
  }
  return [
    view.element,
    line(button(shape ? "New samples" : "More samples", more, { class: "main" }), tally),
  ];
}

export const samples = { make, folds: ["inputs", "stepping", "answer", "view"] };
