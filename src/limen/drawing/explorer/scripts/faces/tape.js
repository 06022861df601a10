// A Turing machine: the tape supplies the input `read`, and obeys `write`, `right` and `halt`.
// The current tick is the step that the machine is about to take.

import { button, classes, html, line, range, refill } from "../elements.js";
import { counted } from "../numbers.js";
import { Player } from "./player.js";

const CELLS = 19; // in view
const MOST_STEPS = 2000;
const STEP_MILLISECONDS = 60;

/** Run from a tape, which is the set of its ones, through tick `last` or until it halts. */
function run(net, start, last) {
  const [ones, rows, past] = [new Set(start), [], []];
  let head = 0;
  for (;;) {
    rows.push([Number(ones.has(head))]);
    past.push(net.evaluate(rows.at(-1), past));
    const [write, right, halt] = net.outputsOf(past.at(-1)).map((value) => value > 0);
    if (rows.length > last && !halt) return { rows, ones, head, write, right, halt };
    if (write) ones.add(head);
    else ones.delete(head);
    if (halt) return { rows, ones, head, write, right, halt };
    head += right ? 1 : -1;
  }
}

function make(session) {
  let [start, left, state] = [new Set(), -Math.floor(CELLS / 2), null];
  const goTo = (tick) => session.load(run(session.net, start, Math.max(tick, 0)).rows);
  const isOver = () => state.halt || session.at + 1 >= MOST_STEPS;
  const step = () => isOver() || goTo(session.at + 1);
  const player = new Player("Run", step, isOver, STEP_MILLISECONDS);
  const begin = (ones) => {
    [start, left] = [ones, -Math.floor(CELLS / 2)];
    goTo(0);
    player.stop();
  };
  // A changed cell makes a new tape, on which the machine starts again from where its head is.
  const turned = (place) => {
    const ones = state.ones.symmetricDifference(new Set([place]));
    return new Set([...ones].map((each) => each - state.head));
  };
  const cells = range(CELLS).map((k) => button("", () => begin(turned(left + k))));
  const words = html("output", { class: "answer", "aria-live": "off" });

  let shown = null; // the rows that were last put on the tape
  session.on("values", () => {
    const now = run(session.net, start, session.at);
    if (String(now.rows) !== String(session.rows.slice(0, session.at + 1))) {
      // The input was switched by hand, or else an edit has changed what the machine wrote.
      const switched = session.rows === shown?.rows && session.row[0] !== shown.read;
      return switched ? begin(turned(state.head)) : session.load(now.rows);
    }
    [state, shown] = [now, { rows: session.rows, read: session.row[0] }];
    const { ones, head, write, right, halt } = state;
    left = Math.min(Math.max(left, head - CELLS + 2), head - 1);
    for (const [k, cell] of cells.entries()) {
      const one = ones.has(left + k);
      cell.textContent = Number(one);
      cell.className = classes(one && "one", left + k === head && "head");
      const place = left + k === head ? "the cell under the head" : `cell ${left + k}`;
      cell.setAttribute("aria-label", `${place}: ${Number(one)}`);
    }
    const steps = session.at + 1;
    const doing = `reads ${session.row[0]}, writes ${Number(write)}, moves ${right ? "right" : "left"}`;
    const halted = `Halted after ${counted(steps, "step")}, with ${counted(ones.size, "one")}.`;
    const limit = !halt && isOver() && ". The page runs no further.";
    refill(words, halt ? halted : `Step ${steps}: ${doing}`, limit);
    return player.update();
  });
  return [
    html("div", { class: "cells", role: "group", "aria-label": "Tape" }, cells),
    words,
    html("p", { class: "aside" }, "Click a cell to change it, and the machine starts again there."),
    line(
      player.button,
      button("Back", () => goTo(session.at - 1)),
      button("Step", step),
      button("Blank tape", () => begin(new Set())),
    ),
  ];
}

export const tape = { make, replaces: ["inputs", "stepping", "answer"], folds: ["view"] };
