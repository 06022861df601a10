// Inputs that form a picture are painted, and such outputs are shown as one.

import { button, line } from "../elements.js";
import { canvasOf, captioned, paintable, show } from "./picture.js";

function given(session, shape, full) {
  const canvas = canvasOf(shape, "the inputs");
  session.on("values", () => show(canvas, shape, session.row, full));
  const [read, write] = [() => session.row, (values) => session.set(values)];
  const clear = () => write(session.row.map(() => 0));
  return [
    captioned(paintable(canvas, shape, full, read, write), "paint the inputs"),
    !session.net.clocked && button("Clear", clear),
  ];
}

export function result(session, shape, caption) {
  const canvas = canvasOf(shape, caption);
  session.on("values", () => show(canvas, shape, session.outputs));
  return captioned(canvas, caption);
}

function make(session) {
  const { inputs, outputs, full } = session.data.face;
  return line(
    inputs && given(session, inputs, full),
    outputs && result(session, outputs, "the outputs"),
  );
}

export const pixels = { make };
