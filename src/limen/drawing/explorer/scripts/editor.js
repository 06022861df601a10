// One unit's sum, term by term, with a field for each of its numbers.

import { isStep } from "./activations.js";
import { button, download, html, line, numberField, pointing, refill } from "./elements.js";
import { brief, counted, negated, parseNumber } from "./numbers.js";
import { standing, valueText } from "./standing.js";

const PAGE = 64;

function sourceLink(session, unit, k) {
  const { net } = session;
  const [name, index] = [net.sourceName(unit, k), unit.sources[k] - net.first];
  if (index < 0) return name;
  const follow = () => {
    // A delayed source is shown at the tick that it was read from.
    if (unit.delays[k] && session.at >= unit.delays[k]) session.move(-unit.delays[k]);
    session.select(index);
  };
  return button(name, follow, { class: "link", ...pointing(session, index) });
}

function termRow(session, index, k, tools) {
  const { net } = session;
  const unit = net.units[index];
  const [value, product] = [html("td"), html("td", { class: "term" })];
  const about = { "data-k": k, "aria-label": `weight from ${net.sourceName(unit, k)}` };
  const take = (number) => session.edit(index, k, number.text);
  const weight = unit.weights[k] && numberField(unit.weights[k], take, about);
  const element = html(
    "tr",
    {},
    html("th", { scope: "row" }, sourceLink(session, unit, k)),
    value,
    html("td", {}, weight ? [weight.field, weight.message] : "veto"),
    product,
    tools.term && html("td", {}, tools.term(session, index, k)),
  );
  const update = () => {
    const read = net.read(net.plans[index], k, session.now.values, session.past);
    value.textContent = brief(read);
    if (weight) product.textContent = brief(read * parseNumber(unit.weights[k]).value + 0);
    else product.textContent = read ? "turns it off" : "";
    element.classList.toggle("silent", !read);
  };
  return { element, update };
}

function constantField(session, index) {
  const unit = session.net.units[index];
  const [words, stored] = isStep(unit) ? ["threshold", negated] : ["bias", (text) => text];
  const take = (number) => session.edit(index, -1, stored(number.text));
  const { field, message } = numberField(stored(unit.bias), take, { "data-k": -1 });
  return [html("label", {}, words, field), message];
}

/** `tools.term` and `tools.unit` add controls for a connection and for the unit. */
export function editor(session, tools) {
  const element = html("fieldset", { class: "editor" });
  const outcome = html("output", { class: "outcome" });
  let terms = [];

  const update = () => {
    const { net, selected } = session;
    if (!net.units[selected]) return;
    for (const term of terms) term.update();
    const signal = net.first + selected;
    const reason = session.at < 0 ? "at the start," : `${standing(session, selected, 0).words}, so`;
    outcome.textContent = `${reason} ${net.names[signal]} = ${valueText(session, signal)}`;
  };
  const fill = (count) => {
    const { net, selected } = session;
    const unit = net.units[selected];
    element.hidden = !unit;
    if (!unit) return;
    terms = unit.sources.slice(0, count).map((_, k) => termRow(session, selected, k, tools));
    const rest = unit.sources.length - terms.length;
    const more = () => {
      fill(4 * count);
      update();
    };
    const heads = ["source", "value", "× weight", "= term"].map((word) => html("th", {}, word));
    const table = html(
      "table",
      { class: "terms" },
      html("thead", {}, html("tr", {}, heads, tools.term && html("td"))),
      html("tbody", {}, ...terms.map((term) => term.element)),
    );
    refill(
      element,
      html("legend", {}, net.names[net.first + selected], html("small", {}, unit.note)),
      terms.length > 0 && html("div", { class: "scroll" }, table),
      rest > 0 &&
        button(`Show more of the other ${counted(rest, "term")}`, more, { class: "link" }),
      line(constantField(session, selected), outcome),
      tools.unit?.(session, selected),
    );
  };
  session.on("frame", () => fill(PAGE));
  session.on("values", update);
  session.on("selected", (k) => {
    const hadFocus = element.contains(document.activeElement);
    fill(Math.max(PAGE, (k ?? 0) + 1));
    update();
    const folded = element.closest("details");
    if (folded) folded.open = true;
    element.scrollIntoView({ block: "nearest" });
    if (k !== undefined) element.querySelector(`[data-k="${k}"]`)?.select();
    if (k !== undefined || hadFocus) element.querySelector(`[data-k="${k ?? -1}"]`)?.focus();
  });
  return element;
}

export function saving(session, fields) {
  const message = html("span", { class: "refusal", role: "alert" });
  const save = () => {
    const unread = fields.querySelector('[aria-invalid="true"]');
    message.textContent = unread ? `Not saved: “${unread.value}” is not a number.` : "";
    if (unread) unread.focus();
    else download(`${session.data.name}.net`, session.source);
  };
  session.on("weights", () => message.replaceChildren());
  return line(
    button("Undo all edits", () => session.undoEdits()),
    button("Save as .net", save),
    message,
  );
}
