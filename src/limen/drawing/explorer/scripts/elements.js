// Making elements. Text goes in only as text nodes, so a name is never read as markup.

import { parseNumber, refusal } from "./numbers.js";

const present = (children) => children.flat(3).filter((child) => child || child === 0);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const refill = (element, ...children) => element.replaceChildren(...present(children));

export const classes = (...names) => names.filter(Boolean).join(" ");

export const button = (label, onclick, attributes = {}) =>
  html("button", { type: "button", onclick, ...attributes }, label);

export const line = (...children) => html("div", { class: "line" }, children);

export const labelled = (words, control) => html("label", {}, html("span", {}, words), control);

/** A box that scrolls, by the keyboard too. */
export const scrolling = (name, ...children) =>
  html("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": name }, children);

/** A menu of [value, words] pairs, or of plain values. `choose` is given the value itself. */
export function menu(options, chosen, choose, attributes = {}) {
  const pairs = options.map((each) => (Array.isArray(each) ? each : [each, String(each)]));
  const onchange = ({ target }) => choose(pairs[target.selectedIndex][0]);
  const items = pairs.map(([value, words]) =>
    html("option", { selected: value === chosen && "" }, words),
  );
  return html("select", { onchange, ...attributes }, items);
}

export function checkbox(words, checked, choose) {
  const onchange = ({ target }) => choose(target.checked);
  const box = html("input", { type: "checkbox", checked: checked && "", onchange });
  return html("label", { class: "check" }, box, words);
}

/**
 * A field for a number, and the message beside it. `take` is given each number that is typed.
 * What is not a number takes back its own beginning: "-2x" must not leave -2 behind.
 */
export function numberField(text, take, attributes = {}) {
  const message = html("span", { class: "refusal", role: "alert" });
  let before = parseNumber(text);
  const remember = () => {
    before = parseNumber(field.value) ?? before;
  };
  const oninput = () => {
    const number = parseNumber(field.value);
    field.setAttribute("aria-invalid", !number);
    message.textContent = number ? "" : refusal(field.value);
    if (number ?? before) take(number ?? before);
  };
  const field = html("input", {
    type: "text",
    class: "number",
    value: text,
    autocomplete: "off",
    oninput,
    onfocus: remember,
    onchange: remember,
    ...attributes,
  });
  /** Show a number that was set elsewhere. */
  const show = (value) => {
    if (value === (parseNumber(field.value) ?? before)?.value) return;
    [field.value, message.textContent] = [String(value), ""];
    field.removeAttribute("aria-invalid");
    remember();
  };
  return { field, message, show };
}

export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const range = (count, start = 0) => Array.from({ length: count }, (_, k) => start + k);

/** Handlers by which pointing at an element, or focusing it, points at a unit. */
export const pointing = (session, unit) => ({
  onpointerenter: () => session.point(unit),
  onpointerleave: () => session.point(null),
  onfocus: () => session.point(unit),
  onblur: () => session.point(null),
});
