// The tour: its figures, the choice among a machine's networks, and the list of contents.

import { mountOwn } from "../../drawing/explorer/scripts/figure.js";

/** One at a time, the nearest to the window first, so that the page answers from the start. */
function mountInTurn(waiting) {
  const distance = (root) => Math.abs(root.parentElement.getBoundingClientRect().top);
  const distances = waiting.map(distance);
  const nearest = distances.indexOf(Math.min(...distances));
  if (waiting.length > 1) setTimeout(mountInTurn, 0, waiting.toSpliced(nearest, 1));
  mountOwn(waiting[nearest]);
}

function offerWays(ways) {
  const choices = [...ways.children];
  const figures = ways.parentElement.querySelectorAll(".explorer");
  const choose = (chosen) => {
    for (const [k, choice] of choices.entries()) {
      choice.setAttribute("aria-pressed", choice === chosen);
      figures[k].hidden = choice !== chosen;
    }
  };
  for (const choice of choices) choice.addEventListener("click", () => choose(choice));
  choose(ways.querySelector('[aria-pressed="true"]'));
}

/** It stands beside the page where there is room, and else folds into a bar at the top. */
function keepContents(nav) {
  const [folder, where] = [nav.querySelector("details"), nav.querySelector("summary span")];
  const wide = matchMedia("(min-width: 70rem)");
  const settle = () => {
    folder.open = wide.matches;
  };
  settle();
  wide.addEventListener("change", settle);
  nav.addEventListener("click", ({ target }) => target.closest("a") && settle());
  nav.addEventListener("keydown", ({ key }) => key === "Escape" && settle());

  const links = [...nav.querySelectorAll("a")];
  const topOf = (link) => document.getElementById(link.hash.slice(1)).getBoundingClientRect().top;
  const follow = () => {
    const current = links.findLast((link) => topOf(link) < innerHeight / 5) ?? links[0];
    if (current.ariaCurrent) return;
    for (const link of links) link.ariaCurrent = link === current ? "location" : null;
    where.textContent = current.textContent;
    if (wide.matches) nav.scrollTop = current.offsetTop - nav.clientHeight / 2;
  };
  addEventListener("scroll", follow, { passive: true });
  follow();
}

for (const ways of document.querySelectorAll(".ways")) offerWays(ways);
keepContents(document.querySelector("nav"));
mountInTurn([...document.querySelectorAll(".explorer")]);
