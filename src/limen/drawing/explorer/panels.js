// The diagram, the inputs, the units and the editor. Each takes the session and gives an element.

import { brief, button, html, pointing, range } from "./elements.js";
import { isStep, negated, parseNumber } from "./evaluator.js";

const PAGE = 40;
const MOST_FIELDS = 256;

/** A unit's weighted sum and, for a step, how it stands to the threshold. */
function standing(session, index) {
  const { net, now, past } = session;
  const unit = net.units[index];
  if (!isStep(unit))
    return { sum: brief(now.sums[index]), words: `${unit.kind}(${brief(now.sums[index])})` };
  const [bias, scale] = [parseNumber(unit.bias).value, 10 ** unit.scale];
  const vetoed = net.vetoed(index, now.values, past);
  const reached = unit.kind === "strict" ? now.sums[index] > 0 : now.sums[index] >= 0;
  const sign = (unit.kind === "strict" ? "≤>" : "<≥")[Number(reached)];
  const sum = brief((now.sums[index] - bias) / scale);
  return { sum, words: `${sum} ${sign} ${brief(-bias / scale)}${vetoed ? ", vetoed" : ""}` };
}

export function diagram(session) {
  const element = html("div", { class: "diagram" });
  const each = (selector, act) => {
    for (const group of element.querySelectorAll(selector)) {
      act(group, Number(Object.values(group.dataset)[0]));
    }
  };
  const write = (group, role, text) => group.querySelector(role)?.replaceChildren(text);
  const onclick = () => enlarge.setAttribute("aria-pressed", element.classList.toggle("large"));
  const enlarge = button("Enlarge", onclick, { class: "enlarge", "aria-pressed": "false" });
  let links = [];

  session.on("frame", () => {
    const { net } = session;
    const picture = new DOMParser().parseFromString(
      session.frame.svg,
      "image/svg+xml",
    ).documentElement;
    const [width, height] = ["width", "height"].map((side) => Number(picture.getAttribute(side)));
    picture.style.setProperty("--width", width);
    element.classList.toggle("long", width > 900 && width > 2.2 * height);
    element.classList.toggle("fine", width > 1500 || height > 900);
    enlarge.hidden = width < 700 && height < 700;
    element.replaceChildren(picture);
    links = net.units.flatMap((unit, index) => unit.sources.map((_, k) => [index, k]));
    each(".input", (group, signal) =>
      group.addEventListener("click", () => session.toggle(signal)),
    );
    each(".label", (group, link) =>
      group.addEventListener("click", () => session.select(...links[link])),
    );
    each(".unit", (group, signal) => {
      group.addEventListener("click", () => session.select(signal - net.first));
      group.addEventListener("pointerenter", () => session.point(signal - net.first));
      group.addEventListener("pointerleave", () => session.point(null));
    });
  });
  session.on("weights", () => {
    const { net, original } = session;
    const scaled = (index, text) => parseNumber(text).value / 10 ** net.units[index].scale;
    each("[data-link]", (group, link) => {
      const [index, k] = links[link] ?? [];
      const text = net.units[index]?.weights[k];
      if (!text) return;
      group.classList.toggle("edited", text !== original.units[index].weights[k]);
      group.classList.toggle("minus", text[0] === "-");
      write(group, ".weight", brief(scaled(index, text)));
    });
    each(".unit", (group, signal) => {
      const [unit, bias] = [
        net.units[signal - net.first],
        scaled(signal - net.first, net.units[signal - net.first].bias),
      ];
      group.classList.toggle("edited", unit.bias !== original.units[signal - net.first].bias);
      write(group, ".threshold", (unit.kind === "strict" ? ">" : "") + brief(-bias));
      write(group, ".bias", bias ? (bias > 0 ? "+" : "") + brief(bias) : "");
    });
  });
  session.on("values", () => {
    const { net, now, past } = session;
    each(".input, .unit", (group, signal) => {
      const [index, value] = [signal - net.first, now.values[signal]];
      group.classList.toggle("on", value > 0 && (index >= 0 || net.boolean[signal] === 1));
      write(group, ".value", `${net.names[signal]} = ${brief(value)}`);
      if (index >= 0)
        write(group, ".name", `${net.names[signal]}: Σ ${standing(session, index).sum}`);
    });
    each("[data-link]", (group, link) => {
      const [index, k] = links[link] ?? [];
      group.classList.toggle("silent", k >= 0 && !net.read(net.plans[index], k, now.values, past));
    });
    each(".output", (group, index) => {
      const [name, signal] = net.outputs[index];
      write(group, "text", `${name} = ${brief(now.values[signal])}`);
    });
  });
  session.on("pointed", () =>
    each(".unit", (group, signal) =>
      group.classList.toggle("pointed", signal - session.net.first === session.pointed),
    ),
  );
  return [element, enlarge];
}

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
  const [inputs, outputs] = [range(net.first), net.outputs.map(([, signal]) => signal)];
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

export function remark(session) {
  const element = html("p", { class: "remark" });
  const update = () => {
    const { net, pointed } = session;
    const note = net.units[pointed]?.note;
    element.textContent =
      pointed === null
        ? "Point at a unit to see what it does, and choose it to edit its weights."
        : `${net.names[net.first + pointed]}${note ? ` (${note})` : ""}: ${standing(session, pointed).words}`;
  };
  session.on("values", update);
  session.on("pointed", update);
  return element;
}

export function unitList(session) {
  const body = html("tbody");
  const count = session.net.units.length;
  let shown = [];
  const update = () => {
    for (const { index, row, sum, value } of shown) {
      const own = session.now.values[session.net.first + index];
      [sum.textContent, value.textContent] = [standing(session, index).words, brief(own)];
      row.className = own > 0 ? "on" : "";
    }
  };
  const turn = (start) => {
    shown = range(Math.min(PAGE, count - start), start).map((index) => {
      const { net } = session;
      const [sum, value, handlers] = [
        html("td"),
        html("td", { class: "result" }),
        pointing(session, index),
      ];
      const name = button(net.names[net.first + index], () => session.select(index), handlers);
      const note = html("td", { class: "note" }, net.units[index].note);
      return {
        index,
        sum,
        value,
        row: html("tr", handlers, html("th", {}, name), sum, value, note),
      };
    });
    body.replaceChildren(...shown.map(({ row }) => row));
  };
  turn(0);
  session.on("values", update);
  const pages = range(Math.ceil(count / PAGE)).map((k) =>
    html("option", { value: k * PAGE }, `${k * PAGE + 1} to ${Math.min(count, (k + 1) * PAGE)}`),
  );
  const onchange = ({ target }) => {
    turn(Number(target.value));
    update();
  };
  const head = html(
    "tr",
    {},
    ["unit", "sum", "value", ""].map((word) => html("th", {}, word)),
  );
  return html(
    "div",
    {},
    count > PAGE && html("label", {}, "units", html("select", { onchange }, pages)),
    html(
      "div",
      { class: "scroll" },
      html("table", { class: "units" }, html("thead", {}, head), body),
    ),
  );
}

export function editor(session) {
  const fields = html("fieldset", { class: "editor" });
  const field = (label, index, k, text, stored = (own) => own) => {
    const oninput = ({ target }) => {
      const number = parseNumber(target.value);
      target.setAttribute("aria-invalid", !number);
      if (number) session.edit(index, k, stored(number.text));
    };
    const title = "A number, such as -2, 0.5 or 1/3";
    return html(
      "label",
      {},
      label,
      html("input", { type: "text", value: text, title, "data-k": k, oninput }),
    );
  };
  const fill = (focus) => {
    const { net, selected } = session;
    const unit = net.units[selected];
    if (!unit) return;
    const weights = unit.weights
      .slice(0, MOST_FIELDS)
      .map((text, k) => text && field(net.sourceName(unit, k), selected, k, text));
    const last = isStep(unit)
      ? field("threshold", selected, -1, negated(unit.bias), negated)
      : field("bias", selected, -1, unit.bias);
    const which =
      unit.weights.length > MOST_FIELDS ? `The first ${MOST_FIELDS} weights` : "The weights";
    fields.replaceChildren(
      html("legend", {}, `${which} of ${net.names[net.first + selected]}`),
      html("div", { class: "line" }, weights, last),
    );
    if (focus === undefined) return;
    fields.closest("details").open = true;
    fields.querySelector(`[data-k="${focus}"]`)?.select();
  };
  session.on("frame", () => fill());
  session.on("selected", fill);
  const save = () => {
    const href = URL.createObjectURL(
      new Blob([session.net.text(session.edited)], { type: "application/octet-stream" }),
    );
    html("a", { href, download: `${session.data.name}.net` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  const actions = [
    button("Undo all edits", () => session.open(session.place)),
    button("Save as .net", save),
  ];
  return html("div", {}, fields, html("div", { class: "line" }, actions));
}
