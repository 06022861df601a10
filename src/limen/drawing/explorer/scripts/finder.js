// Every unit and output, with its sum and value, and a search by name.

import { button, html, labelled, pointing, refill, scrolling } from "./elements.js";
import { counted } from "./numbers.js";
import { standing, valueText } from "./standing.js";

const PAGE = 40;

/** The units, and the outputs that have another name than their signal's. */
function entriesOf(net) {
  const units = net.units.map(({ note }, index) => {
    return { name: net.names[net.first + index], signal: net.first + index, note };
  });
  const aliases = net.outputs
    .filter(([name, signal]) => signal < net.first || name !== net.names[signal])
    .map(([name, signal]) => ({ name, signal, note: `the output of ${net.names[signal]}` }));
  const all = [...units, ...aliases];
  if (all.length <= PAGE) return all;
  const outputs = new Set(net.outputs.map(([name]) => name));
  const collator = new Intl.Collator("en", { numeric: true });
  return all.sort(
    (a, b) => outputs.has(b.name) - outputs.has(a.name) || collator.compare(a.name, b.name),
  );
}

function matching(entries, typed) {
  const wanted = typed.trim().toLowerCase();
  const isExact = ({ name }) => name.toLowerCase() === wanted;
  const found = entries.filter(({ name }) => name.toLowerCase().includes(wanted));
  return found.sort((a, b) => isExact(b) - isExact(a));
}

export function finder(session) {
  const entries = entriesOf(session.net);
  const [body, foot] = [html("tbody"), html("p", { class: "aside" })];
  let shown = [];

  const update = () => {
    const { net, now } = session;
    for (const { signal, row, sum, value } of shown) {
      const hasSum = signal >= net.first && session.at >= 0;
      sum.textContent = hasSum ? standing(session, signal - net.first).words : "";
      value.textContent = valueText(session, signal);
      row.classList.toggle("on", net.glow(signal, now.values[signal]) >= 0.5);
    }
  };
  const rowOf = ({ name, signal, note }) => {
    const index = signal - session.net.first;
    const handlers = index < 0 ? {} : pointing(session, index);
    const open = () => session.select(index);
    const title = index < 0 ? name : button(name, open, { class: "link", ...handlers });
    const [sum, value] = [html("td"), html("td", { class: "result" })];
    const cells = [html("th", {}, title), sum, value, html("td", { class: "note" }, note)];
    return { signal, sum, value, row: html("tr", handlers, cells) };
  };
  const fill = (count) => {
    const found = matching(entries, search.value);
    shown = found.slice(0, count).map(rowOf);
    refill(body, ...shown.map(({ row }) => row));
    const rest = found.length - shown.length;
    const more = () => fill(4 * count);
    refill(
      foot,
      !found.length && search.value && "No unit or output has that name.",
      rest > 0 &&
        button(`Show more of the other ${counted(rest, "unit")}`, more, { class: "link" }),
    );
    if (session.now) update();
  };
  const onkeydown = (event) => {
    if (event.key !== "Enter" || !shown.length) return;
    event.preventDefault();
    if (shown[0].signal >= session.net.first) session.select(shown[0].signal - session.net.first);
  };
  const search = html("input", { type: "search", oninput: () => fill(PAGE), onkeydown });
  fill(PAGE);
  session.on("values", update);
  const heads = ["unit", "sum", "value", "note"].map((word) => html("th", {}, word));
  const table = html("table", { class: "units" }, html("thead", {}, html("tr", {}, heads)), body);
  return html(
    "div",
    { class: "finder" },
    entries.length > 8 && labelled("Find a unit or an output", search),
    scrolling("Units", table),
    foot,
  );
}
