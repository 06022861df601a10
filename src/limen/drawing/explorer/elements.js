// Making elements. Text goes in only as text nodes, so a name is never read as markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false) element.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child || child === 0) element.append(child);
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (label, onclick, attributes = {}) =>
  html("button", { type: "button", onclick, ...attributes }, label);

export const range = (count, start = 0) => Array.from({ length: count }, (_, k) => start + k);

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Whole numbers in full, and others to three digits. */
export function brief(value) {
  const size = Math.abs(value);
  const text = size >= 100 && size < 1e8 ? value.toFixed(0) : String(Number(value.toPrecision(3)));
  const long = size >= 1e8 || (size && size < 1e-3);
  return (long ? value.toExponential(2).replace("+", "") : text).replaceAll("-", "−");
}

/** Handlers by which pointing at an element, or focusing it, points at a unit. */
export const pointing = (session, unit) => ({
  onpointerenter: () => session.point(unit),
  onpointerleave: () => session.point(null),
  onfocus: () => session.point(unit),
  onblur: () => session.point(null),
});
