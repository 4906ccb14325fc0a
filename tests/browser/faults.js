// Draws each picture on a blank page, and lists what overlaps, is clipped or is too small to read.
export function findFaults({ size: [width, height], pictures }) {
  const faults = new Set();
  const stage = document.querySelector(".stage");
  stage.setAttribute("viewBox", `0 0 ${width} ${height}`);
  stage.style.width = `${width}px`;
  const shown = (selector) =>
    [...stage.querySelectorAll(selector)]
      .map((node) => {
        const { left, right, top, bottom } = node.getBoundingClientRect();
        // A text's box includes the space above and below its letters.
        const slack = node.matches("text") ? (bottom - top) / 5 : 0;
        const name = node.textContent || node.parentNode.textContent || node.classList.value;
        return { node, name, left, right, top: top + slack, bottom: bottom - slack };
      })
      .filter(({ left, right }) => right > left);
  const inside = (a, b) =>
    a.left >= b.left - 1 &&
    a.right <= b.right + 1 &&
    a.top >= b.top - 1 &&
    a.bottom <= b.bottom + 1;
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
  const findOverlaps = (shapes) =>
    shapes.forEach((a, index) => {
      if (!inside(a, stage.getBoundingClientRect())) faults.add(`clipped: ${a.name}`);
      for (const b of shapes.slice(0, index)) {
        if (overlap(a, b)) faults.add(`overlap: ${a.name} / ${b.name}`);
      }
    });
  for (const picture of pictures) {
    stage.innerHTML = picture;
    const cards = shown(".box");
    // The points of a scatter plot may overlap, so other circles are left out.
    const contents = shown("rect.body, .small, .end, text:not(.cell, .end + text)");
    findOverlaps(cards);
    findOverlaps(contents);
    for (const shape of contents) {
      if (cards.some((card) => overlap(shape, card) && !inside(shape, card)))
        faults.add(`crosses a card's edge: ${shape.name}`);
    }
    for (const cell of shown(".body ~ .cell, .end + text")) {
      const bodies = [...cell.node.parentNode.querySelectorAll(".body, .end")];
      if (!bodies.some((body) => inside(cell, body.getBoundingClientRect())))
        faults.add(`spills: ${cell.name}`);
    }
    for (const { node, name } of shown("text")) {
      if (Number.parseFloat(getComputedStyle(node).fontSize) < 14) faults.add(`small: ${name}`);
    }
  }
  return [...faults].slice(0, 4);
}
