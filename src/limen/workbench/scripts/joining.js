// Joining on the diagram: drag from a signal to a unit, or press one and then the other.

import { svg } from "../../drawing/explorer/scripts/elements.js";

const SLIP = 8; // pixels that a press may move and still be a click

const signalAt = (element) => {
  const group = element?.closest(".diagram :is(.input, .unit)");
  return group ? { group, signal: Number(group.dataset.signal) } : null;
};

/** `join(source, target)` is called with signals. `told(words)` says what to press next. */
export function joining(stage, isActive, join, told) {
  let [armed, source, dragged] = [false, null, false];

  const arm = (on) => {
    source?.group.classList.remove("source");
    [armed, source] = [on, null];
    stage.classList.toggle("joining", on);
    told(on ? "Press the input or unit that the connection starts at." : "");
  };
  const onclick = (event) => {
    const found = signalAt(event.target);
    if (dragged || (armed && found)) event.stopPropagation();
    if (dragged || !armed || !found) return;
    if (source) {
      join(source.signal, found.signal);
      arm(false);
    } else {
      source = found;
      found.group.classList.add("source");
      told("Now press the unit that it leads to.");
    }
  };
  const onpointerdown = (press) => {
    const from = signalAt(press.target);
    dragged = false;
    if (!from || !isActive() || press.pointerType === "touch") return; // a finger scrolls
    const picture = from.group.ownerSVGElement;
    const inPicture = ({ clientX, clientY }) =>
      new DOMPoint(clientX, clientY).matrixTransform(picture.getScreenCTM().inverse());
    const [start, band] = [inPicture(press), svg("path", { class: "rubber" })];
    const over = new AbortController();
    const follow = (event) => {
      dragged ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > SLIP;
      const end = inPicture(event);
      band.setAttribute("d", `M${start.x},${start.y}L${end.x},${end.y}`);
      if (dragged && !band.isConnected) picture.append(band);
    };
    const drop = (event) => {
      over.abort();
      band.remove();
      const to = dragged && signalAt(event.target);
      if (to && to.signal !== from.signal) join(from.signal, to.signal);
      else if (to) dragged = false;
    };
    document.addEventListener("pointermove", follow, { signal: over.signal });
    document.addEventListener("pointerup", drop, { signal: over.signal });
  };
  stage.addEventListener("click", onclick, { capture: true });
  stage.addEventListener("pointerdown", onpointerdown);
  return { toggle: () => arm(!armed), stop: () => arm(false) };
}
