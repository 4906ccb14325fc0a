// The settings: the main ones in strips along the stage, and the others behind "More settings".

import { element, refill } from "./dom.js";
import { withTip } from "./terms.js";
import { WIDGETS } from "./widgets.js";

const NO_SETTINGS = { controls: [], main: [], presets: [], another: null };

const settingOf = ({ setting }) => setting;

export class Controls {
  constructor(player) {
    const { root, find, requests } = player;
    this.player = player;
    this.strips = [...root.querySelectorAll(".strip")];
    find(".another").onclick = () => {
      const { value, high } = this.settings.controls.find(({ name }) => name === "schedule_seed");
      const asked = new URLSearchParams(requests.wanted.link.split("?")[1]).get("schedule_seed");
      requests.change({ schedule_seed: (Number(asked ?? value) + 1) % (high + 1) });
    };
    find(".more").onkeydown = ({ key }) => {
      if (key === "Escape") find(".more").open = false;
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

  // Puts these settings' controls into a node. Those that are there already only get their values.
  fill(node, names) {
    const { controls } = this.settings;
    const wanted = names.flatMap((name) => controls.filter((control) => control.name === name));
    refill(node, [this.player.data.lang, wanted.map(({ name }) => name)], () => {
      const kept = (control) =>
        [...node.children].find((old) => old.key === `${control.name} ${control.help}`);
      const rows = wanted.map((control) => kept(control) ?? this.build(control));
      for (const old of [...node.children]) if (!rows.includes(old)) old.remove();
      // A control that is moved would lose the focus, so only new ones are inserted.
      for (const [index, row] of rows.entries()) {
        if (node.children[index] !== row) node.insertBefore(row, node.children[index] ?? null);
      }
    });
    for (const [index, { value }] of wanted.entries()) node.children[index].showValue(value);
  }

  build(control) {
    const { name, label, help, kind, within } = control;
    let value;
    const commit = (chosen) => {
      const isNew = chosen !== value;
      value = chosen;
      show(value);
      if (isNew) this.player.requests.change(this.changed(name, value, within));
    };
    const [widget, show] = WIDGETS[kind](control, commit, this.player);
    const title = element(label === name ? "code" : "span", { tabIndex: -1 }, label);
    const showValue = (shown) => {
      // An answer to another change must not erase what is being typed here.
      if (shown === value) return;
      value = shown;
      show(value);
    };
    const row = element("div", { className: "control" }, withTip(title, help), widget);
    row.dataset.setting = name;
    return Object.assign(row, { key: `${name} ${help}`, showValue });
  }

  // The costs of a pasted program's stages share one parameter, in which the last entry counts.
  changed(name, value, within) {
    if (!within) return { [name]: value };
    const entries = new URLSearchParams(this.player.requests.wanted.link.split("?")[1]).get(within);
    return { [within]: [entries, `${name}:${value}`].filter(Boolean).join(",") };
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

  closeUnlessWithin(event) {
    const more = this.player.find(".more");
    if (!event.composedPath().includes(more)) more.open = false;
  }
}
