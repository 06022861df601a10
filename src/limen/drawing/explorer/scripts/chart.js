// Axes, with pictures under them, layers to draw in, and a handle for the pointer and the keys.

import { html, range, refill, svg } from "./elements.js";
import { inFull } from "./numbers.js";

export const WIDTH = 400;
const [TOP, FOOT, RIGHT, DIGIT] = [10, 42, 14, 8.5];
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
const [SMALL_MOVE, LARGE_MOVE] = [1 / 80, 1 / 10];

function gridlines([low, high], most) {
  const unit = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = unit * [1, 2, 5, 10].find((times) => (high - low) / (unit * times) <= most);
  const first = Math.ceil(low / step);
  const count = Math.floor(high / step) - first + 1;
  return range(count, first).map((k) => Number((k * step).toPrecision(15)));
}

const tickText = (value) => inFull(Math.abs(value) >= 1e15 ? value.toExponential() : value);
const widest = (values) => DIGIT * Math.max(1, ...values.map((each) => tickText(each).length));
const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);

export const channels = (colour) =>
  [1, 3, 5].map((k) => Number.parseInt(colour.slice(k, k + 2), 16));

/** Fill a canvas from the bottom left. `colour` gives a pixel's red, green, blue and opacity. */
export function paint(canvas, columns, rows, colour) {
  if (canvas.width !== columns || canvas.height !== rows) {
    Object.assign(canvas, { width: columns, height: rows });
  }
  const pixels = new ImageData(columns, rows);
  const { data } = pixels;
  for (let k = 0; k < columns * rows; k++) {
    const own = colour(k);
    const start = 4 * ((rows - 1 - Math.floor(k / columns)) * columns + (k % columns));
    if (own) for (let part = 0; part < 4; part++) data[start + part] = own[part];
  }
  canvas.getContext("2d").putImageData(pixels, 0, 0);
}

export class Chart {
  pictures = { shade: html("canvas"), faults: html("canvas"), pointed: html("canvas") };
  under = svg("g");
  pointed = svg("g", { class: "pointed" });
  over = svg("g");
  notes = svg("g", { class: "notes" });
  handle = svg("circle", { class: "handle", r: 8, visibility: "hidden" });
  place = null;
  #area = svg("rect", { class: "area", width: WIDTH });
  #backdrop = html("div", { class: "backdrop" }, Object.values(this.pictures));

  /**
   * `move(point, pressed)` hears of the pointer while it is down, and of the arrow keys, for which
   * `pressed` is undefined. It is true at a new press, and at Enter or the space bar. A chart
   * without `move` is only a picture.
   */
  constructor(description, move) {
    const drag = (event) => {
      const pressed = event.type === "pointerdown";
      if (pressed) this.#area.setPointerCapture(event.pointerId);
      else if (!this.#area.hasPointerCapture(event.pointerId)) return;
      const { left, bottom, width, height } = this.#area.getBoundingClientRect();
      move(this.#at([(event.clientX - left) / width, (bottom - event.clientY) / height]), pressed);
    };
    for (const type of move ? ["pointerdown", "pointermove"] : []) {
      this.#area.addEventListener(type, drag);
    }
    const onkeydown = (event) => {
      const pressed = ["Enter", " "].includes(event.key) || undefined;
      const signs = pressed ? [0, 0] : MOVES[event.key];
      if (!signs) return;
      event.preventDefault();
      const size = event.shiftKey ? LARGE_MOVE : SMALL_MOVE;
      const shares = this.box.map(([low, high], axis) => {
        const share = this.place ? (this.place[axis] - low) / (high - low) : 0.5;
        return share + signs[axis] * size;
      });
      move(this.#at(shares), pressed);
    };
    const about = move ? { tabindex: 0, role: "application", onkeydown } : { role: "img" };
    this.drawing = svg("svg", { class: "plot", "aria-label": description, ...about });
    this.element = html("div", { class: "chart" }, this.#backdrop, this.drawing);
  }

  #at(shares) {
    return this.box.map(([low, high], axis) => {
      return low + Math.min(Math.max(shares[axis], 0), 1) * (high - low);
    });
  }

  /** Show this box. The margin grows to hold the axes' numbers whole. */
  frame(box, names, height = WIDTH) {
    Object.assign(this, { box, height });
    const ys = gridlines(box[1], 6);
    const room = widest(gridlines(box[0], 6));
    const xs = gridlines(box[0], Math.max(2, Math.min(6, WIDTH / (room + 24))));
    const left = widest(ys) + 30;
    const [wide, tall] = [left + WIDTH + Math.max(RIGHT, room / 2), TOP + height + FOOT];
    this.drawing.setAttribute("viewBox", `${-left} ${-TOP} ${wide} ${tall}`);
    this.element.style.setProperty("--shape", wide / tall);
    const shares = {
      left: left / wide,
      top: TOP / tall,
      width: WIDTH / wide,
      height: height / tall,
    };
    for (const [side, share] of Object.entries(shares)) {
      this.#backdrop.style[side] = `${100 * share}%`;
    }
    this.#area.setAttribute("height", height);
    const turned = { transform: `translate(${13 - left} ${height / 2}) rotate(-90)` };
    refill(
      this.drawing,
      svg("svg", { width: WIDTH, height }, this.under, this.pointed, this.over, this.notes),
      svg("rect", { class: "border", width: WIDTH, height }),
      xs.map((x) => label(this.toX(x), height + 17, "middle", tickText(x))),
      ys.map((y) => label(-6, this.toY(y) + 4, "end", tickText(y))),
      label(WIDTH / 2, height + 37, "middle", names[0]),
      svg("g", turned, label(0, 0, "middle", names[1])),
      this.handle,
      this.#area,
    );
  }

  toX(x) {
    const [low, high] = this.box[0];
    return ((x - low) / (high - low)) * WIDTH;
  }

  toY(y) {
    const [low, high] = this.box[1];
    return ((high - y) / (high - low)) * this.height;
  }

  path(points) {
    const pairs = points.map(([x, y]) => `${this.toX(x).toFixed(2)},${this.toY(y).toFixed(2)}`);
    return pairs.length ? `M${pairs.join("L")}` : "";
  }

  moveHandle(point, on = false) {
    this.place = point;
    const inside = this.box.every(([low, high], axis) => low <= point[axis] && point[axis] <= high);
    this.handle.setAttribute("visibility", inside ? "visible" : "hidden");
    if (!inside) return;
    this.handle.setAttribute("cx", this.toX(point[0]));
    this.handle.setAttribute("cy", this.toY(point[1]));
    this.handle.classList.toggle("on", on);
  }

  /** A labelled row. Classes differ in shape too, for eyes that cannot tell the colours apart. */
  dot([x, y], kind, fill, radius, look = "") {
    const corner = { x: this.toX(x) - radius, y: this.toY(y) - radius };
    const size = { width: 2 * radius, height: 2 * radius, rx: kind % 2 ? 1 : radius };
    return svg("rect", { class: `dot ${look}`, ...corner, ...size, fill });
  }
}

/** The nearest of some values. */
export const snapped = (values, value) =>
  values.reduce((a, b) => (Math.abs(b - value) < Math.abs(a - value) ? b : a));

/** The scale of a shading. */
export const scale = (low, high, from, to) =>
  html(
    "p",
    { class: "key scale" },
    low,
    html("i", { style: `background: linear-gradient(to right, ${from}, ${to})` }),
    high,
  );
