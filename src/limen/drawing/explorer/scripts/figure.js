// A live figure: the panels that suit a network, around one session.

import { answer } from "./answer.js";
import { curve } from "./curve.js";
import { diagram } from "./diagram.js";
import { editor, saving } from "./editor.js";
import { html, refill } from "./elements.js";
import { FACES } from "./faces/index.js";
import { finder } from "./finder.js";
import { inputs, scrubber, stepping } from "./inputs.js";
import { plane } from "./plane.js";
import { raster } from "./raster.js";
import { Session } from "./session.js";
import { remark } from "./standing.js";
import { status } from "./status.js";
import { truthTable } from "./truth_table.js";

function view(session) {
  const { net, data } = session;
  if (net.clocked) return raster(session);
  if (data.table) return truthTable(session);
  if (data.grid) return net.first === 1 ? curve(session) : plane(session);
  return null;
}

const card = (look, ...children) => html("div", { class: `card ${look}` }, children);

/** Fill `root` with a figure of what Python's `contents` gave. `tools` are the editor's. */
export function mount(root, data, tools = {}) {
  const session = new Session(data);
  const face = FACES[data.face?.name];
  const panels = Object.entries({ inputs, stepping, answer, view });
  const usual = (folded) =>
    panels
      .filter(([name]) => !face?.replaces?.includes(name))
      .filter(([name]) => Boolean(face?.folds?.includes(name)) === folded)
      .map(([, make]) => make(session));
  const fields = editor(session, tools);
  const units = [fields, !data.live && saving(session, fields), finder(session)];
  const summary = html("summary", {}, "Units and weights");
  refill(
    root,
    status(session),
    html(
      "div",
      { class: "panels" },
      card("picture", diagram(session), remark(session)),
      card(
        "controls",
        data.frames.length > 1 && scrubber(session),
        face && html("div", { class: `face ${data.face.name}` }, face.make(session)),
        usual(false),
        face?.folds && html("details", {}, html("summary", {}, "As numbers"), usual(true)),
      ),
      card("inspector", data.compact ? html("details", {}, summary, units) : units),
    ),
  );
  session.open(session.place);
  return session;
}

/** Bring to life the markup that Python's `figure` gave. */
export const mountOwn = (root) => mount(root, JSON.parse(root.firstElementChild.textContent));
