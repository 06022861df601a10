// What the stage shows while there is no network.

import { button, html, svg } from "../../drawing/explorer/scripts/elements.js";

const icon = (d) => svg("svg", { viewBox: "0 0 48 48", "aria-hidden": "true" }, svg("path", { d }));
const circle = (x, y, r = 5) =>
  `M${x - r},${y}a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`;

export function welcome(app) {
  const start = (drawing, title, words, act) =>
    button([icon(drawing), html("strong", {}, title), html("span", {}, words)], act, {
      class: "start",
    });
  const withXor = (act) => () => {
    app.go("build");
    app.screens.build.take("logic", { text: "y = a ^ b" });
    app.screens.build[act]();
  };
  const spiral = "M24,24a3,3 0 0 1 6,0a7,7 0 0 1 -14,0a11,11 0 0 1 22,0a15,15 0 0 1 -30,0";
  const wired = `${circle(9, 11)}${circle(9, 37)}${circle(39, 24)}M14,13L34,22M14,35L24,30.5`;
  return html(
    "div",
    { class: "welcome" },
    html("h2", {}, "Networks that you can know exactly"),
    html(
      "p",
      {},
      "Build one from what it must do, wire one yourself, or train one. Then have it proved.",
    ),
    html(
      "div",
      { class: "starts" },
      start(
        `${circle(24, 24, 18)}M15,25l6,6l12,-13`,
        "Build XOR",
        "See the smallest network, with its proof.",
        withXor("build"),
      ),
      start(wired, "Wire XOR yourself", "The prover marks every edit.", withXor("wire")),
      start(spiral, "Train a network", "Watch its boundary and its units move.", () =>
        app.go("learn"),
      ),
    ),
    html("p", { class: "aside" }, "Or drop a file here: a table, a circuit, a shape or a network."),
  );
}
