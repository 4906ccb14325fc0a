// What appears at the end of a run that failed: the cause of its error, and who waits in a hang.

import { setSize } from "./diagram.js";

export function fillFigure(node, figure) {
  node.hidden = !figure;
  if (!figure) return;
  const svg = node.querySelector("svg");
  setSize(svg, figure.size);
  Object.assign(svg, { innerHTML: figure.svg, ariaLabel: figure.gist });
}

export function fillFailure({ find, data: { error, hang } }) {
  find(".diagnosis").hidden = !error;
  find(".diagnosis strong").textContent = error?.title;
  find(".diagnosis p").textContent = error?.advice;
  fillFigure(find(".hang"), hang);
}

export function showFailureAtLastStep({ root, find, data, step, last }) {
  const failed = Boolean(data.error || data.hang) && step === last;
  root.classList.toggle("failed", failed);
  find(".failure").hidden = !failed;
}
