// Highlights the example under the pointer or the focus: in its source, on its wires and in the output.

export function highlightExamples(root) {
  let highlighted = null;

  function highlight(target) {
    const node = target.closest("[data-follows]");
    const example = node && !node.querySelector(".wire") ? node.dataset.follows : null;
    if (example === highlighted) return;
    highlighted = example;
    root.classList.toggle("following", example !== null);
    for (const other of root.querySelectorAll("[data-follows]")) {
      other.classList.toggle("followed", other.dataset.follows.split(" ").includes(example));
    }
  }

  root.addEventListener("pointerover", (event) => highlight(event.target));
  root.addEventListener("pointerleave", () => highlight(root));
  root.addEventListener("focusin", (event) => highlight(event.target));
  root.addEventListener("focusout", () => highlight(root));
}
