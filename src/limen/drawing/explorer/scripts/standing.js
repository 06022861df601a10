// How a unit's sum stands to its threshold, in words that are true however they are rounded.

import { activationOf } from "./activations.js";
import { html } from "./elements.js";
import { apart, brief, parseNumber } from "./numbers.js";

/** A signal's value. An output has as many digits as its bound on the error needs. */
export function valueText(session, signal) {
  const { net, now, standard } = session;
  const bounded = standard.bound && net.outputSignals.includes(signal);
  return brief(now.values[signal], bounded ? standard.bound / 20 : undefined);
}

/** The weighted sum alone, and with its comparison. `power` of ten is taken out of both sides. */
export function standing(session, index, power = session.net.units[index].scale) {
  const { net, now, past } = session;
  const unit = net.units[index];
  const activation = activationOf(unit);
  const excess = now.sums[index];
  if (!activation.signs) {
    const sum = unit.kind === "linear" ? valueText(session, net.first + index) : brief(excess);
    return { sum, words: unit.kind === "linear" ? sum : `${unit.kind}(${sum})` };
  }
  const threshold = -parseNumber(unit.bias).value;
  let [sum, least] = apart((excess + threshold) / 10 ** power, threshold / 10 ** power);
  // No float lies between the two, so the difference is written out.
  if (sum === least && excess) sum += ` ${excess > 0 ? "+" : "−"} ${brief(Math.abs(excess))}`;
  const veto = net.vetoed(index, now.values, past) ? ", vetoed" : "";
  return { sum, words: `${sum} ${activation.signs[activation.value(excess)]} ${least}${veto}` };
}

export function remark(session) {
  const element = html("p", { class: "remark" });
  const update = () => {
    const { net, pointed } = session;
    if (!net.units[pointed]) {
      element.textContent = session.frame.detailed
        ? "Point at a unit to see what it does. Choose it to edit its weights."
        : "Too large to draw unit by unit. Find any unit below, and edit its weights.";
      return;
    }
    const note = net.units[pointed].note && ` (${net.units[pointed].note})`;
    const words = standing(session, pointed).words;
    element.textContent = `${net.names[net.first + pointed]}${note}: ${words}`;
  };
  session.on("values", update);
  session.on("pointed", update);
  return element;
}
