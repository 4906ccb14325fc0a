// Asks the server again about work under way, and hands a finished badge to the player.

let lastInput = performance.now();

function noteInput() {
  lastInput = performance.now();
}

for (const type of ["keydown", "pointerdown", "input", "batchscope-playing"]) {
  document.addEventListener(type, noteInput, true);
}

export default function mount({ data, parentElement, setTriggerValue }) {
  const { again, patience = 0, badge, link } = data;
  clearInterval(parentElement.timer);
  if (badge) {
    // The player may not have loaded this run yet, so the badge is also kept for it to find.
    window.batchscopeBadge = { badge, link };
    document.dispatchEvent(new CustomEvent("batchscope-badge", { detail: { badge, link } }));
  }
  if (!again) return undefined;
  const timer = setInterval(() => {
    // Work that nobody asked for waits until the visitor pauses.
    if (performance.now() < lastInput + patience) return;
    // Streamlit drops a request during a rerun, so the request is repeated until it is answered.
    setTriggerValue("again", true);
  }, again);
  parentElement.timer = timer;
  // Streamlit may clean up after this call when a newer one has begun, whose timer must go on.
  return () => clearInterval(timer);
}
