// The offline page: each figure holds its own data.

import { mount } from "./figure.js";

for (const root of document.querySelectorAll(".explorer")) {
  mount(root, JSON.parse(root.firstElementChild.textContent));
}
