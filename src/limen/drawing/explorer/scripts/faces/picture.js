// Values as a picture, and painting one by the pointer or the keys.
// A shape is the height, the width and the channels, and values run along the rows.

import { paint } from "../chart.js";
import { html, range } from "../elements.js";

const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
const FINE = 20; // a picture with this many rows is painted with a wider brush

export const brightest = (values) => values.reduce((a, b) => Math.max(a, b), 1);

export function canvasOf([height, width], description) {
  const style = `aspect-ratio: ${width} / ${height}`;
  return html("canvas", { class: "pixels", style, role: "img", "aria-label": description });
}

/** 0 is black, and `full` is white. */
export function show(canvas, [height, width, depth], values, full = brightest(values)) {
  paint(canvas, width, height, (k) => {
    const start = depth * ((height - 1 - Math.floor(k / width)) * width + (k % width));
    const level = (channel) => (255 * values[start + (depth < 3 ? 0 : channel)]) / full;
    return [level(0), level(1), level(2), 255];
  });
  return canvas;
}

export const captioned = (picture, caption) =>
  html("figure", {}, picture, html("figcaption", {}, caption));

/** A small picture that can be chosen. */
export function thumbnail(shape, values, description, onclick) {
  const picture = show(canvasOf(shape, description), shape, values);
  return html("button", { type: "button", class: "thumbnail", onclick }, picture);
}

/**
 * Let a canvas be painted. `read` gives its values, and `write` takes changes as {place: value}.
 * A stroke that starts on a lit pixel rubs out. The arrow keys move a cursor, and Space turns it.
 */
export function paintable(canvas, [height, width, depth], full, read, write) {
  let [cursor, ink] = [[0, 0], full];
  const marker = html("span", { class: "cursor" });
  const brush = range(height < FINE ? 1 : 2);
  const placeOf = (row, column) =>
    depth * (Math.min(row, height - 1) * width + Math.min(column, width - 1));

  const goTo = (row, column) => {
    cursor = [Math.min(Math.max(row, 0), height - 1), Math.min(Math.max(column, 0), width - 1)];
    const [top, left] = [(100 * cursor[0]) / height, (100 * cursor[1]) / width];
    marker.style = `top: ${top}%; left: ${left}%; width: ${100 / width}%; height: ${100 / height}%`;
  };
  const dip = () => {
    ink = read()[placeOf(...cursor)] > full / 2 ? 0 : full;
  };
  const under = () =>
    brush.flatMap((down) => brush.map((across) => placeOf(cursor[0] + down, cursor[1] + across)));
  const apply = (pixels) => {
    const values = read();
    const places = pixels.flatMap((place) => range(depth, place));
    const changed = places.filter((place) => values[place] !== ink);
    if (changed.length) write(Object.fromEntries(changed.map((place) => [place, ink])));
  };
  const pointed = (event) => {
    const box = canvas.getBoundingClientRect();
    const row = Math.floor(((event.clientY - box.top) / box.height) * height);
    return [row, Math.floor(((event.clientX - box.left) / box.width) * width)];
  };
  const onpointerdown = (event) => {
    easel.setPointerCapture(event.pointerId);
    goTo(...pointed(event));
    dip();
    apply(under());
  };
  // A quick stroke skips pixels, so the line between two events is filled in.
  const onpointermove = (event) => {
    if (!easel.hasPointerCapture(event.pointerId)) return;
    const [from, to] = [cursor, pointed(event)];
    const steps = Math.max(...to.map((end, axis) => Math.abs(end - from[axis])));
    const passed = range(steps, 1).flatMap((step) => {
      goTo(...to.map((end, axis) => Math.round(from[axis] + ((end - from[axis]) * step) / steps)));
      return under();
    });
    apply(passed);
  };
  const onkeydown = (event) => {
    const move = MOVES[event.key];
    if (move) goTo(cursor[0] + move[0], cursor[1] + move[1]);
    else if (["Enter", " "].includes(event.key)) {
      dip();
      apply(under());
    } else return;
    event.preventDefault();
  };
  const about = {
    class: "paintable",
    tabindex: 0,
    role: "application",
    "aria-label": "Paint with the pointer, or with the arrow keys and the space bar",
  };
  const easel = html("div", { ...about, onpointerdown, onpointermove, onkeydown }, canvas, marker);
  goTo(0, 0);
  return easel;
}
