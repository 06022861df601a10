// Setting the inputs, stepping through ticks or updates, and reading the outputs.

import { brief, button, html, range } from "./elements.js";

/** Signals as the pixels of a square picture, if their number suits one. */
function picture(session, signals, label, paint) {
  const side = Math.sqrt(signals.length);
  if (side < 4 || !Number.isInteger(side)) return null;
  const cells = signals.map((signal) =>
    html("span", paint ? { onclick: () => paint(signal) } : {}),
  );
  session.on("values", () => {
    const full = signals.reduce((most, signal) => Math.max(most, session.now.values[signal]), 1);
    for (const [k, cell] of cells.entries()) {
      cell.style.opacity = 0.08 + session.now.values[signals[k]] / full;
    }
  });
  const style = `grid-template-columns: repeat(${side}, 1fr)`;
  return html(
    "figure",
    {},
    html("div", { class: "pixels", style }, cells),
    html("figcaption", {}, label),
  );
}

function inputControl(session, signal) {
  const name = session.net.names[signal];
  if (session.net.boolean[signal]) {
    const control = button("", () => session.toggle(signal), { class: "toggle" });
    session.on("values", () => {
      control.textContent = `${name} = ${session.row[signal]}`;
      control.setAttribute("aria-pressed", session.row[signal] === 1);
    });
    return control;
  }
  const oninput = () =>
    Number.isFinite(field.valueAsNumber) && session.set({ [signal]: field.valueAsNumber });
  const field = html("input", { type: "number", step: "any", oninput });
  session.on("values", () => {
    if (field.valueAsNumber !== session.row[signal]) field.value = session.row[signal];
  });
  return html("label", {}, name, field);
}

function stepping(session) {
  const { net, data } = session;
  if (!net.clocked && data.rows.length === 1) return null;
  const place = html("output", { class: "place" });
  session.on("values", () => {
    place.textContent = net.clocked
      ? `tick ${session.at}`
      : `example ${session.at + 1} of ${data.rows.length}`;
  });
  const encode = (character) =>
    data.alphabet.map((spans) =>
      Number(
        spans.some(([a, b]) => a <= character.codePointAt(0) && character.codePointAt(0) <= b),
      ),
    );
  const oninput = ({ target }) => target.value && session.load([...target.value].map(encode));
  return html(
    "div",
    { class: "line" },
    button("Back", () => session.move(-1)),
    button(net.clocked ? "Step" : "Next", () => session.move(1), { class: "main" }),
    net.clocked && button("Clear", () => session.load([session.row.map(() => 0)])),
    place,
    data.alphabet && html("label", {}, "text", html("input", { type: "text", oninput })),
  );
}

export function controls(session) {
  const { net, data } = session;
  const [inputs, outputs] = [range(net.first), net.outputSignals];
  const full = data.rows.reduce((most, row) => row.reduce((a, b) => Math.max(a, b), most), 1);
  const paint = (signal) => session.set({ [signal]: session.row[signal] ? 0 : full });
  const pictures = [
    picture(session, inputs, "inputs", paint),
    picture(session, outputs, "outputs"),
  ];
  const fields = html(
    "div",
    { class: "line inputs" },
    inputs.slice(0, 4096).map((s) => inputControl(session, s)),
  );
  const answer = html("output", { class: "answer", "aria-live": "polite" });
  session.on("values", () => {
    const values = outputs.map((signal) => session.now.values[signal]);
    const texts = net.outputs.slice(0, 32).map(([name], k) => `${name} = ${brief(values[k])}`);
    if (outputs.length > 32) texts.push("…");
    const several = data.classes?.length === outputs.length && outputs.length > 1;
    const best = values.indexOf(values.reduce((a, b) => Math.max(a, b)));
    const on = net.outputs.filter((_, k) => values[k]).map(([name]) => name);
    const bits = outputs.length > 8 && outputs.every((signal) => net.boolean[signal]);
    answer.textContent = several
      ? `class ${data.classes[best]}`
      : bits
        ? `on: ${on.join(", ") || "none"}`
        : texts.join(", ");
  });
  return html(
    "div",
    { class: "controls" },
    net.first > 20
      ? html("details", {}, html("summary", {}, `${net.first} inputs`), fields)
      : fields,
    stepping(session),
    pictures.some(Boolean) && html("div", { class: "line" }, pictures),
    !pictures[1] && answer,
  );
}

export function scrubber(session) {
  const max = session.data.frames.length - 1;
  const caption = html("output", { class: "place" });
  const oninput = ({ target }) => session.open(target.valueAsNumber);
  session.on("frame", () => caption.replaceChildren(session.frame.caption));
  return html(
    "label",
    { class: "line scrubber" },
    "learning",
    html("input", { type: "range", max, value: max, oninput }),
    caption,
  );
}
