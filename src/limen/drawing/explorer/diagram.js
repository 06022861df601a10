// The diagram, lit by the current input and relabelled by edits.

import { brief, button, html } from "./elements.js";
import { parseNumber } from "./evaluator.js";
import { standing } from "./units.js";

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
