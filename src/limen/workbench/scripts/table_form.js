// A truth table to fill in. Each press turns a cell from 0 to 1 to "either".

import { button, html, line, range, refill } from "../../drawing/explorer/scripts/elements.js";
import { hint, refillKeepingFocus, textField } from "./controls.js";

const [MOST_INPUTS, MOST_OUTPUTS] = [6, 4];
const NEXT = { 0: "1", 1: "-", "-": "0" };

const unused = (table, letters) =>
  [...letters].find((name) => ![...table.inputs, ...table.outputs].includes(name));

/** The last input is the lowest bit, so it doubles or halves the rows, and keeps the function. */
const RESHAPES = {
  "+ input": {
    allowed: ({ inputs }) => inputs.length < MOST_INPUTS,
    apply(table) {
      table.inputs.push(unused(table, "abcdefghijk"));
      table.cells = table.cells.map((marks) => marks.replace(/./g, "$&$&"));
    },
  },
  "− input": {
    allowed: ({ inputs }) => inputs.length > 1,
    apply(table) {
      table.inputs.pop();
      table.cells = table.cells.map((marks) => marks.replace(/(.)./g, "$1"));
    },
  },
  "+ output": {
    allowed: ({ outputs }) => outputs.length < MOST_OUTPUTS,
    apply(table) {
      table.outputs.push(unused(table, "yzwvutsrqpo"));
      table.cells.push("0".repeat(table.cells[0].length));
    },
  },
  "− output": {
    allowed: ({ outputs }) => outputs.length > 1,
    apply(table) {
      table.outputs.pop();
      table.cells.pop();
    },
  },
};

/** `table` is {inputs, outputs, cells}, and is changed in place. */
export function tableForm(table, changed) {
  const element = html("div");
  const redraw = () => {
    changed();
    refillKeepingFocus(element, fill);
  };
  const heads = (part, noun) =>
    table[part].map((name, k) => {
      const rename = (text) => {
        table[part][k] = text.trim();
        changed();
      };
      return html("th", { class: part }, textField(`${noun} ${k + 1}`, name, rename));
    });
  const cell = (row, bits, k) => {
    const mark = table.cells[k][row];
    const turn = () => {
      table.cells[k] = table.cells[k].slice(0, row) + NEXT[mark] + table.cells[k].slice(row + 1);
      redraw();
    };
    const pressed = { 0: "false", 1: "true", "-": "mixed" }[mark];
    const about = { "aria-label": `${table.outputs[k]} at ${bits}`, "aria-pressed": pressed };
    const words = mark === "-" ? "–" : mark;
    return html("td", { class: "outputs" }, button(words, turn, { class: "toggle", ...about }));
  };
  const fill = () => {
    const rows = range(2 ** table.inputs.length).map((row) => {
      const bits = row.toString(2).padStart(table.inputs.length, "0");
      const given = [...bits].map((bit) => html("td", {}, bit));
      return html(
        "tr",
        {},
        given,
        table.outputs.map((_, k) => cell(row, bits, k)),
      );
    });
    const reshapes = Object.entries(RESHAPES).map(([words, { allowed, apply }]) => {
      const reshape = () => {
        apply(table);
        redraw();
      };
      return button(words, reshape, { class: "small", disabled: !allowed(table) && "" });
    });
    const head = html("tr", {}, heads("inputs", "input"), heads("outputs", "output"));
    refill(grid, html("thead", {}, head), html("tbody", {}, rows));
    refill(buttons, reshapes);
  };
  const [grid, buttons] = [html("table", { class: "filling" }), line()];
  fill();
  const help = hint("Press a cell to turn it from 0 to 1 to – (either will do).");
  refill(element, html("div", { class: "scroll" }, grid), buttons, help);
  return element;
}
