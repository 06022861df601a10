// The network while it learns: a map inside each unit, and weights as the widths of wires.

import { button, html, refill } from "../../../drawing/explorer/scripts/elements.js";
import { key } from "../../../drawing/explorer/scripts/labels.js";
import { brief } from "../../../drawing/explorer/scripts/numbers.js";
import { refillKeepingFocus } from "../controls.js";
import { ABOVE, BELOW, paintMap } from "./shades.js";
import { wires } from "./wires.js";

/** A unit's place, in shares of the picture. Each column is spread about the middle. */
function placeOf(columns, k, row) {
  const count = columns[k].units.length;
  const pitch = Math.min(1 / count, 2 / rowsOf(columns));
  return [(k + 0.5) / columns.length, 0.5 + pitch * (row + 0.5 - count / 2)];
}

const rowsOf = (columns) => Math.max(4, ...columns.map(({ units }) => units.length));

/** `resize(layer, by)` changes a hidden layer. `point` and `choose` get a unit's [column, row]. */
export function layers(resize, point, choose) {
  const picture = html("div", { class: "layers" });
  const lines = wires();
  let [shape, maps, nodes] = ["", [], []];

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
    const node = (k, row, { name, fixed }) => {
      const attend = {
        onpointerenter: () => point([k, row]),
        onfocus: () => point([k, row]),
        onpointerleave: () => point(null),
        onblur: () => point(null),
      };
      const named = k === 0 || k === columns.length - 1;
      const about = { class: "node", "aria-label": `Map of ${name}`, title: name, ...attend };
      const [x, y] = placeOf(columns, k, row);
      const place = { style: `left: ${100 * x}%; top: ${100 * y}%` };
      const value = fixed !== null && html("small", {}, brief(fixed));
      const content = [maps[k][row], value, named && html("span", {}, name)];
      return button(content, () => choose([k, row]), { ...about, ...place });
    };
    maps = columns.map(({ units }) => units.map(() => html("canvas")));
    const rest = columns.map(({ count, units }) =>
      html("span", { class: "aside" }, count > units.length && `+${count - units.length}`),
    );
    nodes = columns.map(({ units }, k) => units.map((unit, row) => node(k, row, unit)));
    const roomy =
      columns[0].units.some(({ name }) => name.length > 2) && columns[0].units.length > 4;
    picture.style.cssText = `--columns: ${columns.length}; --rows: ${rowsOf(columns) * (roomy ? 1.3 : 1)}`;
    refill(
      picture,
      html(
        "div",
        { class: "row" },
        columns.map((_, k) => heading(columns, k)),
      ),
      html("div", { class: "field" }, lines.element, nodes),
      html("div", { class: "row" }, rest),
    );
  };

  const show = ({ columns, mapSide }, editable, chosen) => {
    const now = JSON.stringify(
      columns.map(({ count, units }) => [count, units.map((u) => [u.name, u.fixed])]),
    );
    if (now !== shape) refillKeepingFocus(picture, () => build(columns));
    const words = `Point at a unit for its map${editable ? "; press it for its weights" : ""}.`;
    if (help.textContent !== words) help.textContent = words;
    shape = now;
    columns.forEach(({ units }, k) => {
      units.forEach(({ map }, row) => {
        paintMap(maps[k][row], mapSide, map);
        const pressed = String(String(chosen) === `${k},${row}`);
        if (nodes[k][row].ariaPressed !== pressed) nodes[k][row].ariaPressed = pressed;
      });
    });
    lines.show(columns, (k, row) => placeOf(columns, k, row));
  };
  const legend = key([
    ["positive", "stroke", ABOVE],
    ["negative", "stroke", BELOW],
  ]);
  const help = html("span");
  legend.append(help);
  return { element: [html("div", { class: "sideways" }, picture), legend], show };
}
