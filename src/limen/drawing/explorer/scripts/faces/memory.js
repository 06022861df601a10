// Hopfield's memory: paint a cue or damage one, and see the network mend it.
// Tick 0 loads the cue. The later ticks are silent, so that the network is left to itself.

import { button, html, line, range } from "../elements.js";
import { counted } from "../numbers.js";
import { canvasOf, captioned, paintable, show, thumbnail } from "./picture.js";
import { result } from "./pixels.js";
import { Player } from "./player.js";

const DAMAGE = 0.1; // the share of pixels that are turned
const SWEEP_MILLISECONDS = 350;
const MOST_CUES = 20;

function make(session) {
  const { shape } = session.data.face;
  const size = session.net.first - 1;
  const cue = () => session.rows.findLast((row, tick) => tick <= session.at && row[size]);
  const pixelsOfCue = () => (cue() ?? session.row).slice(0, size);
  const stateAt = (tick) => session.net.outputsOf(session.ticks[tick]);
  const differences = (a, b) => a.filter((value, k) => value !== b[k]).length;
  const sweeps = () => session.at - session.rows.lastIndexOf(cue());
  const repeats = (ticks) =>
    sweeps() >= ticks && !differences(session.outputs, stateAt(session.at - ticks));
  const isOver = () => repeats(1) || repeats(2);

  const step = () =>
    session.load([...session.rows.slice(0, session.at + 1), Array(size + 1).fill(0)]);
  const player = new Player("Mend", step, isOver, SWEEP_MILLISECONDS);
  const give = (pixels) => {
    player.stop();
    session.load([[...pixels, 1]]);
  };
  const damage = () => {
    const [pixels, whole] = [pixelsOfCue(), range(size)];
    const from = sweeps() ? session.outputs : pixels;
    const drawn = () => whole.splice(Math.floor(Math.random() * whole.length), 1)[0];
    const turned = new Set(range(Math.max(1, Math.floor(DAMAGE * size))).map(drawn));
    give(from.map((value, k) => (turned.has(k) ? 1 - value : value)));
  };

  const canvas = canvasOf(shape, "the cue");
  const state = html("output", { class: "answer" });
  session.on("values", () => {
    show(canvas, shape, pixelsOfCue());
    const changed = counted(differences(session.outputs, pixelsOfCue()), "pixel");
    if (!cue()) state.textContent = "No cue is loaded.";
    else if (!sweeps()) state.textContent = "The cue is loaded.";
    else if (repeats(1)) state.textContent = `At rest, with ${changed} changed.`;
    else if (repeats(2)) state.textContent = "It goes to and fro between two pictures.";
    else state.textContent = `Sweep ${sweeps()}: ${changed} changed.`;
    player.update();
  });

  // The page opens at a tick that loads, and offers each cue that it was given.
  const cues = session.rows.filter((row) => row[size]).map((row) => row.slice(0, size));
  if (!cues.length) [session.rows, session.at] = [[[...session.row.slice(0, size), 1]], 0];
  const offered = cues.length > 1 ? cues.slice(0, MOST_CUES) : [];
  const write = (values) => give(Object.assign(pixelsOfCue(), values));
  return [
    html(
      "div",
      { class: "pair" },
      captioned(paintable(canvas, shape, 1, pixelsOfCue, write), "the cue: paint it"),
      result(session, shape, "what the network recalls"),
    ),
    state,
    line(
      player.button,
      button("Step", step),
      button("Damage", damage),
      button("Clear", () => give(Array(size).fill(0))),
    ),
    line(offered.map((own, k) => thumbnail(shape, own, `cue ${k + 1}`, () => give(own)))),
  ];
}

export const memory = { make, replaces: ["stepping", "answer"], folds: ["inputs", "view"] };
