// Inputs that form a square picture are painted with the pointer, and such outputs are shown as one.

import { button, html, line, range } from "../elements.js";

const SMALLEST_SIDE = 4;

/** Whether names are one stem, numbered in order, and as many as a square has pixels. */
function arePixels(names) {
  const side = Math.sqrt(names.length);
  if (side < SMALLEST_SIDE || !Number.isInteger(side)) return false;
  const [, stem, first] = /^(\D+)([01])$/.exec(names[0]) ?? [];
  const numbered = names.every((name, k) => name === `${stem}${Number(first) + k}`);
  const byRowAndColumn = names.every((name) => /^\D*\d+_\d+$/.test(name));
  return numbered || byRowAndColumn;
}

/** The signals as a picture. `full` is the value of a black pixel. */
export function picture(session, signals, caption, full = 1) {
  const cells = signals.map(() => html("span"));
  session.on("values", () => {
    for (const [k, cell] of cells.entries()) {
      cell.style.opacity = 0.07 + Math.max(session.now.values[signals[k]], 0) / full;
    }
  });
  const style = `grid-template-columns: repeat(${Math.sqrt(signals.length)}, 1fr)`;
  const grid = html("div", { class: "pixels", style, role: "img", "aria-label": caption }, cells);
  return html("figure", {}, grid, html("figcaption", {}, caption));
}

/** Let a picture of these inputs be painted. A stroke that starts on ink rubs out. */
export function paintable(session, figure, inputs, full = 1) {
  const grid = figure.firstElementChild;
  let ink = full;
  const stroke = (event) => {
    const cell = document.elementFromPoint(event.clientX, event.clientY);
    const input = inputs[[...grid.children].indexOf(cell)];
    if (input === undefined || !event.buttons) return;
    if (event.type === "pointerdown") ink = session.row[input] > full / 2 ? 0 : full;
    if (session.row[input] !== ink) session.set({ [input]: ink });
  };
  grid.classList.add("paintable");
  grid.addEventListener("pointerdown", stroke);
  grid.addEventListener("pointermove", stroke);
  return figure;
}

const readsPicture = ({ net }) => arePixels(net.names.slice(0, net.first));
const showsPicture = ({ net, data }) =>
  !data.labels?.named && !data.standard.circuit && arePixels(net.outputs.map(([name]) => name));

function make(session) {
  const { net, data } = session;
  const inputs = range(net.first);
  const full = data.rows.reduce((most, row) => row.reduce((a, b) => Math.max(a, b), most), 1);
  const clear = () => session.set(inputs.map(() => 0));
  return line(
    readsPicture(session) && [
      paintable(session, picture(session, inputs, "paint the inputs", full), inputs, full),
      !net.clocked && button("Clear", clear),
    ],
    showsPicture(session) && picture(session, net.outputSignals, "outputs"),
  );
}

const suits = (session) =>
  (readsPicture(session) && !session.data.standard.circuit) || showsPicture(session);

export const pixels = { suits, make, replaces: [] };
