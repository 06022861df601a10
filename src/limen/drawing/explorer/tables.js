// The truth table and the raster.

import { brief, counted, html, pointing, range } from "./elements.js";

const MOST_ROWS = 64;
const MOST_TICKS = 32;
const MOST_COLUMNS = 10;
const MOST_SIGNALS = 40;

export function truthTable(session) {
  const { data, net } = session;
  const rows = data.table.map((bits) => [...bits].map(Number));
  const outputs = net.outputSignals;
  const hidden = range(net.units.length, net.first).filter((signal) => !outputs.includes(signal));
  const table = html("table", { class: "truth" });
  let [results, wrong, lines] = [[], [], new Map()];

  const mark = () => {
    const current = session.row.join("");
    for (const [row, line] of lines) line.classList.toggle("current", data.table[row] === current);
  };
  const fill = () => {
    const pointed = session.pointed === null ? -1 : net.first + session.pointed;
    const inner =
      hidden.length <= MOST_COLUMNS ? hidden : hidden.filter((signal) => signal === pointed);
    const apart = net.first <= MOST_COLUMNS;
    const columns = [
      ...range(apart ? net.first : 0).map((signal) => ({
        signal,
        name: net.names[signal],
        kind: "given",
      })),
      ...inner.map((signal) => ({ signal, name: net.names[signal], kind: "inner" })),
      ...net.outputs
        .slice(0, 32)
        .map(([name, signal], output) => ({ signal, name, kind: "result", output })),
    ];
    const cell = (row, { signal, kind, output }) => {
      const [value, fault] = [results[row][signal], wrong[row][output]];
      const classes = [kind, value > 0 && "on", fault && "wrong"].filter(Boolean).join(" ");
      return html(
        "td",
        { class: classes, "data-signal": signal },
        brief(value) + (fault ? " ✗" : ""),
      );
    };
    const order = range(rows.length);
    if (rows.length > MOST_ROWS)
      order.sort((a, b) => wrong[b].includes(true) - wrong[a].includes(true));
    lines = new Map(
      order.slice(0, MOST_ROWS).map((row) => {
        const onclick = () => session.set(rows[row]);
        const bits = !apart && html("td", { class: "bits" }, data.table[row]);
        return [
          row,
          html(
            "tr",
            { onclick },
            bits,
            columns.map((column) => cell(row, column)),
          ),
        ];
      }),
    );
    const heads = columns.map(({ signal, name, kind }) => {
      const handlers =
        signal >= net.first && inner === hidden ? pointing(session, signal - net.first) : {};
      return html("th", { class: kind, "data-signal": signal, ...handlers }, name);
    });
    table.replaceChildren(
      html("thead", {}, html("tr", {}, !apart && html("th", {}, "inputs"), heads)),
      html("tbody", {}, [...lines.values()]),
    );
    mark();
  };

  session.on("weights", () => {
    const wanted = session.standard(rows);
    results = rows.map((row) => session.net.evaluate(row).values);
    wrong = results.map((values, row) =>
      outputs.map((signal, k) => session.differs(values[signal], wanted[row * outputs.length + k])),
    );
    const all =
      rows.length === 2 ** net.first
        ? counted(rows.length, "row")
        : counted(rows.length, "sampled row");
    const count = wrong.filter((each) => each.includes(true)).length;
    session.judge(count && `${count} of ${all}`, `all ${all}`);
    fill();
  });
  session.on("values", mark);
  session.on("pointed", () => {
    if (hidden.length > MOST_COLUMNS) fill();
    for (const cell of table.querySelectorAll("[data-signal]")) {
      cell.classList.toggle("pointed", cell.dataset.signal - net.first === session.pointed);
    }
  });
  return html("div", { class: "scroll" }, table);
}

export function raster(session) {
  const { net } = session;
  const outputs = net.outputSignals;
  const all = range(net.names.length);
  const few =
    net.first + outputs.length <= MOST_SIGNALS ? [...range(net.first), ...outputs] : outputs;
  const signals = all.length <= MOST_SIGNALS ? all : [...new Set(few)].slice(0, MOST_SIGNALS);
  const head = html("tr");
  const lines = signals.map((signal) =>
    html(
      "tr",
      signal < net.first ? {} : pointing(session, signal - net.first),
      html("th", {}, net.names[signal]),
    ),
  );
  const refill = (line, cells) =>
    line.replaceChildren(line.firstChild ?? html("th", {}, "tick"), ...cells);
  const element = html(
    "div",
    { class: "scroll" },
    html("table", { class: signals.length > 16 ? "raster dense" : "raster" }, head, lines),
  );

  session.on("values", () => {
    const { at, ticks } = session;
    const before = session.edited ? session.original.run(session.rows) : ticks;
    const differs = (tick, s) =>
      outputs.includes(s) && session.differs(ticks[tick].values[s], before[tick].values[s]);
    const start = Math.max(0, Math.min(at - MOST_TICKS + 4, ticks.length - MOST_TICKS));
    const shown = range(Math.min(MOST_TICKS, ticks.length - start), start);
    refill(
      head,
      shown.map((tick) =>
        html(
          "th",
          { class: tick === at && "current", onclick: () => session.move(tick - at) },
          tick,
        ),
      ),
    );
    signals.forEach((signal, k) => {
      const kind = signal < net.first ? "given" : outputs.includes(signal) ? "result" : "inner";
      const cell = (tick) => {
        const [on, fault] = [ticks[tick].values[signal] > 0, differs(tick, signal)];
        const classes = [
          kind,
          on && "on",
          fault && "wrong",
          tick === at && "current",
          tick > at && "later",
        ];
        const onclick = () =>
          signal < net.first ? session.toggle(signal, tick) : session.move(tick - at);
        return html(
          "td",
          { class: classes.filter(Boolean).join(" "), onclick },
          fault ? "✗" : on && "●",
        );
      };
      refill(lines[k], shown.map(cell));
    });
    const current = head.querySelector(".current");
    element.scrollLeft = Math.max(
      0,
      current.offsetLeft + 3 * current.offsetWidth - element.clientWidth,
    );
    const count = range(ticks.length).filter((tick) =>
      outputs.some((signal) => differs(tick, signal)),
    ).length;
    session.judge(
      count && `${count} of ${counted(ticks.length, "tick")}`,
      `these ${counted(ticks.length, "tick")}`,
    );
  });
  return element;
}
