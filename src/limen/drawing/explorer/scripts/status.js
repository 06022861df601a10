// The verdict, and what the page itself has found. Only a prover or a whole table says "all".

import { button, html, refill } from "./elements.js";
import { brief } from "./numbers.js";

/** What the page found by trying inputs: [whether it is a fault, words]. */
function found(session) {
  const { finding, standard, witness } = session;
  if (!finding || !standard.applies) return [false, ""];
  const { wrong, tried, whole, moved } = finding;
  if (standard.measures) return [false, `The outputs moved by up to ${brief(moved)}.`];
  if (wrong && !standard.specified && standard.bound) {
    const bound = brief(standard.bound);
    return [true, `Moved by up to ${brief(moved)}, so it may be past its bound of ${bound}.`];
  }
  if (wrong && standard.specified && standard.bound) {
    return [true, `Past its bound of ${brief(standard.bound)} on ${wrong}.`];
  }
  if (wrong) return [true, `Differs from ${standard.name} on ${wrong}.`];
  if (witness?.stillFails(session)) return [true, "Still wrong at the counterexample."];
  if (session.faults?.includes(true)) return [true, `Differs from ${standard.name} here.`];
  if (whole) return [false, `Agrees with ${standard.name} on ${tried}.`];
  return [false, `No difference from ${standard.name} on ${tried}, which is no proof.`];
}

export function status(session) {
  const element = html("p", { class: "status", role: "status" });
  const update = () => {
    const { data, witness } = session;
    const current = data.live || (!session.edited && session.place === data.frames.length - 1);
    const verdict = current ? session.verdict : null;
    const [fault, words] = verdict?.status === "proved" ? [false, ""] : found(session);
    const word = verdict?.status ?? (session.edited && !data.live ? "edited" : "");
    element.className = `status ${word}`;
    element.classList.toggle("wrong", fault || word === "refuted");
    const away = witness && !witness.at(session) && (verdict || witness.stillFails(session));
    refill(
      element,
      word && html("strong", { class: "pill" }, word),
      " ",
      verdict?.text && html("span", {}, `${verdict.text}. `),
      (fault || !verdict) && words && html("span", {}, words),
      verdict?.more,
      away && button("Show the counterexample", () => session.showWitness(), { class: "link" }),
    );
  };
  session.on("judged", update);
  session.on("values", update);
  return element;
}

/** Mark the outputs on some probes: for each, whether it is wrong; and the largest change. */
export function compare(session, outputs, wanted) {
  const wrong = outputs.map((own, k) => session.standard.isWrong(own, wanted[k]));
  let moved = 0;
  outputs.forEach((own, k) => {
    for (const [place, value] of own.entries()) {
      moved = Math.max(moved, Math.abs(value - (wanted[k]?.[place] ?? value)));
    }
  });
  return { wrong, moved, count: wrong.filter(Boolean).length };
}
