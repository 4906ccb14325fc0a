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
    const screen = this.find(".screen");
    const onUpdate = ({ error }) => screen.classList.toggle("failed", Boolean(error));
    this.results = new Panel(this, "mixing", screen, onUpdate, () => this.advise());
    this.advice = new Panel(this, "advice", this.find(".advice"));
  }

  // The advice waits for the results, whose score it then finds cached.
  advise() {
    this.advice.show(this.data.results.advice);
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
    this.results.show(data.results.mixing);
    if (!this.results.isOutdated) this.advise();
    else this.advice.close();
    this.panels.load();
  }

  close() {
    for (const panel of [this.results, this.advice, this.panels]) panel.close();
  }
}
