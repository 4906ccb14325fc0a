// The two panes beside the comparison: the program, and what it has printed so far.

import { element } from "./dom.js";

const LINE_LENGTH = 56; // About so many characters fit into a line of the output.

// This scrolls only the pane, never the page, and leaves no line cut in half at its top.
function scrollPaneTo(pane, node) {
  if (!node) return pane.scrollTo(0, 0);
  const { offsetTop: top, offsetHeight: height } = node;
  if (top >= pane.scrollTop && top + height <= pane.scrollTop + pane.clientHeight) return;
  const line = Number.parseFloat(getComputedStyle(pane).lineHeight);
  pane.scrollTop = Math.min(top, line * Math.ceil((top + height - pane.clientHeight) / line));
}

function showLines(player, whole) {
  const { find, data } = player;
  const shown = new Set(data.lines);
  for (const [index, line] of [...find(".lines").children].entries()) {
    line.hidden = !whole && !shown.has(index + 1);
  }
  Object.assign(find(".whole"), {
    hidden: shown.size === data.code.length,
    textContent: data.words[whole ? "main_lines" : "whole_program"],
    ariaExpanded: whole,
    onclick: () => showLines(player, !whole),
  });
}

export function fillPanes(player) {
  const { find, data } = player;
  const line = (html, index) => `<div data-line="${index + 1}">${html}</div>`;
  find(".lines").innerHTML = data.code.map(line).join("");
  find(".lines").classList.toggle("numbered", data.pasted || Boolean(data.error));
  showLines(player, find(".whole").ariaExpanded === "true");
  find("pre").replaceChildren();
  player.pieces = data.output.map(([end, innerHTML]) => [end, element("span", { innerHTML })]);
  find(".raised").textContent = data.raised;
  // The pane has its final height from the first step on, so that nothing shifts.
  const printed = [...player.pieces.map(([, node]) => node.textContent), data.raised]
    .join("")
    .trim()
    .split("\n");
  const wrapped = printed.reduce((sum, text) => sum + Math.ceil(text.length / LINE_LENGTH), 0);
  find("[data-output]").style.setProperty("--printed-lines", Math.max(1, wrapped));
  find(".verdict").textContent = data.verdict;
}

export function showStepInPanes({ root, find, data, step, last, pieces }) {
  const { line, printed } = data.moments[step];
  find(".lit")?.classList.remove("lit");
  find(".lines").children[line - 1]?.classList.add("lit");
  for (const [end, node] of pieces) {
    if (end > printed) node.remove();
    else if (!node.parentNode) find("pre").append(node);
  }
  find(".raised").hidden = !data.raised || step < last;
  find(".nothing").hidden = printed > 0 || !find(".raised").hidden;
  // Measuring waits for the frame, so that the browser lays the page out only once.
  requestAnimationFrame(() => {
    const output = root.querySelectorAll("pre > :not(:empty), .raised:not([hidden])");
    scrollPaneTo(find(".lines"), find(".lit"));
    scrollPaneTo(find(".printout"), [...output].pop());
  });
}
