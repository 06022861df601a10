// An edited network in the text form, as limen/syntax/text_writer.py writes it.

import { isStep } from "./activations.js";
import { negated } from "./numbers.js";

function sumText(net, unit, constants) {
  const products = unit.weights.flatMap((text, k) =>
    text ? [`${text}*${net.sourceName(unit, k, net.quoted)}`.replace(/^(-?)1\*/, "$1")] : [],
  );
  const [first = "0", ...others] = [...products, ...constants];
  const signed = others.map((term) => (term[0] === "-" ? `- ${term.slice(1)}` : `+ ${term}`));
  return [first, ...signed].join(" ");
}

function definition(net, index) {
  const unit = net.units[index];
  if (isStep(unit)) {
    const vetoes = net.plans[index].vetoes.map((k) => net.sourceName(unit, k, net.quoted));
    const unless = vetoes.length ? ` unless ${vetoes.join(", ")}` : "";
    const sign = unit.kind === "strict" ? ">" : ">=";
    return `${sumText(net, unit, [])} ${sign} ${negated(unit.bias)}${unless}`;
  }
  const sums = net.units
    .slice(index, unit.end)
    .map((own) => sumText(net, own, own.bias === "0" ? [] : [own.bias]));
  return unit.kind === "linear" ? sums[0] : `${unit.kind}(${sums.join(", ")})`;
}

/** An edit voids the claim of a bound on the error. */
export function textForm(net, edited) {
  const lines = [];
  for (let index = 0; index < net.units.length; index = net.units[index].end) {
    const { end, note } = net.units[index];
    const names = net.quoted.slice(net.first + index, net.first + end).join(", ");
    lines.push(`${names} = ${definition(net, index)}${note ? `  # ${note}` : ""}`);
  }
  const tail = net.tail.filter((line) => !(edited && line.startsWith("error:")));
  return `${[...net.head, ...lines, ...tail].join("\n")}\n`;
}
