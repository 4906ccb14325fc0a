// The two panes below the diagram: the program, and what it has printed so far.

const LINE_PX = 19;

// This scrolls only the pane, never the page, even if the window shows just the pane's top.
function scrollPaneTo(pane, node) {
  if (!node) return pane.scrollTo(0, 0);
  const { top, height } = pane.getBoundingClientRect();
  const visible = Math.min(height, Math.max(innerHeight - top, 2 * LINE_PX));
  const box = node.getBoundingClientRect();
  if (box.top >= top && box.bottom <= top + visible) return;
  pane.style.setProperty("--below-window", `${height - visible}px`);
  pane.scrollTop += box.top - top - Math.max(0, (visible - box.height) / 2);
}

export function fillPanes({ find, data }) {
  find(".lines").innerHTML = data.code.map((line) => `<div>${line}</div>`).join("");
  find("pre").innerHTML = data.output.map(([, html]) => `<span>${html}</span>`).join("");
  find(".raised").textContent = data.raised;
}

export function showStepInPanes({ root, find, data, step, last }) {
  const { line, printed } = data.moments[step];
  find(".lit")?.classList.remove("lit");
  find(".lines").children[line - 1]?.classList.add("lit");
  for (const [index, [end]] of data.output.entries()) {
    find("pre").children[index].hidden = end > printed;
  }
  find(".raised").hidden = !data.raised || step < last;
  find(".nothing").hidden = printed > 0 || !find(".raised").hidden;
  const output = root.querySelectorAll("pre > :not([hidden], :empty), .raised:not([hidden])");
  scrollPaneTo(find(".lines"), find(".lit"));
  scrollPaneTo(find(".printout"), [...output].pop());
}
