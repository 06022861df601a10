// From outputs to a class, as limen/network/labels.py has it, and the key to the classes' colours.

import { html } from "./elements.js";

/** The place of the class among `labels.names`, or -1 if no output fires and none stands for that. */
export function classOf(labels, outputs) {
  const best = outputs.reduce((a, b) => Math.max(a, b));
  const place = outputs.indexOf(best);
  if (labels.names.length > outputs.length) return best >= labels.midpoint ? place + 1 : 0;
  return labels.boolean && !best ? -1 : place;
}

/** A classifier's outputs as the 0 and 1 that they decide. Others stay as they are. */
export function decisions(labels, outputs) {
  if (!labels || labels.boolean) return outputs;
  const chosen = classOf(labels, outputs) - (labels.names.length - outputs.length);
  return outputs.map((_, k) => Number(k === chosen));
}

export const swatch = (look, colour) =>
  html("i", { class: `swatch ${look}`, style: colour && `--colour: ${colour}` });

/** A key, from [words, look, colour] entries. */
export const key = (entries) =>
  html(
    "p",
    { class: "key" },
    entries.filter(Boolean).map(([words, ...look]) => html("span", {}, swatch(...look), words)),
  );
