// A text area with line numbers. Nothing that is typed in it is lost.

import { element } from "./dom.js";
import { draftOf, latestDraft, saveDraft } from "./drafts.js";

const INDENT = "    ";
const [FEWEST_ROWS, MOST_ROWS] = [4, 12];
const ROW_PX = 20;

class Editor {
  constructor(root) {
    this.root = root;
    this.find = (selector) => root.querySelector(selector);
    this.area = this.find("textarea");
    this.sent = []; // These programs are still running. The oldest is first.
    this.area.oninput = () => this.typed();
    this.area.onscroll = () => this.find("pre").scrollTo({ top: this.area.scrollTop });
    this.area.onkeydown = (event) => this.handleKey(event);
    this.find(".run").onclick = () => this.run();
    this.find(".open").onclick = () => this.open();
    this.find(".restore").onclick = () => this.restore();
  }

  load(data, send) {
    const changed = this.data?.code !== data.code;
    const answered = this.sent.lastIndexOf(data.code);
    Object.assign(this, { data, send });
    // Typing goes on while a run is under way, and its answer must not undo that.
    if (answered >= 0) this.sent.splice(0, answered + 1);
    else if (changed) {
      Object.assign(this, { program: data.code, sent: [] });
      this.area.value = draftOf(data.code) ?? data.code;
    }
    this.area.ariaLabel = data.words.name;
    for (const button of this.root.querySelectorAll("button")) {
      button.textContent = data.words[button.className];
    }
    this.refresh();
    if (changed && data.line && !this.edited) this.area.scrollTop = (data.line - 4) * ROW_PX;
  }

  get edited() {
    return this.area.value !== this.data.code;
  }

  // This is the visitor's latest text, if a link, a preset or a file has taken its place.
  get displaced() {
    const text = latestDraft();
    return text?.trim() && text !== this.area.value ? text : null;
  }

  refresh() {
    const { root, area, data, edited } = this;
    const count = area.value.split("\n").length;
    const flagged = edited ? null : data.line;
    const numbers = Array.from({ length: count }, (_, i) =>
      i + 1 === flagged ? `<b>${i + 1}</b>` : i + 1,
    );
    Object.assign(this.find("pre"), { innerHTML: numbers.join("\n"), scrollTop: area.scrollTop });
    root.style.setProperty("--rows", Math.max(FEWEST_ROWS, Math.min(MOST_ROWS, count)));
    root.style.setProperty("--flagged", flagged ?? -1);
    root.classList.toggle("edited", area.value !== this.program);
    this.find(".restore").hidden = !this.displaced;
    this.showStatus(area.value === this.program ? "hint" : "edited");
  }

  showStatus(word) {
    this.find(".foot span").textContent = this.data.words[word];
  }

  typed() {
    saveDraft(this.program, this.area.value);
    this.refresh();
  }

  restore() {
    this.area.value = this.displaced;
    this.typed();
    this.area.focus();
  }

  run() {
    const text = this.area.value;
    if (new Blob([text]).size > this.data.limits.program) return this.showStatus("too_long");
    if (text !== this.program) {
      saveDraft(text, text, this.program);
      this.program = text;
      this.sent.push(text);
    }
    this.send(text);
    this.refresh();
  }

  open() {
    const picker = element("input", { type: "file", accept: ".py,.ipynb,.txt" });
    picker.onchange = async () => {
      const [file] = picker.files;
      if (file.size > this.data.limits.file) this.showStatus("too_large");
      else this.send(await file.text());
    };
    picker.click();
  }

  // Setting a text area's value empties the browser's undo history, so Ctrl+Z restores the draft.
  undo(event) {
    const [target] = event.composedPath();
    if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || !this.displaced) return;
    if (target !== this.area && target.matches("input, textarea")) return;
    event.preventDefault();
    this.restore();
  }

  handleKey(event) {
    event.stopPropagation();
    const { area } = this;
    const { key, shiftKey } = event;
    // After Escape, Tab leaves the editor, so that the keyboard is never trapped.
    const leaving = this.escaped;
    this.escaped = key === "Escape";
    if (event.isComposing) return;
    const line = area.value.slice(0, area.selectionStart).split("\n").pop();
    // Unlike setting the value, insertText can be undone.
    const insert = (text) => document.execCommand("insertText", false, text);
    if (key === "Enter" && (event.ctrlKey || event.metaKey)) this.run();
    else if (key === "Enter")
      insert(`\n${line.match(/^\s*/)[0]}${line.endsWith(":") ? INDENT : ""}`);
    else if (key === "Tab" && !shiftKey && !leaving) {
      const { selectionStart: start, selectionEnd: end, value } = area;
      if (start === end) insert(INDENT);
      else {
        area.setSelectionRange(start - line.length, end);
        insert(value.slice(start - line.length, end).replace(/^(?=.)/gm, INDENT));
      }
    } else return;
    event.preventDefault();
  }
}

// Streamlit calls this again, on the same element, whenever the data or the theme changes.
export default function mount({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".editor");
  if (!root.editor) {
    root.editor = new Editor(root);
    root.undo = (event) => root.editor.undo(event);
    document.addEventListener("keydown", root.undo, true);
  }
  root.editor.load(data, (text) => setTriggerValue("code", { text }));
  return () => document.removeEventListener("keydown", root.undo, true);
}
