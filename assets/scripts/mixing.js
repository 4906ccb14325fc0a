// The page of /mixing: its settings, and the two panels that bring their results.

import { loadTemplates } from "./charts.js";
import { refill } from "./dom.js";
import { pointLinks } from "./markup.js";
import { Panel } from "./panel.js";
import { Panels } from "./panels.js";
import { Requests } from "./requests.js";
import { fillSettings } from "./settings.js";

export class MixingPage {
  room = "desk";

  constructor(root) {
    this.root = root;
    this.find = (selector) => root.querySelector(selector);
    this.requests = new Requests(this);
    this.panels = new Panels(this);
    this.results = ["mixing", "advice"].map((name) => {
      const form = this.find(`[data-results=${name}]`);
      const onUpdate = ({ error }) => form.classList.toggle("failed", Boolean(error));
      return new Panel(this, name, form, onUpdate);
    });
  }

  load(json, host) {
    if (!this.requests.settle(host)) return;
    const { root, find } = this;
    const data = { ...JSON.parse(json), ...host };
    this.data = data;
    root.lang = data.tag;
    root.dataset.link = data.link;
    root.classList.toggle("embedded", data.embedded);
    const problems = [...new Set(data.problems), ...(data.warnings ?? [])].join("\n");
    Object.assign(find(".problems"), { textContent: problems, hidden: !problems });
    find(".toolbar summary").textContent = data.words.more;
    for (const [place, controls] of Object.entries(data.controls)) {
      fillSettings(this, find(`[data-controls=${place}]`), controls);
    }
    for (const [name, html] of Object.entries(data.parts)) {
      refill(find(`[data-fixed=${name}]`), html, (node) => {
        const focused = [...node.querySelectorAll("button")].indexOf(root.parentNode.activeElement);
        node.innerHTML = html;
        node.querySelectorAll("button")[focused]?.focus();
      });
    }
    pointLinks(root, this.requests.preferences);
    // If this fails, the panels try again and say why.
    loadTemplates(data.lang).catch(() => {});
    for (const panel of this.results) panel.show(data.results[panel.name]);
    this.panels.load();
  }

  close() {
    for (const panel of [...this.results, this.panels]) panel.close();
  }
}
