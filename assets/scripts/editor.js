// The playground's program pane. Nothing that is typed in it is lost.

import { CodeView } from "./code_view.js";
import { button, element } from "./dom.js";
import { draftOf, latestDraft, saveDraft } from "./drafts.js";

export class Editor {
  // `ran` is the program on the stage. `program` is the same, or the one that is being run.
  ran;
  program;

  constructor(playground) {
    this.playground = playground;
    this.requests = playground.player.requests;
    this.buttons = {
      run: button("", () => this.run(), "run action primary"),
      open: button("", () => this.open(), "open action"),
      restore: button("", () => this.restore(), "restore action"),
    };
    this.status = element("span", { role: "status" });
    this.sheet = element("div", { className: "sheet" });
    const foot = element("div", { className: "foot" }, ...Object.values(this.buttons), this.status);
    this.node = element("div", { className: "editor" }, this.sheet, foot);
    // Neither the player nor Streamlit may take typing for a shortcut.
    this.sheet.onkeydown = (event) => event.stopPropagation();
  }

  get words() {
    return this.playground.data.words.editor;
  }

  get edited() {
    return this.code.text !== this.ran;
  }

  // This is the visitor's latest text, if a link, a preset or a file has taken its place.
  get displaced() {
    const text = latestDraft();
    const isOffered = text === this.code.text || this.playground.fixes.canUndoTo(text);
    return text?.trim() && !isOffered ? text : null;
  }

  load(rejected) {
    // CodeMirror has one kind of line end.
    const program = this.playground.data.program.replace(/\r\n?/g, "\n");
    const text = draftOf(program) ?? program;
    this.code ??= new CodeView(this.sheet, text, {
      typed: (isUndo) => this.typed(isUndo),
      run: () => this.run(),
      nothingToUndo: () => this.playground.undo(),
      markClicked: (notes) => this.playground.notes.reveal(notes),
    });
    // Typing goes on while a run is under way, and its answer must not undo that.
    if (program !== this.program) {
      if (rejected && program === this.ran) saveDraft(program, this.code.text, this.program);
      else this.code.text = text;
    }
    this.ran = this.program = program;
    this.code.setLabel(this.words.name);
    this.code.mark(this.playground.data.notes, program);
    for (const [name, node] of Object.entries(this.buttons)) node.textContent = this.words[name];
    this.refresh();
  }

  refresh() {
    const isUnrun = this.code.text !== this.program;
    this.buttons.restore.hidden = !this.displaced;
    this.showStatus(isUnrun ? "edited" : this.requests.pending?.view ? "running" : "hint");
    this.playground.showEdited();
  }

  showStatus(word) {
    const { siteWords } = this.playground.player.data;
    // In place of the hint, the live site says that the program stays in the browser.
    const isPrivate = word === "hint" && siteWords;
    const said = isPrivate ? siteWords.private : this.words[word];
    this.status.dataset.status = isPrivate ? "private" : word;
    if (this.status.textContent !== said) this.status.textContent = said;
  }

  typed(isUndo) {
    const { fixes, data } = this.playground;
    const { text } = this.code;
    if (isUndo && fixes.latest?.program === text && text !== this.program) return fixes.undo();
    saveDraft(this.program, text);
    if (!this.edited) this.code.mark(data.notes, this.ran);
    this.refresh();
  }

  // The text is already that of the program which is about to be asked for.
  expect(program) {
    this.program = this.code.text = program;
  }

  restore() {
    this.code.text = this.displaced;
    this.typed();
    this.code.focus();
  }

  // Shows the program without its edits, which can still be brought back.
  reset() {
    this.code.text = this.ran;
    this.code.mark(this.playground.data.notes, this.ran);
    this.refresh();
  }

  run() {
    const { text } = this.code;
    const isTooLong = new Blob([text]).size > this.playground.data.limits.program;
    if (isTooLong) return this.showStatus("too_long");
    if (text !== this.program) saveDraft(text, text, this.program);
    this.expect(text);
    this.requests.edit({ program: text });
    this.refresh();
  }

  open() {
    const picker = element("input", { type: "file", accept: ".py,.ipynb,.txt" });
    picker.onchange = () => this.openFile(picker.files[0]);
    picker.click();
  }

  async openFile(file) {
    if (file.size > this.playground.data.limits.file) return this.showStatus("too_large");
    const shown = () => {
      if (this.playground.player.data.rejected) return;
      this.reset();
      // Streamlit sends the last request again with every rerun, and a notebook may be large.
      this.requests.send({ do: "room" });
    };
    this.requests.edit({ program: await file.text() }, { shown });
    this.refresh();
  }
}
