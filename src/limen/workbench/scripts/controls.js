// The workbench's own controls: choices, sections, text with a place for its error, and commands.

import { button, html, refill } from "../../drawing/explorer/scripts/elements.js";

export const section = (title, ...children) =>
  html("section", { class: "group" }, html("h2", {}, title), children);

export const hint = (...words) => html("p", { class: "aside" }, words);

export const field = (words, control) =>
  html("label", { class: "field" }, html("span", {}, words), control);

/** Buttons of which one is pressed, from [value, content] pairs. `show` presses another. */
export function choices(name, pairs, chosen, choose, look = "choices") {
  const show = (value) => {
    for (const [k, each] of buttons.entries()) {
      each.setAttribute("aria-pressed", pairs[k][0] === value);
    }
  };
  const press = (value) => () => {
    show(value);
    choose(value);
  };
  const buttons = pairs.map(([value, content]) => button(content, press(value)));
  show(chosen);
  return {
    element: html("div", { class: look, role: "group", "aria-label": name }, buttons),
    show,
  };
}

/** Where errors go. Given the text that was sent, `show` quotes the line and points at the place. */
export function errorBox() {
  const element = html("div", { class: "error", role: "alert" });
  const show = ({ message, line, column }, text = "") => {
    const source = line || column ? text.split("\n")[(line ?? 1) - 1] : undefined;
    const characters = [...(source ?? "")];
    const [start, end] = column ? [column - 1, column] : [0, characters.length];
    const part = (from, to) => characters.slice(Math.max(from, 0), to).join("");
    const mark = html("mark", {}, part(start, end) || " ");
    const quote = html("pre", {}, part(start - 60, start), mark, part(end, end + 60));
    refill(element, html("span", {}, message), source !== undefined && quote);
  };
  return { element, show, clear: () => refill(element) };
}

/** A box for code. With `submit`, Enter calls that, and Shift+Enter begins a line. */
export function codeBox(name, text, take, submit) {
  const onkeydown = (event) => {
    if (!submit || event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    submit();
  };
  const plain = { spellcheck: "false", autocapitalize: "off", autocomplete: "off" };
  const oninput = () => take(box.value);
  const about = { class: "code", "aria-label": name, rows: 3, ...plain };
  const box = html("textarea", { ...about, oninput, onkeydown });
  box.value = text;
  return box;
}

export function textField(name, text, take, attributes = {}) {
  const oninput = ({ target }) => take(target.value);
  const plain = { type: "text", spellcheck: "false", autocapitalize: "off" };
  return html("input", { ...plain, "aria-label": name, value: text, oninput, ...attributes });
}

export function command(text) {
  const copy = async () => {
    const copied = await navigator.clipboard.writeText(text).then(
      () => true,
      () => false,
    );
    if (!copied) getSelection().selectAllChildren(code);
    copier.textContent = copied ? "Copied" : "Selected";
  };
  const code = html("code", { tabindex: 0 }, text);
  const copier = button("Copy", copy, { class: "link" });
  return html("div", { class: "command" }, code, copier);
}

/** A button that asks for a file. */
export function fileButton(words, take, attributes = {}) {
  const onchange = () => {
    if (chooser.files.length) take(chooser.files[0]);
    chooser.value = "";
  };
  const chooser = html("input", { type: "file", hidden: "", onchange });
  return [button(words, () => chooser.click(), attributes), chooser];
}

/** Refill an element, and give the keyboard back to the control that has the same name as before. */
export function refillKeepingFocus(element, fill) {
  const nameOf = (each) =>
    each.getAttribute("aria-label") ??
    each.closest("label")?.firstChild.textContent ??
    each.textContent;
  const active = element.contains(document.activeElement) ? document.activeElement : null;
  const name = active && nameOf(active);
  const result = fill();
  if (active && !active.isConnected) {
    const controls = [...element.querySelectorAll("button, input, select, [tabindex]")];
    const same = controls.find((each) => each.tagName === active.tagName && nameOf(each) === name);
    (same ?? element.querySelector(".editor input, button"))?.focus({ preventScroll: true });
  }
  return result;
}
