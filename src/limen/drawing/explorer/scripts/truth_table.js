// The truth table: every row of a small network, and else a sample with the wrong rows first.

import { classes, html, pointing, range, refill, scrolling } from "./elements.js";
import { brief, counted } from "./numbers.js";
import { compare } from "./status.js";

const MOST_ROWS = 64;
const MOST_COLUMNS = 10;
const MOST_OUTPUTS = 32;

export function truthTable(session) {
  const { data, net, standard } = session;
  const tried = new Set(data.table);
  const hidden = range(net.units.length, net.first).filter((s) => !net.outputSignals.includes(s));
  const apart = net.first <= MOST_COLUMNS;
  const table = html("table", { class: "truth" });
  let [results, lines] = [[], new Map()];

  const columnsNow = () => {
    const pointed = session.pointed === null ? -1 : net.first + session.pointed;
    const inner = hidden.length <= MOST_COLUMNS ? hidden : hidden.filter((s) => s === pointed);
    const named = (kind) => (signal) => ({ signal, name: net.names[signal], kind });
    const outputs = net.outputs.map(([name, signal], output) => {
      return { signal, name, kind: "result", output };
    });
    // Of many outputs, those that are wrong somewhere come first, and none of them is left out.
    const faulty = outputs.filter(({ output }) => results.some((row) => row.faults[output]));
    const many = [...new Set([...faulty, ...outputs.slice(0, MOST_OUTPUTS)])];
    return [
      ...range(apart ? net.first : 0).map(named("given")),
      ...inner.map(named("inner")),
      ...(outputs.length > MOST_COLUMNS ? many : outputs),
    ];
  };
  const cell = ({ values, faults }, { signal, kind, output }) => {
    const lit = session.net.glow(signal, values[signal]) >= 0.5;
    const look = classes(kind, lit && "on", faults[output] && "wrong");
    const words = brief(values[signal]) + (faults[output] ? " ✗" : "");
    return html("td", { class: look, "data-signal": signal }, words);
  };
  const mark = () => {
    const current = session.row.join("");
    for (const [bits, row] of lines) row.classList.toggle("current", bits === current);
  };
  const fill = () => {
    const columns = columnsNow();
    const rank = ({ bits, faults }) => 2 * faults.includes(true) + (bits === session.row.join(""));
    const whole = results.length <= MOST_ROWS;
    const shown = whole ? results : [...results].sort((a, b) => rank(b) - rank(a));
    const rowOf = (result) => {
      const bits = !apart && html("td", { class: "bits" }, result.bits);
      const cells = columns.map((column) => cell(result, column));
      return html("tr", { onclick: () => session.set(result.row) }, bits, cells);
    };
    lines = new Map(shown.slice(0, MOST_ROWS).map((result) => [result.bits, rowOf(result)]));
    const heads = columns.map(({ signal, name, kind }) => {
      const steady = signal >= net.first && hidden.length <= MOST_COLUMNS;
      const handlers = steady ? pointing(session, signal - net.first) : {};
      return html("th", { class: kind, "data-signal": signal, ...handlers }, name);
    });
    refill(
      table,
      !whole && html("caption", {}, `${MOST_ROWS} of the ${counted(results.length, "row")} tried`),
      html("thead", {}, html("tr", {}, !apart && html("th", {}, "inputs"), heads)),
      html("tbody", {}, [...lines.values()]),
    );
    mark();
  };
  const tabulate = () => {
    const known = session.witness?.rows[0];
    if (known?.every((bit) => bit === 0 || bit === 1)) tried.add(known.join(""));
    const rows = [...tried].map((bits) => [...bits].map(Number));
    const wanted = standard.applies ? standard.on(rows) : [];
    results = rows.map((row, k) => {
      const found = session.net.evaluate(row);
      const outputs = net.outputsOf(found);
      const faults = standard.faults(outputs, wanted[k]);
      return { row, bits: row.join(""), values: found.values, outputs, faults };
    });
    const outputs = results.map((each) => each.outputs);
    const { count, moved } = compare(session, outputs, wanted);
    const whole = rows.length === 2 ** net.first;
    const all = counted(rows.length, whole ? "row" : "sampled row");
    const wrong = count && `${count} of ${all}`;
    session.judge({ wrong, tried: whole ? `all ${all}` : all, whole, moved });
    fill();
  };

  session.on("weights", tabulate);
  session.on("values", () => {
    const bits = session.row.join("");
    if (tried.has(bits) || !session.faults.includes(true)) return mark();
    tried.add(bits); // a wrong row that the user came upon is never forgotten
    return tabulate();
  });
  session.on("pointed", () => {
    if (hidden.length > MOST_COLUMNS) fill();
    for (const each of table.querySelectorAll("[data-signal]")) {
      each.classList.toggle("pointed", each.dataset.signal - net.first === session.pointed);
    }
  });
  return scrolling("Truth table", table);
}
