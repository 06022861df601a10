// A control for each input, and stepping through ticks, examples and updates.

import { button, html, line, menu, numberField, range } from "./elements.js";

const FOLDED = 20;
const MOST_CONTROLS = 4096;

function switchControl(session, signal) {
  const control = button("", () => session.toggle(signal), { class: "toggle" });
  session.on("values", () => {
    control.textContent = `${session.net.names[signal]} = ${session.row[signal]}`;
    control.setAttribute("aria-pressed", session.row[signal] === 1);
  });
  return control;
}

function numberControl(session, signal) {
  const take = ({ value }) => session.set({ [signal]: value });
  const { field, message, show } = numberField(String(session.row[signal]), take);
  session.on("values", () => show(session.row[signal]));
  session.on("asked", (asked) => {
    if (asked !== signal) return;
    const folded = field.closest("details");
    if (folded) folded.open = true;
    field.focus();
    field.select();
  });
  return [html("label", {}, session.net.names[signal], field), message];
}

/** A column of text is one menu, since at most one of its inputs is on. */
function categoryControl(session, { name, inputs, categories }) {
  const choose = (chosen) =>
    session.set(Object.fromEntries(inputs.map((input, k) => [input, Number(k === chosen)])));
  const control = menu([...categories.entries(), [-1, "(another)"]], null, choose);
  session.on("values", () => {
    const chosen = inputs.findIndex((input) => session.row[input]);
    control.selectedIndex = chosen < 0 ? inputs.length : chosen;
  });
  return html("label", {}, name, control);
}

export function inputs(session) {
  const { net, data } = session;
  const columns = new Map(data.categories.flatMap((own) => own.inputs.map((k) => [k, own])));
  const controls = range(Math.min(net.first, MOST_CONTROLS)).flatMap((signal) => {
    const column = columns.get(signal);
    if (column) return column.inputs[0] === signal ? [categoryControl(session, column)] : [];
    return [(net.switches[signal] ? switchControl : numberControl)(session, signal)];
  });
  const fields = html("div", { class: "line inputs" }, controls);
  if (controls.length <= FOLDED) return fields;
  return html("details", {}, html("summary", {}, `${net.first} inputs`), fields);
}

export function stepping(session) {
  const { net, data } = session;
  if (!net.clocked && data.rows.length === 1) return null;
  const place = html("output", { class: "place" });
  session.on("values", () => {
    const example = `example ${session.at + 1} of ${session.rows.length}`;
    const tick = session.at < 0 ? "before tick 0" : `tick ${session.at}`;
    place.textContent = net.clocked ? tick : example;
  });
  const clear = () => (data.alphabet ? session.type("") : session.load([session.row.map(() => 0)]));
  return line(
    button("Back", () => session.move(-1)),
    button(net.clocked ? "Step" : "Next", () => session.move(1), { class: "main" }),
    net.clocked && button("Clear", clear),
    place,
  );
}

export function scrubber(session) {
  const max = session.data.frames.length - 1;
  const caption = html("output", { class: "place" });
  const oninput = ({ target }) => session.open(target.valueAsNumber);
  session.on("frame", () => caption.replaceChildren(session.frame.caption));
  const slider = html("input", { type: "range", max, value: session.place, oninput });
  return html("div", { class: "scrubber" }, html("label", {}, "learning", slider), caption);
}
