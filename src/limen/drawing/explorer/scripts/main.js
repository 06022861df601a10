// The offline page: each figure holds its own data.

import { mountOwn } from "./figure.js";

for (const root of document.querySelectorAll(".explorer")) mountOwn(root);
