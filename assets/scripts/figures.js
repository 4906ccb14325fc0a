// What appears below the transport: the cause of an error, who waits in a hang, and a comparison.

import { setSize } from "./diagram.js";

const FULL_WIDTH_PX = 1200;

export function fillFigures({ find, data: { error, comparison, hang } }) {
  find(".diagnosis strong").textContent = error?.title;
  find(".diagnosis p").textContent = error?.advice;
  find(".comparison").hidden = !comparison;
  for (const [name, figure] of Object.entries({ comparison, hang })) {
    if (!figure) continue;
    const svg = find(`.${name} svg`);
    setSize(svg, figure.size, Math.min(1, figure.size[0] / FULL_WIDTH_PX));
    Object.assign(svg, { innerHTML: figure.svg, ariaLabel: figure.gist });
    find(`.${name} p`).textContent = figure.caption;
  }
}

export function showFailureAtLastStep({ find, data, step, last }) {
  find(".hang").hidden = !data.hang || step < last;
  find(".diagnosis").hidden = !data.error || step < last;
}
