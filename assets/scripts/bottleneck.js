// The verdict of /speed: what holds the GPU up, its figures, and the changes that it offers.

import { button, element, refill } from "./dom.js";

export function fillBottleneck({ root, find, data, requests }) {
  const verdict = data.bottleneck;
  root.classList.toggle("with-bottleneck", Boolean(verdict));
  find(".bottleneck").hidden = !verdict;
  if (!verdict) return;
  const follow = (link) => {
    root.focus({ preventScroll: true }); // The button that had the focus may be about to go.
    requests.open(link);
  };
  const figure = ([value, name]) => element("li", {}, element("b", {}, value), name);
  refill(find(".bottleneck"), verdict, (node) => {
    const links = verdict.links.map(({ title, link }) => button(title, () => follow(link), "link"));
    node.replaceChildren(
      element("header", {}, element("h2", { innerHTML: verdict.title })),
      element("ul", { hidden: !verdict.figures.length }, ...verdict.figures.map(figure)),
      element("div", {}, ...verdict.paragraphs.map((innerHTML) => element("p", { innerHTML }))),
      element("footer", {}, ...links),
    );
  });
}
