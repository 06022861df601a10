// Each unit's sum against its threshold, and the editor of its weights.

import { brief, button, html, pointing, range } from "./elements.js";
import { isStep, negated, parseNumber } from "./evaluator.js";

const PAGE = 40;
const MOST_FIELDS = 256;

/** A unit's weighted sum and, for a step, how it stands to the threshold. */
export function standing(session, index) {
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
