// A face shows a machine in its natural form, such as a board to play on or a text to type.
// ../../faces.py chooses one by name, and what it says of it is `session.data.face`.
//
//   make(session)   its elements. It reads `session.row`, `session.outputs` and `session.now.values`
//                   on the event "values", and calls `session.set`, `load`, `move` or `type`.
//   replaces        the usual panels that it stands for: "inputs", "stepping", "answer", "view".
//   folds           those that stay, but folded away.
//
// Its style goes in styles/faces.css.

import { board } from "./board.js";
import { memory } from "./memory.js";
import { pixels } from "./pixels.js";
import { samples } from "./samples.js";
import { tape } from "./tape.js";
import { text } from "./text.js";
import { transcript } from "./transcript.js";

export const FACES = { board, memory, pixels, samples, tape, text, transcript };
