// The diagram that Python drew, lit by the current input and relabelled by edits.

import { button, html } from "./elements.js";
import { brief, parseNumber } from "./numbers.js";
import { standing, valueText } from "./standing.js";

const write = (group, role, text) => group.querySelector(role)?.replaceChildren(text);

export function diagram(session) {
  const element = html("div", { class: "diagram" });
  const each = (selector, act) => {
    for (const group of element.querySelectorAll(selector)) {
      act(group, Number(Object.values(group.dataset)[0]));
    }
  };
  const resize = () => {
    const large = element.classList.toggle("large");
    enlarge.setAttribute("aria-pressed", large);
    element.tabIndex = large ? 0 : -1;
  };
  const enlarge = button("Enlarge", resize, { class: "enlarge", "aria-pressed": "false" });
  let links = [];

  const choose = (signal) => {
    const { net, row } = session;
    if (signal >= net.first) session.select(signal - net.first);
    else if (net.switches[signal] || (!session.data.grid && [0, 1].includes(row[signal]))) {
      session.toggle(signal);
    } else session.tell("asked", signal);
  };
  session.on("frame", () => {
    const { net, frame } = session;
    const picture = new DOMParser().parseFromString(frame.svg, "image/svg+xml").documentElement;
    const [width, height] = ["width", "height"].map((side) => Number(picture.getAttribute(side)));
    picture.style.setProperty("--width", width);
    const long = frame.detailed && !session.data.grid && width > 900 && width > 2.2 * height;
    element.classList.toggle("long", long);
    element.classList.toggle("fine", width > 1100 || height > 600);
    enlarge.hidden = width < 700 && height < 600;
    element.replaceChildren(picture);
    links = net.units.flatMap((unit, index) => unit.sources.map((_, k) => [index, k]));
    each(".input, .unit", (group, signal) => group.addEventListener("click", () => choose(signal)));
    each(".label", (group, link) => {
      group.addEventListener("click", () => session.select(...links[link]));
    });
    each(".unit", (group, signal) => {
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
      const index = signal - net.first;
      const unit = net.units[index];
      const bias = scaled(index, unit.bias);
      group.classList.toggle("edited", unit.bias !== original.units[index].bias);
      write(group, ".threshold", (unit.kind === "strict" ? ">" : "") + brief(-bias));
      write(group, ".bias", bias ? (bias > 0 ? "+" : "") + brief(bias) : "");
    });
  });
  session.on("values", () => {
    const { net, now, past } = session;
    each(".input, .unit", (group, signal) => {
      const glow = net.glow(signal, now.values[signal]);
      const name = net.names[signal];
      group.classList.toggle("on", glow >= 0.5);
      group.style.setProperty("--glow", `${Math.round(100 * glow)}%`);
      write(group, ".value", `${name} = ${brief(now.values[signal])}`);
      if (signal < net.first) return;
      const sum = session.at < 0 ? "" : `: Σ ${standing(session, signal - net.first).sum}`;
      write(group, ".name", name + sum);
    });
    each("[data-link]", (group, link) => {
      const [index, k] = links[link] ?? [];
      group.classList.toggle("silent", k >= 0 && !net.read(net.plans[index], k, now.values, past));
    });
    each(".output", (group, index) => {
      const [name, signal] = net.outputs[index];
      group.classList.toggle("faulty", session.faults[index]);
      write(group, "text", `${name} = ${valueText(session, signal)}`);
    });
  });
  const attend = () =>
    each(".unit", (group, signal) => {
      group.classList.toggle("pointed", signal - session.net.first === session.pointed);
      group.classList.toggle("selected", signal - session.net.first === session.selected);
    });
  session.on("pointed", attend);
  session.on("selected", attend);
  return [element, enlarge];
}
