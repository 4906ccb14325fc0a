// Loads a Scene into the player, and lists what overlaps or is clipped at a sample of its steps.
export function findFaults(root, data) {
  root.player.load(data);
  const faults = new Set();
  const stage = root.querySelector(".stage");
  const shown = (selector) =>
    [...stage.querySelectorAll(selector)]
      .map((node) => ({
        node,
        box: node.getBoundingClientRect(),
        name: node.parentNode.textContent,
      }))
      .filter(({ box }) => box.width);
  const inside = (a, b, slack) =>
    a.left >= b.left - slack &&
    a.right <= b.right + slack &&
    a.top >= b.top - slack &&
    a.bottom <= b.bottom + slack;
  const overlap = (a, b, slack) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > slack;
  const last = data.moments.length - 1;
  const steps = new Set([0, 1, 2, 3, 4, 5, 6].map((part) => Math.round((last * part) / 6)));
  for (const step of data.stage.size[1] ? steps : []) {
    root.player.jump(step);
    const frame = stage.getBoundingClientRect();
    const tokens = shown(".body, .end");
    const labels = shown("text:not(.cell, .end + text)");
    // A text's box includes the space above and below its letters.
    const slack = (7 * frame.width) / data.stage.size[0];
    [...tokens, ...labels].forEach((a, index, all) => {
      if (!inside(a.box, frame, a.node.matches("text") ? slack : 1))
        faults.add(`clipped: ${a.name}`);
      for (const b of all.slice(0, index)) {
        if (overlap(a.box, b.box, a.node.matches("text") ? slack : 2)) {
          faults.add(`overlap: ${a.node.textContent || a.name} / ${b.node.textContent || b.name}`);
        }
      }
    });
    for (const { node, box, name } of shown(".cell")) {
      if (!inside(box, node.parentNode.firstChild.getBoundingClientRect(), 1))
        faults.add(`spills: ${name}`);
    }
  }
  return [...faults].slice(0, 4);
}
