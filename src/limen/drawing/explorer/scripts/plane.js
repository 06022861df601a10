// What a network does on the plane of two real inputs. Any others are held where they are set.

import { isStep } from "./activations.js";
import { Chart, channels, paint, scale, snapped, WIDTH } from "./chart.js";
import { html, labelled, line, menu, refill, svg } from "./elements.js";
import { classOf, key } from "./labels.js";
import { apart, percent } from "./numbers.js";
import { compare } from "./status.js";

const [FAULT, POINTED, LIT, HEIGHTS] = ["#d6401f", "#2f8fd8", "#f5b82e", "#e69f00"];
const STRIPE = 3; // probes

/** The part of a box in which a*x + b*y + c is at least 0. */
function halfPlane([[left, right], [bottom, top]], [a, b, c]) {
  const corners = [left, right, right, left].map((x, k) => [x, k < 2 ? bottom : top]);
  const sums = corners.map(([x, y]) => a * x + b * y + c);
  return corners.flatMap((corner, k) => {
    const next = (k + 1) % 4;
    const share = sums[k] / (sums[k] - sums[next]);
    const crossing = corner.map((own, axis) => own + share * (corners[next][axis] - own));
    const crosses = sums[k] >= 0 !== sums[next] >= 0;
    return [sums[k] >= 0 && corner, crosses && crossing].filter(Boolean);
  });
}

/** How to colour the outputs: `colour` of a probe, and the `legend` that says so. */
function shading({ data, net }, outputs) {
  const { labels, colours, firstColour } = data;
  const paints = colours.map(channels);
  if (labels?.named) {
    const sureness = (own) => (own.length > 1 ? Math.max(...own) : Math.max(own[0], 1 - own[0]));
    const colour = (k) => {
      const opacity = labels.chances ? 20 + 100 * sureness(outputs[k]) ** 2 : 110;
      const place = classOf(labels, outputs[k]);
      return place >= 0 && [...paints[place], opacity];
    };
    return { colour, legend: key(labels.names.map((name, k) => [name, "block", colours[k]])) };
  }
  if (net.outputSignals.every((signal) => net.boolean[signal])) {
    const fills = net.outputs.map((_, k) =>
      net.outputs.length > 1 ? colours[firstColour + k] : LIT,
    );
    const own = fills.map(channels);
    const colour = (k) => outputs[k].includes(1) && [...own[outputs[k].indexOf(1)], 130];
    const entries = net.outputs.map(([name], k) => [`${name} = 1`, "block", fills[k]]);
    return { colour, fills, legend: key(entries) };
  }
  const low = outputs.reduce((least, own) => Math.min(least, own[0]), outputs[0][0]);
  const high = outputs.reduce((most, own) => Math.max(most, own[0]), low);
  const amber = channels(HEIGHTS);
  const colour = (k) => [...amber, (255 * (outputs[k][0] - low)) / (high - low || 1)];
  const [from, to] = apart(low, high);
  return { colour, legend: scale(`${net.outputs[0][0]}: ${from}`, to, "transparent", HEIGHTS) };
}

export function plane(session) {
  const { data, net, standard } = session;
  const free = [...data.box.keys()].filter((input) => data.box[input]);
  const axes = free.slice(0, 2);
  const legend = html("div");
  let [probes, held] = [[], ""];

  const move = (point) =>
    session.set(
      Object.fromEntries(axes.map((input, k) => [input, snapped(data.stops[input], point[k])])),
    );
  const chart = new Chart("Drag the point, or move it with the arrow keys", move);
  const picture = (name, colour) =>
    paint(chart.pictures[name], ...axes.map((input) => data.grid[input].length), colour);
  const heldNow = () => String(session.row.map((value, k) => (axes.includes(k) ? "" : value)));

  const aim = () => {
    const [xs, ys] = axes.map((input) => data.grid[input]);
    const at = (x, y) => Object.assign([...session.row], { [axes[0]]: x, [axes[1]]: y });
    [probes, held] = [ys.flatMap((y) => xs.map((x) => at(x, y))), heldNow()];
    const box = axes.map((input) => data.box[input]);
    const [wide, tall] = box.map(([low, high]) => high - low);
    const names = axes.map((input) => net.names[input]);
    chart.frame(box, names, WIDTH * (data.square ? tall / wide : 0.8));
  };
  const dots = () => {
    const { rows = [], kinds } = data.points ?? {};
    return rows.map((row, k) => {
      const fill = kinds ? data.colours[kinds[k]] : "var(--grey)";
      const point = axes.map((input) => row[input]);
      const look = k === session.frame.row ? "missed" : "";
      return chart.dot(point, kinds?.[k] ?? 0, fill, rows.length > 100 ? 3 : 5, look);
    });
  };
  const draw = () => {
    const outputs = session.net.sample(probes);
    const shade = shading(session, outputs);
    const outlines = session.edited ? null : session.frame.outlines;
    picture("shade", outlines && shade.fills ? () => null : shade.colour);
    const outline = (rings, k) => {
      const d = rings.map((ring) => chart.path(ring)).join("");
      return svg("path", { class: "region", fill: shade.fills?.[k] ?? "none", d });
    };
    refill(chart.under, outlines?.map(outline));
    refill(chart.over, dots());

    // What a proof leaves open, within its band, is no fault.
    const proved = session.verdict?.status === "proved" && (data.live || !session.edited);
    const wanted = standard.applies && !proved ? standard.on(probes) : [];
    const { wrong, count, moved } = compare(session, outputs, wanted);
    const [red, columns] = [channels(FAULT), data.grid[axes[0]].length];
    const striped = (k) => ((k % columns) + Math.floor(k / columns)) % (2 * STRIPE) < STRIPE;
    picture("faults", (k) => wrong[k] && [...red, striped(k) ? 230 : 110]);
    const kinds = data.points?.labels && !data.labels?.named ? data.points.labels : [];
    const extra = kinds.map((name, k) => [name, "round", data.colours[k]]);
    refill(legend, shade.legend, key([...extra, count > 0 && ["wrong", "striped"]]));
    const share = count && `${percent(count / probes.length)} of the picture (striped)`;
    session.judge({ wrong: share, tried: "a grid over the picture", moved });
  };
  const overlay = () => {
    const { pointed } = session;
    const [unit, plan] = [session.net.units[pointed], session.net.plans[pointed]];
    const isLine = unit && isStep(unit) && unit.sources.every((source) => axes.includes(source));
    const weights = isLine && axes.map((input) => plan.numbers[unit.sources.indexOf(input)] ?? 0);
    const corners = isLine ? halfPlane(chart.box, [...weights, plan.numbers.at(-1)]) : [];
    refill(chart.pointed, corners.length > 0 && svg("path", { d: `${chart.path(corners)}Z` }));
    const signal = net.first + pointed;
    const values = unit && !isLine ? session.net.sample(probes, [signal]) : null;
    const blue = channels(POINTED);
    picture("pointed", (k) => values && [...blue, 110 * net.glow(signal, values[k][0])]);
  };
  const redraw = () => {
    aim();
    draw();
    overlay();
  };
  const axisMenu = (axis) => {
    const choose = (input) => {
      if (input === axes[1 - axis]) axes.reverse();
      axes[axis] = input;
      for (const [k, each] of menus.entries()) each.selectedIndex = free.indexOf(axes[k]);
      redraw();
      session.evaluate();
    };
    const options = free.map((input) => [input, net.names[input]]);
    return menu(options, axes[axis], choose);
  };
  const menus = free.length > 2 ? [axisMenu(0), axisMenu(1)] : [];

  aim();
  session.on("weights", draw);
  session.on("pointed", overlay);
  session.on("values", () => {
    if (held !== heldNow()) redraw();
    chart.moveHandle(axes.map((input) => session.row[input]));
  });
  Object.assign(session, { chart, axes });
  const slice = net.first > 2 && html("p", { class: "aside" }, "The other inputs are held as set.");
  const choice = menus.length > 0 && line(labelled("across", menus[0]), labelled("up", menus[1]));
  return html("div", {}, choice, chart.element, legend, slice);
}
