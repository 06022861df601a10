// The network while it learns: a map inside each unit, and weights as the widths of wires.

import { button, html, refill, svg } from "../../../drawing/explorer/scripts/elements.js";
import { key } from "../../../drawing/explorer/scripts/labels.js";
import { brief } from "../../../drawing/explorer/scripts/numbers.js";
import { refillKeepingFocus } from "../controls.js";
import { ABOVE, BELOW, paintMap } from "./shades.js";

const WIDEST_WIRE = 3.5;
const STRONG = 2; // a weight this large is the widest, unless its layer has a larger one

/** `resize(layer, by)` changes a hidden layer. `point` and `choose` get a unit's [column, row]. */
export function layers(resize, point, choose) {
  const picture = html("div", { class: "layers" });
  let [shape, maps, nodes, wires] = ["", [], [], []];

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
    const node = (k, row, { name, fixed }) => {
      const attend = {
        onpointerenter: () => point([k, row]),
        onfocus: () => point([k, row]),
        onpointerleave: () => point(null),
        onblur: () => point(null),
      };
      const named = k === 0 || k === columns.length - 1;
      const about = { class: "node", "aria-label": `Map of ${name}`, title: name, ...attend };
      const place = { style: `left: ${x(k)}%; top: ${y(k, row)}%` };
      const value = fixed !== null && html("small", {}, brief(fixed));
      const content = [maps[k][row], value, named && html("span", {}, name)];
      return button(content, () => choose([k, row]), { ...about, ...place });
    };
    maps = columns.map(({ units }) => units.map(() => html("canvas")));
    wires = columns.map(({ units }, k) =>
      units.map(({ weights }, row) => weights.map((_, source) => wire(k, row, source))),
    );
    const rest = columns.map(({ count, units }) =>
      html("span", { class: "aside" }, count > units.length && `+${count - units.length}`),
    );
    const spread = { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" };
    nodes = columns.map(({ units }, k) => units.map((unit, row) => node(k, row, unit)));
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

  const show = ({ columns, mapSide }, editable, chosen) => {
    const now = JSON.stringify(
      columns.map(({ count, units }) => [count, units.map((u) => [u.name, u.fixed])]),
    );
    if (now !== shape) refillKeepingFocus(picture, () => build(columns));
    shape = now;
    help.textContent = `Point at a unit for its map${editable ? "; press it for its weights" : ""}.`;
    columns.forEach(({ units }, k) => {
      const most = Math.max(STRONG, ...units.flatMap(({ strengths }) => strengths.map(Math.abs)));
      units.forEach(({ name, map, weights, strengths }, row) => {
        paintMap(maps[k][row], mapSide, map);
        nodes[k][row].setAttribute("aria-pressed", String(chosen) === `${k},${row}`);
        wires[k][row].forEach((path, source) => {
          const strength = Math.abs(strengths[source]) / most;
          path.style.stroke = weights[source] > 0 ? ABOVE : BELOW;
          path.style.strokeWidth = 0.5 + WIDEST_WIRE * strength ** 1.5;
          path.style.strokeOpacity = 0.2 + 0.7 * Math.sqrt(strength);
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
  const help = html("span");
  legend.append(help);
  return { element: [html("div", { class: "sideways" }, picture), legend], show };
}
