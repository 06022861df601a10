// What wiring by hand adds to the explorer's editor of a unit. Each control is one edit in Python.

import { ACTIVATIONS } from "../../drawing/explorer/scripts/activations.js";
import {
  button,
  checkbox,
  html,
  labelled,
  line,
  menu,
} from "../../drawing/explorer/scripts/elements.js";

const MOST_SOURCES = 500;
const KINDS = Object.keys(ACTIVATIONS).filter((kind) => ACTIVATIONS[kind].value);

/** `rewire(edit, details)` makes an edit. */
export function unitTools(rewire) {
  const term = ({ net }, index, k) => {
    const unit = net.units[index];
    const details = { source: unit.sources[k], target: net.first + index, delay: unit.delays[k] };
    const about = { class: "link wiring", "aria-label": `Cut ${net.sourceName(unit, k)}` };
    return button("×", () => rewire("cut", details), about);
  };

  const unit = ({ net }, index) => {
    const [own, target] = [net.units[index], net.first + index];
    const options = [...net.names.entries()].slice(0, MOST_SOURCES);
    const unread = options.find(([signal]) => signal !== target && !own.sources.includes(signal));
    const sources = menu(options, unread?.[0], () => {}, { "aria-label": "Source" });
    const delays = menu(
      [
        [0, "now"],
        [1, "a tick ago"],
        [2, "2 ticks ago"],
      ],
      0,
      () => {},
      { "aria-label": "When" },
    );
    const join = () =>
      rewire("join", { source: sources.selectedIndex, target, delay: delays.selectedIndex });
    const onchange = () => rewire("rename", { target, name: name.value });
    const name = html("input", {
      type: "text",
      class: "short",
      value: net.names[target],
      onchange,
    });
    const activate = (kind) => rewire("activate", { target, kind });
    const expose = (output) => rewire("expose", { target, output });
    return html(
      "div",
      { class: "wiring" },
      line("Also read", sources, delays, button("Connect", join)),
      line(
        labelled("Name", name),
        KINDS.includes(own.kind) && menu(KINDS, own.kind, activate, { "aria-label": "Activation" }),
        checkbox("an output", net.outputSignals.includes(target), expose),
        button("Remove", () => rewire("remove", { target })),
      ),
    );
  };
  return { term, unit };
}
