// The panels below a page's screen. Each costs nothing until it is opened.

import { element } from "./dom.js";
import { ExportDialog } from "./export_dialog.js";
import { handleClicks } from "./markup.js";
import { Panel } from "./panel.js";
import { addressOf, queryOf } from "./url.js";

export class Panels {
  byName = new Map();
  // What the quiz asks of a learner who is the scheduler.
  challenge;

  // The page is a Player or the page of /mixing.
  constructor(page) {
    this.page = page;
    const host = page.root.parentNode;
    this.node = host.querySelector(".panels");
    this.exportDialog = new ExportDialog(page, host.querySelector(".export-dialog"));
    handleClicks(host, (link) => page.requests.leaveFor(link));
    host.addEventListener("click", ({ target }) => this.click(target.closest("button")));
    this.node.addEventListener("change", ({ target }) => target.files && this.addFiles(target));
    // Streamlit listens on the document for keys of its own.
    host.addEventListener("keydown", (event) => event.stopPropagation());
  }

  load() {
    const { panels = [], embedded, demo, link } = this.page.data;
    const offered = embedded || demo ? [] : panels;
    for (const [name, { details }] of this.byName) {
      details.hidden = !offered.some((each) => each.name === name);
    }
    for (const [index, { name, title, address }] of offered.entries()) {
      const entry = this.byName.get(name) ?? this.add(name);
      entry.address = address;
      entry.details.firstChild.textContent = title;
      const shown = this.node.querySelectorAll(":scope > :not([hidden])")[index];
      if (shown !== entry.details) this.node.insertBefore(entry.details, shown ?? null);
    }
    const files = this.byName.get("files");
    if (files && !this.usesFiles && queryOf(link).has("upload")) files.details.open = true;
    this.usesFiles = queryOf(link).has("upload");
    for (const entry of this.byName.values()) this.refresh(entry);
  }

  add(name) {
    const form = element("form");
    const details = element("details", { className: "panel card" }, element("summary"), form);
    const panel = new Panel(this.page, name, form, (update) => this.update(name, update));
    const entry = { details, panel };
    details.dataset.panel = name;
    details.ontoggle = () => this.refresh(entry);
    this.byName.set(name, entry);
    return entry;
  }

  refresh({ details, panel, address }) {
    if (details.open && !details.hidden) panel.show(address);
    else panel.close();
  }

  open(name) {
    const { details } = this.byName.get(name) ?? {};
    if (details) details.open = true;
    details?.scrollIntoView({ block: "center" });
  }

  close() {
    for (const { panel } of [...this.byName.values(), this.exportDialog]) panel.close();
  }

  update(name, { count, challenge, watch, change, parts }) {
    const { page } = this;
    if (count) page.badge.learn(count);
    if (watch) this.watch(watch);
    if (change) page.requests.change(change);
    if (name !== "quiz" || !parts?.state) return;
    this.challenge = challenge;
    page.show(page.step, false);
  }

  click(button) {
    const { watch, schedule, setting } = button?.dataset ?? {};
    const { requests } = this.page;
    if (setting) requests.change({ [setting]: button.value || null });
    // A run that was found for one program must not take the place of a newer one.
    const entry = this.byName.get(button?.closest("[data-panel]")?.dataset.panel);
    if (requests.runsNewProgram || entry?.panel.isOutdated) return;
    if (watch) this.watch(watch);
    if (schedule) this.watch(addressOf(this.page.data.link, { schedule }));
  }

  watch(address) {
    const { page } = this;
    const query = queryOf(address);
    const link = addressOf(address, { step: null, manual: null });
    const after = { step: Number(query.get("step")), shown: () => page.scrollIntoView?.() };
    page.requests.go(link, { manual: query.get("manual") }, after);
  }

  // In the playground, a script or a notebook among the files becomes the program.
  async addFiles(input) {
    const { panel } = this.byName.get("files");
    const { editor } = this.page.playground ?? {};
    const program = editor && [...input.files].find(({ name }) => /\.(py|ipynb)$/.test(name));
    const files = [...input.files].filter((file) => file !== program);
    input.value = "";
    const bytes = files.reduce((sum, { size }) => sum + size, 0);
    const { dataset } = input;
    if (files.length > dataset.files || bytes > dataset.bytes)
      return panel.showError(dataset.refusal);
    if (program) await editor.openFile(program);
    if (files.length) panel.ask([], files);
  }
}
