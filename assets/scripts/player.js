// Holds a run's data and the current step, and keeps every part of the player on that step.

import { jumpToChoice, showChooser } from "./chooser.js";
import { Diagram } from "./diagram.js";
import { element, prefersReducedMotion, scrollBehavior } from "./dom.js";
import { fillFigures, showFailureAtLastStep } from "./figures.js";
import { fillPanes, showStepInPanes } from "./panes.js";
import { Tools } from "./tools.js";
import { Transport } from "./transport.js";

export const PHONE = matchMedia("(max-width: 640px)");

const MOVE_MS = 380;
const ARIA_LABELS = {
  ".stage": "stage",
  ".track input": "scrub",
  ".speed": "speed",
  ".lines": "program",
  ".printout": "prints",
};

export class Player {
  step = 0;
  // This sends a request to Python. It stays undefined on an exported page, which has no server.
  request;

  constructor(root) {
    this.root = root;
    this.find = (selector) => root.querySelector(selector);
    this.transport = new Transport(this);
    this.tools = new Tools(this);
    this.actions = { ...this.transport.actions, ...this.tools.actions };
    for (const button of root.querySelectorAll("[data-do]")) {
      button.onclick = this.actions[button.dataset.do];
    }
  }

  get last() {
    return this.data.moments.length - 1;
  }

  get scene() {
    return (PHONE.matches && this.data.narrow) || this.data.stage;
  }

  load(data) {
    const old = this.data;
    const wasAtEnd = old && this.step === this.last;
    // Python changes the cue when something else on the page sends the learner to the player.
    const cued = old && old.cue !== data.cue;
    this.data = data;
    this.tools.load();
    fillFigures(this);
    if (old?.link === data.link && old.lang === data.lang && old.files === data.files) {
      if (cued && data.step !== null) this.jump(data.step);
      if (cued) this.scrollIntoView();
      this.fitToWindow();
      if (cued || old.manual !== data.manual) jumpToChoice(this);
      return showChooser(this);
    }
    this.build();
    // Whoever changes a setting at the end of a run wants to see the new result.
    const opening = data.step ?? (wasAtEnd && !data.preset ? this.last : data.opening);
    const step = Math.min(old?.link === data.link ? this.step : opening, this.last);
    this.transport.pause();
    this.show(data.stage.size[1] ? step : this.last, false);
    if (data.demo && !prefersReducedMotion()) this.transport.play();
    if (cued) {
      this.scrollIntoView();
      jumpToChoice(this);
    }
  }

  scrollIntoView() {
    const top = this.find(".viewer");
    if (top.getBoundingClientRect().top < 0) top.scrollIntoView({ behavior: scrollBehavior() });
  }

  build() {
    const { root, find, data } = this;
    const hasDiagram = data.stage.size[1] > 0;
    root.lang = data.tag;
    root.dataset.link = data.link;
    root.dataset.steps = data.moments.length;
    root.classList.toggle("racy", data.racy);
    find("header .badge").textContent = data.badge;
    this.showBadge(window.batchscopeBadge);
    find(".no-stage").hidden = hasDiagram || Boolean(data.error);
    find(".scroll").hidden = !hasDiagram;
    this.writeLabels();
    this.buildDiagram();
    this.transport.load();
    fillPanes(this);
  }

  writeLabels() {
    const { root, find } = this;
    const { words } = this.data;
    root.ariaLabel = words.name;
    for (const node of root.querySelectorAll("[data-say]")) {
      node.textContent = words[node.dataset.say];
    }
    for (const node of root.querySelectorAll("[data-do]")) {
      node.title = words[node.dataset.do];
      node.ariaLabel = node.title;
    }
    for (const [selector, word] of Object.entries(ARIA_LABELS)) {
      find(selector).ariaLabel = words[word];
    }
  }

  // The badge counts a run's possible outputs. It arrives late, and may belong to an earlier run.
  showBadge(message) {
    if (message?.link === this.data.link) this.find("header .badge").textContent = message.badge;
  }

  buildDiagram() {
    this.isNarrow = this.scene === this.data.narrow;
    this.diagram = new Diagram(this.find(".stage"), this.scene);
    if (PHONE.matches && !this.isNarrow) this.request?.({ do: "narrow" });
  }

  // The diagram is rebuilt when the window changes its width, or when the one for phones arrives.
  fitToWindow() {
    if (this.isNarrow === PHONE.matches) return;
    this.buildDiagram();
    this.show(this.step, false);
  }

  show(step, animate) {
    const { root, find, data } = this;
    const { phrases, alarm } = data.moments[step];
    const forward = step === this.step + 1;
    const moves = animate && !prefersReducedMotion();
    this.step = step;
    root.dataset.step = step;
    this.diagram.show(step, forward, moves ? MOVE_MS / Math.sqrt(this.transport.speed) : 0);
    find(".narration span").replaceChildren(
      ...phrases.map(([textContent, className]) =>
        className ? element("b", { textContent, className }) : textContent,
      ),
    );
    find(".narration").classList.toggle("alarm", alarm);
    if (animate && !data.demo) this.diagram.scrollToMovingToken(find(".console"));
    this.transport.show();
    showChooser(this);
    showFailureAtLastStep(this);
    showStepInPanes(this);
  }

  jump(step) {
    this.transport.pause();
    const target = Math.max(0, Math.min(this.last, step));
    if (target !== this.step) this.show(target, Math.abs(target - this.step) === 1);
  }
}
