// The raster: which signals are on at each tick.

import { classes, html, pointing, range, refill, scrolling } from "./elements.js";
import { counted } from "./numbers.js";
import { compare } from "./status.js";

const MOST_TICKS = 32;
const MOST_SIGNALS = 40;
const AHEAD = 4; // ticks that stay in view after the current one

/** Each line's signal, name and kind. Of a large network, the outputs and perhaps the inputs. */
function linesOf(net, faulty) {
  const outputs = net.outputs.map(([name, signal], output) => {
    return { signal, name, kind: "result", output };
  });
  const others = range(net.names.length)
    .filter((signal) => signal < net.first || !net.outputSignals.includes(signal))
    .map((signal) => {
      return { signal, name: net.names[signal], kind: signal < net.first ? "given" : "inner" };
    });
  const room = MOST_SIGNALS - outputs.length;
  if (room < net.first)
    return outputs.filter(({ output }) => output < MOST_SIGNALS || faulty(output));
  return [...(others.length <= room ? others : others.slice(0, net.first)), ...outputs];
}

export function raster(session) {
  const { standard, data } = session;
  const table = html("table", { class: "raster" });
  const element = scrolling("Signals at each tick", table);

  session.on("values", () => {
    const { net, at, ticks } = session;
    const outputs = ticks.map((tick) => net.outputsOf(tick));
    const wanted = standard.applies ? standard.inTime() : [];
    const faults = outputs.map((own, tick) => standard.faults(own, wanted[tick]));
    const start = Math.max(0, Math.min(at - MOST_TICKS + AHEAD, ticks.length - MOST_TICKS));
    const shown = range(Math.min(MOST_TICKS, ticks.length - start), start);
    const goTo = (tick) => () => session.move(tick - at);

    const cell = ({ signal, kind, output }, tick) => {
      const value = ticks[tick].values[signal];
      const on = kind === "given" ? value > 0 : net.glow(signal, value) >= 0.5;
      const fault = faults[tick][output];
      const time = (tick === at && "current") || (tick > at && "later");
      const flip = () => session.setAt(tick, { [signal]: 1 - value });
      const flips = kind === "given" && net.switches[signal] && !data.alphabet;
      const look = classes(kind, on && "on", fault && "wrong", time);
      const mark = fault ? "✗" : on && "●";
      return html("td", { class: look, onclick: flips ? flip : goTo(tick) }, mark);
    };
    const lines = linesOf(net, (output) => faults.some((own) => own[output]));
    const rows = lines.map((own) => {
      const handlers = own.signal < net.first ? {} : pointing(session, own.signal - net.first);
      const cells = shown.map((tick) => cell(own, tick));
      return html("tr", handlers, html("th", { scope: "row" }, own.name), cells);
    });
    const heads = shown.map((tick) =>
      html("th", { class: tick === at && "current", onclick: goTo(tick) }, tick),
    );
    table.classList.toggle("dense", lines.length > 16);
    refill(table, html("tr", {}, html("th", {}, "tick"), heads), rows);
    const current = heads[at - start];
    if (current) {
      element.scrollLeft = current.offsetLeft + 3 * current.offsetWidth - element.clientWidth;
    }
    const { count, moved } = compare(session, outputs, wanted);
    const judged = counted(wanted.filter(Boolean).length, "tick");
    session.judge({ wrong: count && `${count} of ${judged}`, tried: `these ${judged}`, moved });
  });
  return element;
}
