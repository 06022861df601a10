// The network while it learns: a map inside each unit, and weights as the widths of wires.

import { button, html, refill, svg } from "../../../drawing/explorer/scripts/elements.js";
import { key } from "../../../drawing/explorer/scripts/labels.js";
import { brief } from "../../../drawing/explorer/scripts/numbers.js";
import { refillKeepingFocus } from "../controls.js";
import { ABOVE, BELOW, paintMap } from "./shades.js";

const WIDEST_WIRE = 4.5;

/** `resize(layer, by)` changes a hidden layer, and `point(column, row)` hears of attention. */
export function layers(resize, point) {
  const picture = html("div", { class: "layers" });
  let [shape, maps, wires] = ["", [], []];

  const heading = (columns, k) => {
    const { count } = columns[k];
    if (k === 0 || k === columns.length - 1) {
      return html("div", { class: "heading" }, k ? "out" : "in");
    }
    const change = (sign, by, verb) =>
      button(sign, () => resize(k - 1, by), { "aria-label": `${verb} layer ${k}` });
    const [fewer, more] = [change("−", -1, "Shrink"), change("+", 1, "Widen")];
    return html("div", { class: "heading" }, fewer, html("span", {}, count), more);
  };
  const build = (columns) => {
    const rows = Math.max(4, ...columns.map(({ units }) => units.length));
    // Each column is spread about the middle. Places are in hundredths of the picture.
    const x = (k) => (100 * (k + 0.5)) / columns.length;
    const y = (k, row) => {
      const count = columns[k].units.length;
      const pitch = Math.min(rows / count, 2);
      return 50 + (100 * pitch * (row + 0.5 - count / 2)) / rows;
    };
    const wire = (k, row, source) => {
      const [left, right, from, to] = [x(k - 1), x(k), y(k - 1, source), y(k, row)];
      const middle = (left + right) / 2;
      return svg(
        "path",
        { d: `M${left},${from}C${middle},${from} ${middle},${to} ${right},${to}` },
        svg("title"),
      );
    };
    const node = (k, row, { name }) => {
      const attend = {
        onpointerenter: () => point([k, row]),
        onfocus: () => point([k, row]),
        onpointerleave: () => point(null),
        onblur: () => point(null),
      };
      const named = k === 0 || k === columns.length - 1;
      const about = { class: "node", "aria-label": `Map of ${name}`, title: name, ...attend };
      const place = { style: `left: ${x(k)}%; top: ${y(k, row)}%` };
      return button([maps[k][row], named && html("span", {}, name)], () => point([k, row]), {
        ...about,
        ...place,
      });
    };
    maps = columns.map(({ units }) => units.map(() => html("canvas")));
    wires = columns.map(({ units }, k) =>
      units.map(({ weights }, row) => weights.map((_, source) => wire(k, row, source))),
    );
    const rest = columns.map(({ count, units }) =>
      html("span", { class: "aside" }, count > units.length && `+${count - units.length}`),
    );
    const spread = { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" };
    const nodes = columns.map(({ units }, k) => units.map((unit, row) => node(k, row, unit)));
    const roomy =
      columns[0].units.some(({ name }) => name.length > 2) && columns[0].units.length > 4;
    picture.style.cssText = `--columns: ${columns.length}; --rows: ${rows * (roomy ? 1.3 : 1)}`;
    refill(
      picture,
      html(
        "div",
        { class: "row" },
        columns.map((_, k) => heading(columns, k)),
      ),
      html("div", { class: "field" }, svg("svg", spread, wires), nodes),
      html("div", { class: "row" }, rest),
    );
  };

  const show = ({ columns, mapSide }) => {
    const now = JSON.stringify(
      columns.map(({ count, units }) => [count, units.map((u) => u.name)]),
    );
    if (now !== shape) refillKeepingFocus(picture, () => build(columns));
    shape = now;
    columns.forEach(({ units }, k) => {
      units.forEach(({ name, map, weights, strengths }, row) => {
        paintMap(maps[k][row], mapSide, map);
        wires[k][row].forEach((path, source) => {
          const strength = Math.tanh(Math.abs(strengths[source]) / 2.5);
          path.style.stroke = weights[source] > 0 ? ABOVE : BELOW;
          path.style.strokeWidth = 0.3 + WIDEST_WIRE * strength ** 2;
          path.style.strokeOpacity = 0.25 + 0.6 * strength;
          const from = columns[k - 1].units[source].name;
          path.firstChild.textContent = `${from} to ${name}: ${brief(weights[source])}`;
        });
      });
    });
  };
  const legend = key([
    ["positive", "stroke", ABOVE],
    ["negative", "stroke", BELOW],
  ]);
  legend.append(html("span", {}, "Point at a unit to enlarge its map."));
  return { element: [html("div", { class: "sideways" }, picture), legend], show };
}
