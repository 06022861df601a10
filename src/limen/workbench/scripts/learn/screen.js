// Learn: pick or paint the data, choose the rule, and watch the network learn.

import { button, html, menu, refill } from "../../../drawing/explorer/scripts/elements.js";
import { counted } from "../../../drawing/explorer/scripts/numbers.js";
import { errorBox } from "../controls.js";
import { attempt } from "../notices.js";
import { Jobs } from "../server.js";
import { work } from "../work.js";
import { Boundary } from "./boundary.js";
import { layers } from "./layers.js";
import { losses, stepReport } from "./readouts.js";
import { descends, settingsPanel } from "./settings.js";
import { Trainer } from "./trainer.js";
import { weights } from "./weights.js";

const FIRST = {
  set: "spiral",
  noise: 0.15,
  points: null,
  features: ["x", "y"],
  file: null,
  columns: [],
  target: null,
  ignored: [],
  axes: null,
  brush: "A",
  speed: 3,
  showTest: true,
  sharp: false,
  exact: false,
  settings: {
    rule: "adam",
    layers: [8, 8],
    activation: "tanh",
    seed: 0,
    rate: 0.03,
    batch: 32,
    penalty: "L2",
    alpha: 0,
    held: 0.3,
  },
};
const SPEEDS = [
  [0.25, "slow"],
  [3, "normal"],
  [7, "fast"],
]; // epochs a frame
const [FEW_UNITS, MOST_UNITS] = [8, 64];

const classesOf = (points) =>
  String([...new Set(points.map(([, , label]) => (typeof label === "string" ? label : 0)))].sort());

export function learnScreen(app) {
  work.learn ??= { ...structuredClone(FIRST), points: [], fresh: true };
  const state = work.learn;
  const [error, report] = [errorBox(), html("div", { class: "card step", hidden: "" })];
  const epoch = html("output", { class: "epoch", "aria-live": "off" });
  let [frame, pointed, chosen, classes] = [null, null, null, classesOf(state.points)];

  const showBoundary = () =>
    boundary.show(frame, pointed && frame?.columns[pointed[0]]?.units[pointed[1]]);
  const show = (now) => {
    frame = now;
    error.clear();
    view.classList.remove("idle");
    network.show(frame, descends(state.settings), chosen);
    typed.show(frame, descends(state.settings) ? chosen : null);
    showBoundary();
    curves.show(state.losses, frame, descends(state.settings));
    panel.show(frame.plane);
    const count = state.epoch < 10 ? Number(state.epoch.toFixed(1)) : Math.floor(state.epoch);
    epoch.textContent = `epoch ${count}${state.steps ? `, ${counted(state.steps, "step")}` : ""}`;
    report.hidden = !frame.step;
    refill(report, frame.step && stepReport(frame.step));
  };
  const told = (refusal) => {
    play.textContent = trainer.running ? "Pause" : "Train";
    epoch.ariaBusy = String(trainer.busy);
    if (!refusal) return;
    error.show(refusal);
    if (state.text) return;
    // There is no network for these data, so none is shown.
    frame = null;
    typed.show(null, null);
    panel.show(null);
    view.classList.add("idle");
    showBoundary();
  };
  const trainer = new Trainer(state, show, told);

  const changing = (next) => (changes) => {
    Object.assign(state, changes);
    classes = classesOf(state.points);
    panel.redraw();
    trainer[next]();
  };
  const [refreshWith, restartWith] = [changing("refresh"), changing("restart")];
  const sets = new Jobs("Making the points");
  const pickSet = (name, noise = state.noise) =>
    attempt(async () => {
      const again = name === state.set && noise === state.noise && !state.fresh;
      const seed = again ? (state.setSeed ?? 0) + 1 : 0; // pressed again, it draws other points
      const points = await sets.run("classic_set", { name, noise, seed });
      const { settings } = state;
      if (name === "waves" && !descends(settings))
        Object.assign(settings, { rule: "adam", layers: [8, 8] });
      restartWith({
        set: name,
        noise,
        setSeed: seed,
        points,
        file: null,
        axes: null,
        fresh: false,
      });
    });
  const clear = () => restartWith({ set: null, points: [], file: null, axes: null, fresh: false });
  const panel = settingsPanel(state, { pickSet, clear, open: app.open, refreshWith, restartWith });

  const painted = () =>
    classes === classesOf(state.points) && state.text ? trainer.refresh() : restartWith({});
  const boundary = new Boundary(state, painted);
  const resize = (layer, by) => {
    const sizes = [...state.settings.layers];
    const stride = sizes[layer] + by > FEW_UNITS ? FEW_UNITS : 1;
    sizes[layer] = Math.min(
      Math.max(sizes[layer] + by * (sizes[layer] > FEW_UNITS ? FEW_UNITS : stride), 1),
      MOST_UNITS,
    );
    restartWith({ settings: { ...state.settings, layers: sizes } });
  };
  const point = (place) => {
    pointed = place;
    showBoundary();
  };
  const choose = (place) => {
    chosen = String(place) === String(chosen) ? null : place;
    point(chosen); // a finger has no other way to leave a unit
    if (frame) show(frame);
    if (chosen) typed.element.scrollIntoView({ block: "nearest" });
  };
  const network = layers(resize, point, choose);
  const typed = weights((...edit) => trainer.weigh(...edit));
  const curves = losses();
  const play = button("Train", () => trainer.play(!trainer.running), { class: "main play" });
  const reset = () =>
    restartWith({ settings: { ...state.settings, seed: state.settings.seed + 1 } });
  const ask = () => {
    trainer.commit(true);
    app.go("ask");
  };
  const view = html(
    "div",
    { class: "learning idle" },
    html(
      "div",
      { class: "card transport" },
      play,
      button("Step", () => trainer.step(), { title: "Learn from one row, and show how" }),
      button("Reset", reset, { title: "Begin again from new weights" }),
      menu(SPEEDS, state.speed, (speed) => refreshWith({ speed }), { "aria-label": "Speed" }),
      epoch,
      button("Ask about it", ask, { class: "onward" }),
    ),
    error.element,
    html("div", { class: "card plane" }, boundary.element, curves.element),
    html("div", { class: "card network" }, network.element),
    typed.element,
    report,
  );

  return {
    panel: panel.element,
    view,
    enter() {
      const { bench } = work;
      if (state.fresh) return pickSet(state.set);
      const wasEdited = bench?.run === state.lineage && bench.network.text !== state.text;
      if (wasEdited && !state.unkept && descends(state.settings)) trainer.adopt(bench.network.text);
      return trainer.refresh();
    },
    leave: () => trainer.play(false),
    /** Learn from a table. */
    take: (file, columns) =>
      restartWith({ file, columns, target: null, ignored: [], axes: null, fresh: false }),
  };
}
