// The settings: the main ones in strips along the stage, and the others behind "More settings".

import { element, refill } from "./dom.js";
import { fillSettings } from "./settings.js";
import { queryOf } from "./url.js";

const NO_SETTINGS = { controls: [], main: [], presets: [], another: null };

const settingOf = ({ setting }) => setting;

export class Controls {
  constructor(player) {
    const { root, find, requests } = player;
    this.player = player;
    this.strips = [...root.querySelectorAll(".strip")];
    find(".another").onclick = () => {
      const { value, high } = this.settings.controls.find(({ name }) => name === "schedule_seed");
      const asked = queryOf(requests.wanted.link).get("schedule_seed");
      requests.change({ schedule_seed: (Number(asked ?? value) + 1) % (high + 1) });
    };
    for (const strip of this.strips) strip.onpointerleave = () => this.align();
    new ResizeObserver(() => this.align()).observe(find(".viewer > .scroll"));
  }

  get settings() {
    return (!this.player.data.demo && this.player.data.settings) || NO_SETTINGS;
  }

  load() {
    const { root, find, guide } = this.player;
    const { controls, main, presets, another } = this.settings;
    for (const [lane, strip] of this.strips.entries()) {
      const own = main.filter((control) => control.lane === lane);
      this.fill(strip, own.map(settingOf));
      for (const [index, { on }] of own.entries()) strip.children[index].dataset.on = on;
    }
    root.classList.toggle("two-lanes", this.strips[1].hasChildNodes());
    const placed = [...main.map(settingOf), ...guide.settings];
    const others = controls.map(({ name }) => name).filter((name) => !placed.includes(name));
    this.fill(find(".more .settings"), others);
    find(".more").hidden = !others.length && !presets.length;
    find(".more p").hidden = !presets.length;
    refill(find(".presets"), presets, (node) => {
      node.replaceChildren(...presets.map((preset) => this.presetButton(preset)));
    });
    Object.assign(find(".another"), { hidden: !another, textContent: another });
    if (main.length) requestAnimationFrame(() => this.align());
  }

  presetButton({ title, link, current }) {
    const { root, find, requests } = this.player;
    const onclick = () => {
      find(".more").open = false;
      root.focus({ preventScroll: true });
      requests.go(link, { part: null, compare: null }, { step: 0 });
    };
    return element("button", { onclick, ariaPressed: current }, title);
  }

  fill(node, names) {
    const { controls } = this.settings;
    const wanted = names.flatMap((name) => controls.filter((control) => control.name === name));
    fillSettings(this.player, node, wanted);
  }

  // Moves each control to the part of the stage that it changes, but never from under the pointer.
  align() {
    const { diagram, scene } = this.player;
    const matrix = diagram?.svg.getScreenCTM();
    for (const [lane, strip] of this.strips.entries()) {
      if (!matrix || !strip.children.length || strip.matches(":hover")) continue;
      const anchors = scene.anchors.filter((anchor) => anchor.lane === lane);
      const { left, width } = strip.getBoundingClientRect();
      const gap = Number.parseFloat(getComputedStyle(strip).columnGap);
      const rows = [...strip.children];
      const widths = rows.map((row) => row.offsetWidth + gap);
      let free = width + gap - widths.reduce((sum, each) => sum + each);
      let x = 0;
      for (const [index, row] of rows.entries()) {
        const anchor = anchors.find(({ names }) => names.includes(row.dataset.on));
        const wanted = anchor ? matrix.e + matrix.a * anchor.x - left : 0;
        const margin = Math.max(0, Math.min(wanted - x, free - 1));
        row.style.setProperty("--indent", `${margin}px`);
        free -= margin;
        x += margin + widths[index];
      }
    }
  }
}
