// Save: the network, an export, a figure or an offline page, each with the command that does it.

import {
  button,
  download,
  html,
  line,
  menu,
  refill,
} from "../../drawing/explorer/scripts/elements.js";
import { command, errorBox, field, hint, section } from "./controls.js";
import { attempt } from "./notices.js";
import { bytes, Jobs } from "./server.js";
import { held } from "./stage.js";
import { onChange, work } from "./work.js";

const EXPORTS = { ONNX: ".onnx", Verilog: ".v", BLIF: ".blif", Graphviz: ".dot" };
const FIGURES = { SVG: ".svg", PNG: ".png", PDF: ".pdf" };

/** This needs no server. */
export const saveText = () =>
  work.bench && download("network.net", `${work.bench.network.text.trimEnd()}\n`);

function viewsOf({ net, data }) {
  const views = [[null, "diagram"]];
  const [plane, curve] = [2, 1].map((count) => data.grid && net.first === count);
  if (plane) views.push(["region", "region"], ["surface", "surface"]);
  if (curve) views.push(["curve", "curve"]);
  if (data.table && net.first <= 6) views.push(["table", "truth table"]);
  if (data.table && net.first <= 8 && net.outputs.length === 1)
    views.push(["karnaugh", "Karnaugh map"]);
  if (net.clocked) views.push(["raster", "raster"]);
  return [...views, ["weights", "weights"]];
}

export function saveScreen({ stage }) {
  const [jobs, error] = [new Jobs("Saving"), errorBox()];
  const [views, making, saved] = [html("div"), html("div"), html("div", { role: "status" })];
  let view = null;

  const fetchFile = (ending, more) => {
    const { network, task = null, data = null } = work.bench;
    return jobs.run("save", { network: held(network), task, data, ending, ...more });
  };
  const save = (ending, more) => {
    const run = async () => {
      const { name, content, summary, command: words } = await fetchFile(ending, more);
      download(name, bytes(content));
      error.clear();
      refill(
        saved,
        hint(`Saved ${name}${summary && `: ${summary}`}.${words && " This does the same:"}`),
        words && command(words),
      );
      saved.scrollIntoView({ block: "nearest" });
    };
    const refused = (refusal) => {
      refill(saved);
      error.show(refusal);
      error.element.scrollIntoView({ block: "nearest" });
    };
    attempt(run, refused);
  };
  const buttons = (endings, more = () => ({})) =>
    Object.entries(endings).map(([words, ending]) => button(words, () => save(ending, more())));

  const fill = () => {
    const { command: words, files = {}, data } = work.bench ?? {};
    const needed = Object.entries(files).map(([name, text]) =>
      button(name, () => download(name, text), { class: "small" }),
    );
    if (data?.points) needed.push(button("points.csv", () => save(".csv"), { class: "small" }));
    const about = data
      ? "This learns such a network from the same rows:"
      : "This makes the same network:";
    refill(
      making,
      words
        ? [hint(about), command(words)]
        : hint("No command makes this network, so keep its file."),
      needed.length > 0 && line(hint("It reads"), needed),
    );
    refill(saved);
    error.clear();
    all.disabled = !work.bench;
  };
  stage.followers.push((session) => {
    view = null;
    const choose = (chosen) => {
      view = chosen;
    };
    refill(views, field("View", menu(viewsOf(session), view, choose)));
  });
  const all = html(
    "fieldset",
    {},
    section(
      "The network",
      line(
        button("Text (.net)", saveText, { class: "main" }),
        buttons({ "Compact (.limen)": ".limen" }),
      ),
    ),
    section("For another tool", line(buttons(EXPORTS))),
    section(
      "A figure",
      views,
      line(
        buttons(FIGURES, () => ({ view })),
        buttons({ "Offline page": ".html" }),
      ),
    ),
    section("In a terminal", making, saved, error.element),
  );
  onChange(fill);
  fill();
  return { panel: all };
}
