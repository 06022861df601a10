// A network with an alphabet reads a text. The box and the result always describe the same one.

import { html, labelled, refill } from "../elements.js";

function make(session) {
  const oninput = () => session.type(box.value);
  const box = html("input", { type: "text", class: "wide", autocapitalize: "off", oninput });
  const reading = html("p", { class: "aside reading" });
  session.on("values", () => {
    if (box.value !== session.text) box.value = session.text;
    const { latency, period } = session.data;
    const characters = [...session.text];
    const count = Math.max(0, Math.floor((session.at - latency) / period) + 1);
    const part = characters.slice(0, count).join("");
    const whole = count === characters.length;
    const words = whole ? "The answer is for the whole text." : `So far it has read “${part}”.`;
    refill(reading, characters.length ? words : "The answer is for the empty text.");
  });
  return html("div", {}, labelled("text", box), reading);
}

export const text = { make, replaces: ["inputs"] };
