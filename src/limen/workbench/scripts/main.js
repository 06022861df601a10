// The workbench: its screens, the bar that leads to them, and the stage that most of them share.

import { button, html, refill, svg } from "../../drawing/explorer/scripts/elements.js";
import { askScreen } from "./ask.js";
import { buildScreen } from "./build.js";
import { choices, fileButton } from "./controls.js";
import { learnScreen } from "./learn/screen.js";
import { notices } from "./notices.js";
import { acceptDrops, openFile, openGiven } from "./opening.js";
import { saveScreen, saveText } from "./save.js";
import { Stage } from "./stage.js";
import { openStore } from "./store.js";
import { welcome } from "./welcome.js";
import { wireScreen } from "./wire.js";
import { keep, onChange, redo, restore, undo, work } from "./work.js";

/** A screen gives its `panel`, and may give its own `view`, and `enter` and `leave`. */
const SCREENS = {
  build: ["Build", buildScreen],
  wire: ["Wire", wireScreen],
  learn: ["Learn", learnScreen],
  ask: ["Ask", askScreen],
  save: ["Save", saveScreen],
};

function history() {
  const buttons = [button("Undo", undo), button("Redo", redo)];
  const update = () => {
    [buttons[0].disabled, buttons[1].disabled] = [!work.past.length, !work.future.length];
  };
  onChange(update);
  update();
  document.addEventListener("keydown", (event) => {
    const typing = event.target.matches("textarea, input[type=text], input[type=search]");
    if (typing || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
    event.preventDefault();
    (event.shiftKey ? redo : undo)();
  });
  return buttons;
}

function start(root) {
  const panel = html("div", { class: "panel card" });
  const view = html("div", { class: "view" });
  const app = {
    screens: {},
    open: (blob) => openFile(app, blob),
    /** On a narrow page the view lies under the panel, so it is brought into sight. */
    reveal: () => view.offsetTop > panel.offsetTop && view.scrollIntoView(),
    go(name) {
      if (name === root.dataset.screen) return;
      app.screens[root.dataset.screen]?.leave?.();
      const screen = app.screens[name];
      [work.screen, root.dataset.screen] = [name, name];
      keep();
      tabs.show(name);
      refill(panel, screen.panel);
      refill(view, screen.view ?? app.stage.element);
      screen.enter?.();
      app.stage.refresh();
    },
  };
  app.stage = new Stage(welcome(app));
  for (const [name, [, make]] of Object.entries(SCREENS)) app.screens[name] = make(app);
  const pairs = Object.entries(SCREENS).map(([name, [title]]) => [name, title]);
  const tabs = choices("Screens", pairs, work.screen, app.go, "tabs");
  const mark = svg(
    "svg",
    { viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: "M4 17h8V7h8" }),
  );
  const { banner, tray } = notices(saveText);
  refill(
    root,
    html(
      "header",
      {},
      html("h1", {}, mark, "limen"),
      html("nav", {}, tabs.element),
      html("div", { class: "actions" }, history(), fileButton("Open…", app.open)),
    ),
    banner,
    html("main", {}, panel, view, tray),
  );
  app.go(work.screen);
  acceptDrops(app);
  openGiven(app, root.dataset.given);
}

openStore()
  .then(restore)
  .then(() => start(document.getElementById("workbench")));
