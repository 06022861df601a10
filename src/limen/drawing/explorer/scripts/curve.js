// A network of one real input as a curve, with its target, its bound and the user's points.

import { Chart, snapped, WIDTH } from "./chart.js";
import { html, refill, svg } from "./elements.js";
import { key } from "./labels.js";
import { brief, percent } from "./numbers.js";
import { compare } from "./status.js";

const HEIGHT = 270;
const MARGIN = 0.1;

function rangeOf(values, bound) {
  const known = values.filter(Number.isFinite);
  const low = known.reduce((a, b) => Math.min(a, b), known[0] ?? 0);
  const high = known.reduce((a, b) => Math.max(a, b), low);
  const pad = MARGIN * (high - low || Math.abs(low) || 1) + bound;
  return [low - pad, high + pad];
}

export function curve(session) {
  const { data, net, standard } = session;
  const [xs] = data.grid;
  const probes = xs.map((x) => [x]);
  const move = ([x]) => session.set([snapped(data.stops[0], x)]);
  const chart = new Chart("Drag the point, or move it with the arrow keys", move);
  const legend = html("div");
  const colourOf = (k) =>
    net.outputs.length > 1 ? data.colours[data.firstColour + k] : "var(--blue)";
  const along = (rows, k, shift = 0) =>
    xs.flatMap((x, i) => (Number.isFinite(rows[i][k]) ? [[x, rows[i][k] + shift]] : []));
  const stretches = (strength) => {
    const width = WIDTH / xs.length;
    const bar = (x) => `M${chart.toX(x) - width / 2},0h${width}v${HEIGHT}h${-width}Z`;
    return xs.map((x, k) => (strength(k) ? bar(x) : "")).join("");
  };
  const dots = () => {
    const { rows = [], kinds, values } = data.points ?? {};
    const radius = rows.length > 200 ? 2.5 : 4;
    return rows.map(([x], k) => {
      const fill = kinds ? data.colours[kinds[k]] : "var(--grey)";
      return chart.dot([x, values[k]], kinds?.[k] ?? 0, fill, radius);
    });
  };

  session.on("weights", () => {
    const outputs = session.net.sample(probes);
    const wanted = standard.applies ? standard.on(probes) : [];
    const { wrong, count, moved } = compare(session, outputs, wanted);
    const band = standard.specified && standard.bound;
    const heights = [...outputs.flat(), ...wanted.flat(), ...(data.points?.values ?? [])];
    const name = net.outputs.length > 1 ? "" : net.outputs[0][0];
    chart.frame([data.box[0], rangeOf(heights, band || 0)], [net.names[0], name], HEIGHT);
    const paths = net.outputs.map((_, k) => {
      const around = band && [...along(wanted, k, band), ...along(wanted, k, -band).reverse()];
      return [
        band && svg("path", { class: "band", d: chart.path(around) }),
        svg("path", { class: "trace", stroke: colourOf(k), d: chart.path(along(outputs, k)) }),
        wanted.length > 0 && svg("path", { class: "target", d: chart.path(along(wanted, k)) }),
      ];
    });
    refill(chart.under, svg("path", { class: "faulty", d: stretches((k) => wrong[k]) }), paths);
    refill(chart.over, dots());
    const entries = [
      ...net.outputs.map(([output], k) => [`the network's ${output}`, "stroke", colourOf(k)]),
      wanted.length > 0 && [standard.specified ? "target" : "as it was", "dashed"],
      band && [`within ${brief(band)}`, "block", "var(--band)"],
      data.points && ["your points", "round", "var(--grey)"],
      count > 0 && ["wrong", "block", "var(--fault)"],
    ];
    refill(legend, key(entries));
    const share = count && `${percent(count / xs.length)} of the line (shaded)`;
    session.judge({ wrong: share, tried: `${xs.length} points of the line`, moved });
  });
  session.on("pointed", () => {
    const signal = net.first + session.pointed;
    const values = session.pointed === null ? [] : session.net.sample(probes, [signal]);
    const lit = (k) => values[k] && net.glow(signal, values[k][0]) >= 0.5;
    refill(chart.pointed, svg("path", { class: "stretch", d: stretches(lit) }));
  });
  session.on("values", () => chart.moveHandle([session.row[0], session.outputs[0]], true));
  session.chart = chart;
  return html("div", {}, chart.element, legend);
}
