// The weights as wires between the units: on a canvas, since all of them change in every frame.

import { html } from "../../../drawing/explorer/scripts/elements.js";
import { ABOVE, BELOW } from "./shades.js";

const WIDEST = 4;
const INSET = 18; // pixels from a unit's middle to its side, so that no wire passes under another unit
const STRONG = 2; // a weight this large is the widest, unless its layer has a larger one

/** `show(columns, place)` draws them, where `place(column, row)` gives shares of the picture. */
export function wires() {
  const element = html("canvas", { class: "wires" });
  const context = element.getContext("2d");
  let [width, height, last] = [0, 0, null];

  const show = (columns, place) => {
    last = [columns, place];
    context.clearRect(0, 0, width, height);
    columns.forEach(({ units }, k) => {
      const most = Math.max(STRONG, ...units.flatMap(({ strengths }) => strengths.map(Math.abs)));
      units.forEach(({ strengths }, row) => {
        strengths.forEach((strength, source) => {
          const [from, to] = [place(k - 1, source), place(k, row)];
          const share = Math.abs(strength) / most;
          context.strokeStyle = strength > 0 ? ABOVE : BELOW;
          context.lineWidth = Math.max(0.9, WIDEST * share ** 1.5);
          context.globalAlpha = 0.9 * Math.sqrt(share);
          context.beginPath();
          context.moveTo(from[0] * width + INSET, from[1] * height);
          context.lineTo(to[0] * width - INSET, to[1] * height);
          context.stroke();
        });
      });
    });
  };
  new ResizeObserver(([{ contentRect }]) => {
    ({ width, height } = contentRect);
    Object.assign(element, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    context.scale(devicePixelRatio, devicePixelRatio);
    if (last) show(...last);
  }).observe(element);
  return { element, show };
}
