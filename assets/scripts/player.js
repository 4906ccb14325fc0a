// Holds a run's data and the current step, and keeps every part of the player on that step.

import { Badge } from "./badge.js";
import { fillBottleneck } from "./bottleneck.js";
import { jumpToChoice, showChooser } from "./chooser.js";
import { Controls } from "./controls.js";
import { Diagram } from "./diagram.js";
import { element, prefersReducedMotion, refill, scrollBehavior } from "./dom.js";
import { fillFailure, showFailureAtLastStep } from "./figures.js";
import { Guide } from "./guide.js";
import { highlightExamples } from "./highlight.js";
import { handleKey, handlePageKey } from "./keys.js";
import { Panels } from "./panels.js";
import { fillPanes, showStepInPanes } from "./panes.js";
import { Requests } from "./requests.js";
import { markTerms } from "./terms.js";
import { Tools } from "./tools.js";
import { Transport } from "./transport.js";
import { writeStepToAddressBar } from "./url.js";
import { WhatIf } from "./what_if.js";

const NARROW = matchMedia("(max-width: 760px)");

const MOVE_MS = 380;
const WRITE_STEP_MS = 250;
const ARIA_LABELS = {
  "[data-stage]": "stage",
  ".track input": "scrub",
  ".speed": "speed",
  ".lines": "program",
  ".printout": "prints",
};

export class Player {
  step = 0;

  // Only the playground passes `Playground`, so that no other page loads the editor.
  constructor(root, Playground) {
    this.root = root;
    this.find = (selector) => root.querySelector(selector);
    this.requests = new Requests(this);
    this.transport = new Transport(this);
    this.tools = new Tools(this);
    this.controls = new Controls(this);
    this.guide = new Guide(this);
    this.whatIf = new WhatIf(this);
    this.panels = new Panels(this);
    this.badge = new Badge(this);
    this.playground = Playground && new Playground(this);
    this.actions = { ...this.transport.actions, ...this.tools.actions };
    for (const button of root.querySelectorAll("[data-do]")) {
      button.onclick = this.actions[button.dataset.do];
    }
  }

  // `listen` adds a listener that ends with the player.
  connect(listen) {
    highlightExamples(this.root);
    this.root.onkeydown = (event) => handleKey(this, event);
    listen(document, "keydown", (event) => handlePageKey(this, event));
    listen(document, "keydown", (event) => this.playground?.handlePageKey(event));
    for (const type of ["keydown", "pointerdown", "input"]) {
      listen(document, type, () => this.badge.postpone());
    }
    listen(NARROW, "change", () => this.enterRoom());
    // Streamlit rewrites the URL whenever a control changes, so the step is written repeatedly.
    this.timer = setInterval(() => writeStepToAddressBar(this), WRITE_STEP_MS);
  }

  close() {
    clearInterval(this.timer);
    this.transport.pause();
    this.badge.stop();
    this.panels.close();
  }

  get last() {
    return this.data.moments.length - 1;
  }

  // Python lays the stage out for one of three rooms.
  get room() {
    if (NARROW.matches) return "phone";
    return this.tools.presenting && !this.playground?.presentsEditor ? "projector" : "desk";
  }

  get scene() {
    return this.data.stages[this.room] ?? Object.values(this.data.stages)[0];
  }

  load(json, host) {
    const asked = this.requests.settle(host);
    if (!asked) return;
    const old = this.data;
    const isNew = json !== this.json;
    const before = { step: this.step, atEnd: old && this.step === this.last };
    this.json = json;
    this.data = { ...(isNew ? JSON.parse(json) : old), ...host };
    const { data } = this;
    const fromAddress = !old || ["history", "choose"].includes(asked.do);
    const sameRun = old?.link === data.link && old.files === data.files;
    let step = asked.step ?? data.step ?? (before.atEnd && !fromAddress ? this.last : data.opening);
    if (sameRun && !fromAddress && asked.step === undefined) step = before.step;
    if (!sameRun || step !== before.step) this.transport.pause();
    this.showProblems(fromAddress && step > this.last ? step : null);
    this.step = this.scene.size[1] ? Math.min(step, this.last) : this.last;
    if (isNew) this.build();
    this.controls.load();
    this.guide.load();
    this.playground?.load();
    this.show(this.step, false);
    if (asked.do === "choose" || (old && data.manual && asked.view)) jumpToChoice(this);
    if (!old && data.demo && !prefersReducedMotion()) this.transport.play();
    this.badge.load();
    if (this.requests.served) this.panels.load();
    asked.shown?.();
    this.askForRoom();
  }

  // The live site sends the comparison and the bottleneck after the rest.
  complete(rest) {
    Object.assign(this.data, rest);
    fillBottleneck(this);
    this.tools.load();
    this.whatIf.load();
  }

  showProblems(missingStep) {
    const { problems = [], warnings = [], words } = this.data;
    const noStep = words.no_step.replace("{last}", this.last).replace("{given}", missingStep);
    const all = [...new Set(problems), ...warnings, ...(missingStep === null ? [] : [noStep])];
    Object.assign(this.find(".problems"), { textContent: all.join("\n"), hidden: !all.length });
  }

  scrollIntoView() {
    const { top, bottom } = this.find(".viewer").getBoundingClientRect();
    if (top >= 0 && (bottom <= innerHeight || !NARROW.matches)) return;
    const fitsWindow = this.root.offsetHeight <= innerHeight;
    (fitsWindow ? this.root : this.find(".viewer")).scrollIntoView({ behavior: scrollBehavior() });
  }

  build() {
    const { root, find, data } = this;
    const hasDiagram = this.scene.size[1] > 0;
    root.dataset.link = data.link;
    root.dataset.steps = data.moments.length;
    root.classList.toggle("racy", data.racy);
    root.classList.toggle("demo", Boolean(data.demo));
    root.classList.toggle("lesson", Boolean(data.guide) && !data.demo);
    root.classList.toggle("stageless", !hasDiagram);
    find(".no-stage").hidden = hasDiagram || Boolean(data.error);
    refill(root, data.lang, () => this.writeLabels());
    refill(find(".legend"), data.legend, (list) => {
      const sign = ([innerHTML, words]) => element("li", { innerHTML }, words);
      list.replaceChildren(...data.legend.map(sign));
    });
    this.tools.load();
    this.transport.load();
    fillFailure(this);
    fillBottleneck(this);
    fillPanes(this);
    this.buildStage();
  }

  writeLabels() {
    const { root, find } = this;
    const { words } = this.data;
    root.lang = this.data.tag;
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

  buildStage() {
    this.diagram = new Diagram(this.find("[data-stage]"), this.scene);
    this.root.dataset.room = this.room in this.data.stages ? this.room : "";
    this.whatIf.load();
  }

  enterRoom() {
    this.buildStage();
    this.show(this.step, false);
    this.askForRoom();
  }

  askForRoom() {
    if (!this.root.dataset.room && !this.requests.pending) this.requests.send({ do: "room" });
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
    markTerms(find(".narration span"), data.terms);
    find(".narration").classList.toggle("alarm", alarm);
    if (data.pasted && step === this.last) this.diagram.scrollToResult(this.scene.anchors);
    else if (animate && !data.demo) this.diagram.scrollToMovingToken(find(".console"));
    this.transport.show();
    this.guide.showProgress();
    showChooser(this);
    showFailureAtLastStep(this);
    showStepInPanes(this);
    this.playground?.showStep();
  }

  jump(step) {
    this.transport.pause();
    const target = Math.max(0, Math.min(this.last, step));
    if (target !== this.step) this.show(target, Math.abs(target - this.step) === 1);
  }
}
