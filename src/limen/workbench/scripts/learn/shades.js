// The colours of the Learn screen: amber above zero and blue below, as for the two classes.

import { channels } from "../../../drawing/explorer/scripts/chart.js";
import { bytes } from "../server.js";

export const BELOW = "#0072b2";
export const ABOVE = "#e69f00";
const ZERO = 128; // in a unit's map

/** A colour as one pixel of a Uint32Array, without its opacity, which is the top byte. */
function pixel(colour) {
  const [red, green, blue] = channels(colour);
  return red | (green << 8) | (blue << 16);
}

/** A square from the bottom left. It is drawn often, so each pixel is one number and no array. */
function paintSquare(canvas, side, pixelAt) {
  if (canvas.width !== side) Object.assign(canvas, { width: side, height: side });
  const image = new ImageData(side, side);
  const pixels = new Uint32Array(image.data.buffer);
  for (let row = 0, k = 0; row < side; row++) {
    const start = (side - 1 - row) * side;
    for (let column = 0; column < side; column++) pixels[start + column] = pixelAt(k++);
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
}

const SIGNS = [BELOW, ABOVE].map(pixel);

export function paintMap(canvas, side, map, strength = 1.8) {
  const values = bytes(map);
  const opacity = (value) => (strength * Math.abs(value - ZERO)) << 24;
  paintSquare(canvas, side, (k) => SIGNS[values[k] >= ZERO ? 1 : 0] | opacity(values[k]));
}

/** Each class in its colour: the deeper the surer, unless it is to be `sharp`. */
export function paintAnswers(canvas, frame, sharp) {
  const [kinds, sure] = [bytes(frame.kinds), bytes(frame.sure)];
  const colours = frame.plane.colours.map(pixel);
  const opacity = (k) => (0.47 * (sharp ? 255 : sure[k])) << 24;
  paintSquare(canvas, frame.side, (k) => colours[kinds[k]] | opacity(k));
}

export const wipe = (canvas) => paintSquare(canvas, 1, () => 0);
