// The player's keyboard shortcuts.

const TOOL_KEYS = {
  c: "copy",
  q: "qr",
  e: "export",
  p: "pin",
  f: "present",
  s: "manual",
  "?": "help",
};
const FOCUS_OFFSETS = { ArrowDown: 1, ArrowUp: -1 };
const PAGE_WIDE_KEYS = ["ArrowLeft", "ArrowRight", "PageUp", "PageDown", "?"];

function actionOf({ actions, diagram, tools, find }, { key, shiftKey, target }) {
  if (key in FOCUS_OFFSETS) {
    // Anywhere but on an example, these keys keep their usual job of scrolling.
    const { focusable } = diagram;
    if (!focusable.includes(target)) return undefined;
    const index = (focusable.indexOf(target) + FOCUS_OFFSETS[key]) % focusable.length;
    return () => focusable.at(index).focus();
  }
  if (key === "Escape" && tools.presenting) return actions.present;
  const tool = TOOL_KEYS[key.toLowerCase()];
  if (tool) return find(`[data-do=${tool}]`).hidden ? undefined : actions[tool];
  return {
    ArrowRight: shiftKey ? actions.nextMark : actions.forward,
    ArrowLeft: shiftKey ? actions.previousMark : actions.back,
    PageDown: actions.forward,
    PageUp: actions.back,
    Home: actions.first,
    End: actions.last,
    " ": actions.play,
  }[key];
}

export function handleKey(player, event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // Streamlit listens on the document for keys of its own.
  event.stopPropagation();
  const pressesButton = key === " " && target.closest("button, [role=button]");
  if (pressesButton || target.closest("dialog, select")) return;
  const action = actionOf(player, event);
  if (!action) return;
  event.preventDefault();
  action();
}

// A presenter's remote control should work before anything on the page has the focus.
export function handlePageKey(player, event) {
  const nothingFocused = event.target.matches("body, [data-testid=stMain]");
  if (!nothingFocused || player.data.demo || !PAGE_WIDE_KEYS.includes(event.key)) return;
  const { top, bottom } = player.find(".viewer").getBoundingClientRect();
  if (top >= 0 && bottom <= innerHeight) handleKey(player, event);
}
