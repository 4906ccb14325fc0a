// A text area with line numbers. It keeps what is typed until the program is run.

const INDENT = "    ";
const [FEWEST_ROWS, MOST_ROWS] = [4, 12];

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".editor");
  const [area, numbers, button, note] = ["textarea", "pre", "button", ".foot span"].map((s) => root.querySelector(s));
  const refresh = () => {
    const count = area.value.split("\n").length;
    const edited = area.value !== data.code;
    const flagged = edited ? null : data.line;
    numbers.innerHTML = Array.from({ length: count }, (_, i) => (i + 1 === flagged ? `<b>${i + 1}</b>` : i + 1)).join("\n");
    root.style.setProperty("--rows", Math.max(FEWEST_ROWS, Math.min(MOST_ROWS, count)));
    root.style.setProperty("--flagged", flagged ?? -1);
    root.classList.toggle("edited", edited);
    note.textContent = data.words[edited ? "edited" : "hint"];
    numbers.scrollTop = area.scrollTop;
  };
  const run = () => {
    if (new Blob([area.value]).size > data.limit) note.textContent = data.words.too_long;
    else setTriggerValue("code", { text: (root.sent = area.value) });
  };
  // Typing goes on while a run is under way, and its answer must not undo that.
  if (root.code !== data.code && root.sent !== data.code) area.value = data.code;
  if (root.code !== data.code) root.sent = undefined;
  const news = root.code !== data.code && data.line;
  root.code = data.code;
  area.ariaLabel = data.words.name;
  button.textContent = data.words.run;
  Object.assign(area, { oninput: refresh, onscroll: () => (numbers.scrollTop = area.scrollTop) });
  button.onclick = run;
  area.onkeydown = (event) => {
    event.stopPropagation();
    const { key, shiftKey } = event;
    // After Escape, Tab leaves the editor, so that the keyboard is never trapped.
    const leaving = root.escaped;
    root.escaped = key === "Escape";
    if (event.isComposing) return;
    const line = area.value.slice(0, area.selectionStart).split("\n").pop();
    // Unlike setting the value, insertText can be undone.
    const insert = (text) => document.execCommand("insertText", false, text);
    if (key === "Enter" && (event.ctrlKey || event.metaKey)) run();
    else if (key === "Enter") insert(`\n${line.match(/^\s*/)[0]}${line.endsWith(":") ? INDENT : ""}`);
    else if (key === "Tab" && !shiftKey && !leaving) {
      const { selectionStart: start, selectionEnd: end, value } = area;
      if (start === end) insert(INDENT);
      else {
        area.setSelectionRange(start - line.length, end);
        insert(value.slice(start - line.length, end).replace(/^(?=.)/gm, INDENT));
      }
    } else return;
    event.preventDefault();
  };
  refresh();
  if (news) area.scrollTop = (data.line - 4) * 20;
}
