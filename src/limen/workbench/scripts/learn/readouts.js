// The two losses over time, and the numbers of a single step.

import { html, refill, scrolling, svg } from "../../../drawing/explorer/scripts/elements.js";
import { swatch } from "../../../drawing/explorer/scripts/labels.js";
import { apart, brief, counted, percent } from "../../../drawing/explorer/scripts/numbers.js";

const LOWERED = "The rate was lowered, since a larger step would overshoot or undo the other rows.";

export function losses() {
  const lines = ["training", "test"].map((look) => svg("path", { class: look }));
  const words = html("div", { class: "scores" });
  const frame = { viewBox: "0 -2 100 104", preserveAspectRatio: "none", role: "img" };
  const plot = svg(
    "svg",
    { class: "losses", ...frame, "aria-label": "The losses over time" },
    lines,
  );

  const extent = html("small", { class: "extent" });

  const show = (history, { training, test, plane }, descends) => {
    const top = history.reduce((most, [, a, b]) => Math.max(most, a, b), 0) || 1;
    const end = history.at(-1)?.[0] || 1;
    extent.textContent = `${descends ? "loss" : "share wrong"} by epoch, from 0 to ${brief(top)}`;
    lines.forEach((line, k) => {
      const known = history.filter((each) => each[k + 1] !== null);
      const points = known.map(
        (each) => `${(100 * each[0]) / end},${100 - (100 * each[k + 1]) / top}`,
      );
      line.setAttribute("d", points.length ? `M${points.join("L")}` : "");
    });
    const score = (name, look, colour, own) => {
      const right = plane.classes ? `${percent(own.score)} right` : `R² ${brief(own.score)}`;
      const loss = descends && html("span", {}, `loss ${brief(own.loss)}`);
      const title = html("span", {}, swatch(look, colour), name);
      return html("div", { class: name }, title, loss || html("span"), html("strong", {}, right));
    };
    refill(
      words,
      score("training", "stroke", "var(--blue)", training),
      test && score("test", "dashed", null, test),
    );
  };
  return { element: [html("div", { class: "history" }, plot, extent), words], show };
}

function table(name, heads, rows) {
  const head = html(
    "tr",
    {},
    heads.map((each) => html("th", {}, each)),
  );
  const body = rows.map((cells) =>
    html(
      "tr",
      {},
      cells.map((each) => html("td", {}, each)),
    ),
  );
  return scrolling(name, html("table", {}, html("thead", {}, head), html("tbody", {}, body)));
}

/** What one step did. The perceptron's rule has no rate, loss or gradient to show. */
export function stepReport({ place, target, rate, lowered, losses: loss, units, weights, count }) {
  const where = `the ringed row at (${place.map((value) => brief(value)).join(", ")}), whose answer is ${target}`;
  const [before, after] = loss ? apart(...loss) : [];
  const words = loss
    ? `One step of plain descent at rate ${brief(rate)}, on ${where}. Its loss went from ${before} to ${after}. Each new weight is the old one less rate × gradient.`
    : `The rule corrected its mistake on ${where}.`;
  const change = ([unit, source, old, gradient, now]) => {
    const [was, is] = old === now ? [brief(old), brief(now)] : apart(old, now);
    return [unit, source ?? "bias", was, ...(loss ? [brief(gradient)] : []), is];
  };
  const unitRow = ([name, ...numbers]) => [name, ...numbers.map((value) => brief(value))];
  const heads = ["unit", "from", "weight", ...(loss ? ["gradient"] : []), "new weight"];
  return [
    html("h2", {}, "One step"),
    html("p", {}, words),
    lowered && html("p", { class: "aside" }, LOWERED),
    html(
      "div",
      { class: "tables" },
      units && table("Units", ["unit", "sum", "value", "delta"], units.map(unitRow)),
      table("Weights", heads, weights.map(change)),
    ),
    count > weights.length &&
      html("p", { class: "aside" }, `${weights.length} of ${counted(count, "weight")}`),
  ];
}
