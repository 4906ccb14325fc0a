// Asks the server again about work under way, and hands a finished badge to the player.

let lastInput = performance.now();
for (const type of ["keydown", "pointerdown", "input", "batchscope-playing"]) {
  document.addEventListener(type, () => (lastInput = performance.now()), true);
}

export default function ({ data, parentElement, setTriggerValue }) {
  const { again, patience = 0, badge, link } = data;
  const stop = () => clearInterval(parentElement.timer);
  stop();
  // The player may not have loaded this run yet, so it finds the badge here too.
  if (badge) document.dispatchEvent(new CustomEvent("batchscope-badge", { detail: (window.batchscopeBadge = { badge, link }) }));
  if (again) {
    parentElement.timer = setInterval(() => {
      // Work that nobody asked for waits until the visitor pauses.
      if (performance.now() < lastInput + patience) return;
      // It goes on until the answer restarts it, since Streamlit drops a question during a rerun.
      setTriggerValue("again", true);
    }, again);
  }
  return stop;
}
