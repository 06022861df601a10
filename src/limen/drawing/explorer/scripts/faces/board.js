// Tic-tac-toe. The inputs are the position that the network is asked about, and the board shows
// that with its reply, so an edit to a weight changes the move at once.

import { button, classes, html, line, range } from "../elements.js";

const CELLS = range(9);
const LINES = ["012", "345", "678", "036", "147", "258", "048", "246"].map((cells) =>
  [...cells].map(Number),
);
const [ITS, YOURS] = ["✕", "◯"];
const WORDS = { [ITS]: "the network's", [YOURS]: "yours", "": "empty" };

const lineOf = (marks, mark) => LINES.find((own) => own.every((cell) => marks[cell] === mark));
const count = (marks, mark) => marks.filter((own) => own === mark).length;

function ending(marks) {
  if (lineOf(marks, YOURS)) return "You win.";
  if (lineOf(marks, ITS)) return "The network wins.";
  return marks.includes("") ? null : "A draw.";
}

/** The marks after the network's reply, its `move`, what to say, and whether the game is `open`. */
function position({ row, outputs, net }, itStarts) {
  const marks = CELLS.map((cell) => (row[cell] ? ITS : row[9 + cell] ? YOURS : ""));
  const lead = count(marks, YOURS) - count(marks, ITS);
  if (CELLS.some((cell) => row[cell] && row[9 + cell]) || ![0, 1].includes(lead)) {
    return { marks, words: "The network never has to move in this position." };
  }
  if (ending(marks)) return { marks, words: ending(marks) };
  if (count(marks, "") === 9 && !itStarts) return { marks, words: "Your move.", open: true };
  const best = Math.max(...outputs);
  const chosen = CELLS.filter((cell) => outputs[cell] === best);
  const fires = net.outputSignals.every((signal) => net.boolean[signal]);
  if (fires && !best) return { marks, words: "The network makes no move, and so loses." };
  if (fires && chosen.length > 1) {
    return { marks, words: `The network makes ${chosen.length} moves at once, and so loses.` };
  }
  const [move] = chosen;
  if (marks[move]) return { marks, move, words: "The network plays a taken cell, and so loses." };
  marks[move] = ITS;
  return { marks, move, words: ending(marks) ?? "Your move.", open: !ending(marks) };
}

function make(session) {
  let itStarts = false;
  const ask = (marks) =>
    session.load([[ITS, YOURS].flatMap((mark) => marks.map((own) => Number(own === mark)))]);
  const play = (cell) => {
    const { marks, open } = position(session, itStarts);
    if (open && !marks[cell]) ask(marks.with(cell, YOURS));
  };
  const begin = (first) => () => {
    itStarts = first;
    ask(CELLS.map(() => ""));
  };
  const cells = CELLS.map((cell) => button("", () => play(cell)));
  const state = html("output", { class: "answer" });

  session.on("values", () => {
    const { marks, move, words, open } = position(session, itStarts);
    const won = lineOf(marks, YOURS) ?? lineOf(marks, ITS) ?? [];
    for (const [cell, element] of cells.entries()) {
      const mark = marks[cell];
      const place = `row ${1 + Math.floor(cell / 3)}, column ${1 + (cell % 3)}`;
      element.textContent = mark;
      element.className = classes(
        mark === ITS && "its",
        cell === move && "latest",
        won.includes(cell) && "won",
      );
      element.setAttribute("aria-label", `${place}: ${WORDS[mark]}`);
      element.setAttribute("aria-disabled", !open || Boolean(mark));
    }
    state.textContent = words;
  });
  return [
    html("div", { class: "cells", role: "group", "aria-label": "Board" }, cells),
    state,
    html("p", { class: "aside" }, `You are ${YOURS}, and the network is ${ITS}.`),
    line(
      button("New game", begin(false), { class: "main" }),
      button("The network starts", begin(true)),
    ),
  ];
}

export const board = { make, replaces: ["stepping"], folds: ["inputs", "answer", "view"] };
