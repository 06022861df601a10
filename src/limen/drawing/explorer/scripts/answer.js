// What the network says: the class if it has classes, each output by name, and what was wanted.

import { button, classes, html, pointing, refill } from "./elements.js";
import { classOf, swatch } from "./labels.js";
import { brief, counted, percent } from "./numbers.js";
import { valueText } from "./standing.js";

const FEW = 8;
const MOST_OUTPUTS = 512;

function classWords(session) {
  const { labels } = session.data;
  const place = classOf(labels, session.outputs);
  if (place < 0) return "no class";
  const own = session.outputs[place - (labels.names.length - session.outputs.length)];
  const chance = labels.chances && ` ${percent(own ?? 1 - session.outputs[0])} sure`;
  const wrong = session.faults.includes(true) && html("span", { class: "wrong" }, " ✗ wrong");
  const small = chance && html("small", {}, chance);
  return [swatch("block", session.data.colours[place]), labels.names[place], small, wrong];
}

/** Beside a real output its target and error; beside a wrong bit, the right one. */
function wantedWords(session, k) {
  const { standard, wanted, outputs, faults } = session;
  const target = wanted?.[k] ?? null;
  if (standard.specified && standard.bound) {
    if (target === null) return "the page has no target for this point";
    const error = outputs[k] - target;
    const within = Math.min(standard.bound / 20, Math.abs(Math.abs(error) - standard.bound) / 2);
    return `target ${brief(target, standard.bound / 20)}, error ${brief(error, within)}`;
  }
  return faults[k] && `${standard.specified ? "should be" : "was"} ${brief(target)}`;
}

function outputChip(session, k) {
  const { net, faults } = session;
  const [name, signal] = net.outputs[k];
  const words = `${name} = ${valueText(session, signal)}${faults[k] ? " ✗" : ""}`;
  const lit = net.boolean[signal] && session.outputs[k] > 0;
  const look = { class: classes("chip", lit && "on", faults[k] && "wrong") };
  const index = signal - net.first;
  if (index < 0) return html("span", look, words);
  return button(words, () => session.select(index), { ...look, ...pointing(session, index) });
}

export function answer(session) {
  const { net, data } = session;
  const named = data.labels?.named;
  const many = net.outputs.length > FEW;
  const headline = html("output", { class: "answer" });
  const aside = html("p", { class: "aside wanted" });
  const chips = html("div", { class: "chips" });

  session.on("values", () => {
    const places = [...net.outputs.keys()];
    const wrong = places.filter((k) => session.faults[k]);
    const pair = (k) => `${net.outputs[k][0]} = ${valueText(session, net.outputSignals[k])}`;
    const remarks = (many ? wrong.slice(0, FEW) : places)
      .map((k) => [net.outputs[k][0], wantedWords(session, k)])
      .filter(([, words]) => words && !named)
      .map(([name, words]) => `${name}: ${words}`);
    aside.textContent = remarks.join("; ");
    headline.classList.toggle("wrong", wrong.length > 0 && !named);
    if (named) refill(headline, classWords(session));
    else if (!many) headline.textContent = places.map(pair).join(", ");
    else {
      const faulty = wrong.length ? `, ${wrong.length} wrong` : "";
      headline.textContent = counted(places.length, "output") + faulty;
    }
    if (!many && !(named && places.length > 1)) return;
    const order = places.length > MOST_OUTPUTS ? [...new Set([...wrong, ...places])] : places;
    refill(chips, ...order.slice(0, MOST_OUTPUTS).map((k) => outputChip(session, k)));
  });
  return html("div", { class: "outputs" }, headline, aside, chips);
}
