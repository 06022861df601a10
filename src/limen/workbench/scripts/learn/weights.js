// The weights of one unit of the learning network, as fields to type in.

import { html, line, numberField, refill } from "../../../drawing/explorer/scripts/elements.js";

const DIGITS = 3;

const rounded = (value) => Number(value.toPrecision(DIGITS));

/** `weigh(target, source, value)` sets a weight between two signals, or with no source a bias. */
export function weights(weigh) {
  const element = html("div", { class: "card weights", hidden: "" });
  let [shape, fields] = ["", []];

  const build = (unit, sources, unseen) => {
    const names = [...sources.map(({ name }) => name), "bias"];
    fields = names.map((name, k) => {
      const take = ({ value }) => weigh(unit.signal, sources[k]?.signal ?? null, value);
      return numberField("0", take, { "aria-label": sources[k] ? `weight from ${name}` : name });
    });
    const terms = fields.map(({ field, message }, k) =>
      html("label", {}, k > 0 && "+", field, names[k], message),
    );
    const rest = unseen > 0 && html("span", { class: "aside" }, `and ${unseen} more, under Wire`);
    refill(element, html("h2", {}, `${unit.name} is the ${unit.kind} of`), line(terms, rest));
  };

  /** `place` is the unit's column and row in the frame's picture, or null for none. */
  const show = (frame, place) => {
    const unit = place?.[0] > 0 && frame?.columns[place[0]]?.units[place[1]];
    element.hidden = !unit;
    if (!unit) return;
    const { units: sources, count } = frame.columns[place[0] - 1];
    const now = JSON.stringify([unit.name, unit.kind, count, sources.map(({ name }) => name)]);
    if (now !== shape) build(unit, sources, count - sources.length);
    shape = now;
    [...unit.weights, unit.bias].forEach((value, k) => {
      if (fields[k].field !== document.activeElement) fields[k].show(rounded(value));
    });
  };
  return { element, show };
}
