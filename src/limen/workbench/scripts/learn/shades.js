// The colours of the Learn screen: amber above zero and blue below, as for the two classes.

import { channels, paint } from "../../../drawing/explorer/scripts/chart.js";
import { bytes } from "../server.js";

export const BELOW = "#0072b2";
export const ABOVE = "#e69f00";
const SIGNS = [BELOW, ABOVE].map(channels);

export const shade = (colour, opacity) => [colour[0], colour[1], colour[2], opacity];

/** A unit's map, in which 128 is zero. */
export function paintMap(canvas, side, map, strength = 1.8) {
  const values = bytes(map);
  const colour = (k) =>
    shade(SIGNS[Number(values[k] >= 128)], strength * Math.abs(values[k] - 128));
  paint(canvas, side, side, colour);
}
