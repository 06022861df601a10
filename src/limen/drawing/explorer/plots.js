// The plane and the curve, each with a point to drag.

import { brief, html, range, svg } from "./elements.js";

const [LEFT, TOP, FOOT, WIDTH] = [62, 12, 46, 440];
const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowDown: [1, -1], ArrowUp: [1, 1] };

function gridlines([low, high]) {
  const unit = 10 ** Math.floor(Math.log10((high - low) / 3));
  const step = unit * [1, 2, 5, 10].find((times) => (high - low) / (unit * times) <= 6);
  const first = Math.ceil(low / step);
  return range(Math.floor(high / step) - first + 1, first).map((k) =>
    Number((k * step).toPrecision(12)),
  );
}

/** Axes for a box, with layers to draw in, and a handle that sets the first `free` inputs. */
function chart(session, box, names, height, free) {
  const sizes = box.map(([low, high]) => high - low);
  const toX = (x) => ((x - box[0][0]) / sizes[0]) * WIDTH;
  const toY = (y) => ((box[1][1] - y) / sizes[1]) * height;
  const layers = { under: svg("g"), pointed: svg("g", { class: "pointed" }), over: svg("g") };
  const handle = svg("circle", { class: "handle", r: 10 });
  const tidy = (value, axis) => {
    const step = 10 ** Math.floor(Math.log10(sizes[axis] / 400));
    const inside = Math.min(Math.max(value, box[axis][0]), box[axis][1]);
    return Number((Math.round(inside / step) * step).toPrecision(12));
  };
  const area = svg("rect", { class: "area", width: WIDTH, height });
  const drag = (event) => {
    if (event.type === "pointerdown") area.setPointerCapture(event.pointerId);
    else if (!area.hasPointerCapture(event.pointerId)) return;
    const { left, bottom, width, height: tall } = area.getBoundingClientRect();
    const shares = [(event.clientX - left) / width, (bottom - event.clientY) / tall];
    session.set(range(free).map((axis) => tidy(box[axis][0] + shares[axis] * sizes[axis], axis)));
  };
  area.addEventListener("pointerdown", drag);
  area.addEventListener("pointermove", drag);
  const onkeydown = (event) => {
    const [axis, sign] = MOVES[event.key] ?? [free];
    if (axis >= free) return;
    event.preventDefault();
    session.set({
      [axis]: tidy(session.row[axis] + (sign * sizes[axis]) / (event.shiftKey ? 10 : 80), axis),
    });
  };
  const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);
  const number = (value) =>
    String(value).length < 8 ? String(value).replace("-", "−") : brief(value);
  const element = svg(
    "svg",
    {
      class: "plot",
      viewBox: `${-LEFT} ${-TOP} ${LEFT + WIDTH + 16} ${TOP + height + FOOT}`,
      tabindex: 0,
      role: "application",
      "aria-label": "Drag the point, or move it with the arrow keys",
      onkeydown,
    },
    svg("svg", { width: WIDTH, height }, Object.values(layers)),
    svg("rect", { class: "border", width: WIDTH, height }),
    gridlines(box[0]).map((x) => label(toX(x), height + 18, "middle", number(x))),
    gridlines(box[1]).map((y) => label(-6, toY(y) + 5, "end", number(y))),
    label(WIDTH / 2, height + 40, "middle", names[0]),
    svg(
      "g",
      { transform: `translate(${12 - LEFT} ${height / 2}) rotate(-90)` },
      label(0, 0, "middle", names[1]),
    ),
    handle,
    area,
  );
  const path = (points) =>
    `M${points.map(([x, y]) => `${toX(x).toFixed(2)},${toY(y).toFixed(2)}`).join("L")}`;
  const moveHandle = (x, y, on) => {
    handle.setAttribute("cx", toX(x));
    handle.setAttribute("cy", toY(y));
    handle.classList.toggle("on", on);
  };
  return { element, ...layers, toX, toY, path, moveHandle };
}

/** The middles of the cells of the grid on which Python gave what is wanted. */
function probesOf({ box, counts }) {
  const [xs, ys] = counts.map((n, k) =>
    range(n).map((i) => box[k][0] + ((i + 0.5) / n) * (box[k][1] - box[k][0])),
  );
  return ys ? ys.flatMap((y) => xs.map((x) => [x, y])) : xs.map((x) => [x]);
}

const channels = (colour) => [1, 3, 5].map((k) => Number.parseInt(colour.slice(k, k + 2), 16));
const palette = (name) => channels(getComputedStyle(document.body).getPropertyValue(name).trim());

/** An image of the grid. `colour` gives a probe's red, green, blue and opacity, or nothing. */
function bitmap(side, height, colour) {
  const canvas = html("canvas", { width: side, height: side });
  const pixels = new ImageData(side, side);
  for (let k = 0; k < side * side; k++) {
    const own = colour(k);
    if (own) pixels.data.set(own, 4 * ((side - 1 - Math.floor(k / side)) * side + (k % side)));
  }
  canvas.getContext("2d").putImageData(pixels, 0, 0);
  return svg("image", {
    href: canvas.toDataURL(),
    width: WIDTH,
    height,
    preserveAspectRatio: "none",
  });
}

/** The part of a box in which a*x + b*y + c is at least 0. */
function halfPlane([[left, right], [bottom, top]], [a, b, c]) {
  const corners = [
    [left, bottom],
    [right, bottom],
    [right, top],
    [left, top],
  ];
  const sums = corners.map(([x, y]) => a * x + b * y + c);
  return corners.flatMap((corner, k) => {
    const [next, share] = [corners[(k + 1) % 4], sums[k] / (sums[k] - sums[(k + 1) % 4])];
    const crossing = sums[k] >= 0 !== sums[(k + 1) % 4] >= 0;
    return [
      sums[k] >= 0 && corner,
      crossing && corner.map((own, axis) => own + share * (next[axis] - own)),
    ].filter(Boolean);
  });
}

export function plane(session) {
  const { data, net } = session;
  const { box, counts, points } = data;
  const shape = data.square ? (box[1][1] - box[1][0]) / (box[0][1] - box[0][0]) : 0.8;
  const height = WIDTH * shape;
  const view = chart(session, box, net.names, height, 2);
  view.element.style.maxWidth = `${Math.min(40, 30 / shape)}rem`;
  const [probes, outputs] = [probesOf(data), net.outputSignals];
  const [lit, red, blue] = ["--lit", "--red", "--blue"].map(palette);
  const colourOf = (k) => data.colours[k % data.colours.length];

  const shading = (values) => {
    if (outputs.length > 1) {
      return (k) => {
        const own = values.subarray(k * outputs.length, (k + 1) * outputs.length);
        const best = own.indexOf(Math.max(...own));
        return (own[best] > 0 || data.classes) && [...channels(colourOf(best)), 110];
      };
    }
    const [low, high] = values.reduce(
      ([a, b], value) => [Math.min(a, value), Math.max(b, value)],
      [0, 0],
    );
    const colour = net.boolean[outputs[0]] ? lit : palette("--amber");
    return (k) => [...colour, (255 * (values[k] - low)) / (high - low || 1)];
  };
  session.on("weights", () => {
    const { outlines, row } = session.frame;
    const exact = outlines && !session.edited;
    const values = exact && !data.wanted ? null : session.sample(probes, outputs);
    const fill = (k) => (outputs.length > 1 ? `${colourOf(k)}70` : "var(--lit)");
    view.under.replaceChildren(
      ...(exact
        ? outlines.map((rings, k) =>
            svg("path", {
              class: "region",
              style: `fill: ${fill(k)}`,
              d: rings.map(view.path).join(""),
            }),
          )
        : [bitmap(counts[0], height, shading(values))]),
    );
    let count = 0;
    if (session.edited || data.wanted) {
      const wanted = session.standard(probes);
      const wrong = session.wrongRows(values, wanted);
      count = wrong.filter(Boolean).length;
      const striped = (k) => ((k % counts[0]) + Math.floor(k / counts[0])) % 6 < 3;
      view.under.append(
        bitmap(counts[0], height, (k) => wrong[k] && [...red, striped(k) ? 230 : 120]),
      );
    }
    session.judge(
      count && `${brief((100 * count) / probes.length)}% of the picture (striped)`,
      "a grid over the picture",
    );
    const dot = ([x, y], k) => {
      const [cx, cy, kind, r] = [
        view.toX(x),
        view.toY(y),
        points.kinds[k],
        points.rows.length > 200 ? 3 : 6,
      ];
      const look = {
        class: k === row ? "dot missed" : "dot",
        x: cx - r,
        y: cy - r,
        rx: kind % 2 ? 0 : r,
      };
      return svg(
        "rect",
        {
          ...look,
          width: 2 * r,
          height: 2 * r,
          fill: points.colours[kind % points.colours.length],
        },
        svg("title", {}, points.labels[kind]),
      );
    };
    view.over.replaceChildren(svg("g", {}, points?.rows.map(dot) ?? []));
  });
  const overlay = () => {
    const { pointed } = session;
    const plan = session.net.plans[pointed];
    if (!plan) return view.pointed.replaceChildren();
    if (plan.sources.every((source) => source < 2)) {
      const numbers = [0, 1].map((axis) => plan.numbers[plan.sources.indexOf(axis)] ?? 0);
      const corners = halfPlane(box, [...numbers, plan.numbers.at(-1)]);
      return view.pointed.replaceChildren(
        svg("path", { d: corners.length ? `${view.path(corners)}Z` : "" }),
      );
    }
    const values = session.sample(probes, [net.first + pointed]);
    return view.pointed.replaceChildren(
      bitmap(counts[0], height, (k) => values[k] > 0 && [...blue, 70]),
    );
  };
  session.on("pointed", overlay);
  session.on("values", () => view.moveHandle(...session.row, session.now.values[outputs[0]] > 0));
  return view.element;
}

export function curve(session) {
  const { data, net } = session;
  const [probes, outputs] = [probesOf(data), net.outputSignals];
  const known = [...session.sample(probes, outputs), ...(data.wanted ?? [])].filter(
    Number.isFinite,
  );
  const [low, high] = known.reduce(
    ([a, b], value) => [Math.min(a, value), Math.max(b, value)],
    [known[0], known[0]],
  );
  const pad = 0.12 * (high - low || 1) + data.error;
  const height = 280;
  const view = chart(
    session,
    [data.box[0], [low - pad, high + pad]],
    [net.names[0], outputs.length > 1 ? "" : net.outputs[0][0]],
    height,
    1,
  );
  const line = (values, k, shift = 0) =>
    probes.map(([x], i) => [x, values[i * outputs.length + k] + shift]);
  const stretches = (chosen) => {
    const width = WIDTH / probes.length;
    return probes
      .map((_, k) => (chosen(k) ? `M${k * width},0h${width}v${height}h${-width}Z` : ""))
      .join("");
  };

  session.on("weights", () => {
    const [values, wanted] = [session.sample(probes, outputs), session.standard(probes)];
    const wrong = session.wrongRows(values, wanted);
    const paths = outputs.flatMap((_, k) => [
      svg("path", {
        class: "band",
        d: view.path([...line(wanted, k, data.error), ...line(wanted, k, -data.error).reverse()]),
      }),
      svg("path", { class: "target", d: view.path(line(wanted, k)) }),
      svg("path", {
        class: "trace",
        stroke: data.colours[k % data.colours.length],
        d: view.path(line(values, k)),
      }),
    ]);
    view.under.replaceChildren(
      svg("path", { class: "faulty", d: stretches((k) => wrong[k]) }),
      ...paths,
    );
    const count = wrong.filter(Boolean).length;
    session.judge(
      count && `${brief((100 * count) / probes.length)}% of the line (shaded)`,
      `${probes.length} points of the line`,
    );
  });
  session.on("pointed", () => {
    const values =
      session.pointed === null ? [] : session.sample(probes, [net.first + session.pointed]);
    view.pointed.replaceChildren(
      svg("path", { class: "stretch", d: stretches((k) => values[k] > 0) }),
    );
  });
  session.on("values", () => view.moveHandle(session.row[0], session.now.values[outputs[0]], true));
  return view.element;
}
