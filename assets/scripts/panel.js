// A form whose parts a job fills. It asks again when it is submitted, or its address changes.

import { drawCharts } from "./charts.js";
import { button, element } from "./dom.js";
import { startJob } from "./jobs.js";
import { pointLinks } from "./markup.js";

export class Panel {
  // `onUpdate` gets each update, for the keys that mean something to the page.
  constructor(page, name, form, onUpdate = () => {}, onDone = () => {}) {
    Object.assign(this, { page, name, form, onUpdate, onDone });
    this.label = element("span");
    this.bar = element("progress");
    this.toggle = button("", () => (this.stopJob ? this.stop(true) : this.ask()), "link");
    this.status = element("div", { className: "status" }, this.bar, this.label, this.toggle);
    this.error = element("p", { className: "note-box warning failed", role: "alert" });
    this.status.hidden = this.error.hidden = true;
    (form.querySelector("[data-status]") ?? form).append(this.error, this.status);
    form.onsubmit = (event) => {
      event.preventDefault();
      this.ask();
    };
    form.onchange = ({ target }) => target.closest("[data-submits]") && this.ask();
    form.onclick = ({ target }) => {
      if (target.matches("button[name]")) this.ask([[target.name, target.value]]);
    };
  }

  get words() {
    return this.page.data.words;
  }

  // One address can stand for other files than before, which only the panel of files knows already.
  show(address) {
    const key = this.name === "files" ? address : `${this.page.data.files} ${address}`;
    if (key === this.key) return;
    Object.assign(this, { key, address, isOutdated: true });
    this.ask();
  }

  // What was not finished is asked for again by the next `show`.
  close() {
    if (this.stopJob) this.key = undefined;
    this.stop();
  }

  ask(more = [], files = []) {
    const { name, address, form, page } = this;
    this.stop();
    const fields = [...new FormData(form), ...more];
    if (name === "quiz") fields.push(["step", String(page.step)]);
    this.drawn = [];
    this.error.hidden = true;
    form.ariaBusy = true;
    this.showStatus("", 0);
    this.stopJob = startJob(
      { name, address, fields },
      {
        files,
        onUpdate: (update) => this.update(update),
        onProgress: (label, share) => this.showStatus(label, share),
        onDone: () => this.finish(),
      },
    );
  }

  showStatus(label, share) {
    this.status.hidden = this.bar.hidden = false;
    this.label.textContent = label || this.words.working;
    this.toggle.textContent = this.words.stop;
    this.bar.ariaLabel = this.label.textContent;
    if (share) this.bar.value = share;
    else this.bar.removeAttribute("value");
  }

  stop(byVisitor = false) {
    this.stopJob?.();
    this.stopJob = this.drawn = undefined;
    this.form.ariaBusy = false;
    this.bar.hidden = true;
    this.status.hidden = !byVisitor;
    this.label.textContent = this.words.stopped;
    this.toggle.textContent = this.words.again;
  }

  async finish() {
    const { drawn } = this;
    this.onDone();
    this.showStatus("", 0);
    await Promise.all(drawn);
    if (drawn === this.drawn) this.stop();
  }

  showError(message) {
    Object.assign(this.error, { textContent: message, hidden: false });
  }

  update(update) {
    this.isOutdated = false;
    if (update.error) this.showError(update.error);
    for (const [name, contents] of Object.entries(update.parts ?? {})) this.fill(name, contents);
    pointLinks(this.form, this.page.requests.preferences);
    this.onUpdate(update);
  }

  // A part that has not changed is left alone, so what has been typed into it stays.
  fill(name, contents) {
    const node = this.form.querySelector(`[data-part=${name}]`) ?? element("div");
    if (!node.parentNode) this.error.before(node);
    node.dataset.part = name;
    if (node.contents === contents) return;
    node.contents = contents;
    if (Array.isArray(contents)) {
      const drawing = drawCharts(node, contents, this.page.data.lang);
      this.drawn.push(drawing.catch((error) => this.showError(String(error))));
      return;
    }
    const focusable = () => [...node.querySelectorAll("button, input, select")];
    const focused = focusable().indexOf(node.getRootNode().activeElement);
    node.innerHTML = contents;
    focusable()[focused]?.focus({ preventScroll: true });
  }
}
