// The comparison: a row of batches for each value of a setting, or the differences to a pinned run.

import { button, element, prefersReducedMotion, refill } from "./dom.js";
import { fillFigure } from "./figures.js";
import { THE_END } from "./requests.js";

// Rows are scaled within these limits. Beyond them they wrap and scroll.
const SMALLEST = 0.8;
const LARGEST = 1.15;
// Below this scale, the rows may stand side by side, or each may have its lines side by side.
const COMFORTABLE = 0.9;
const ARRANGEMENTS = ["", "beside", "inline"];
const SIZED = /viewBox="[^"]*"|class="line"|<em>[^<]*/g;

export class WhatIf {
  // The learner has turned from the pinned run back to the rows.
  prefersRows = false;
  scale = 1;

  constructor(player) {
    this.player = player;
    this.rows = player.find(".rows");
    new ResizeObserver(() => this.fit()).observe(this.rows);
  }

  load() {
    const { find, data, scene } = this.player;
    const { words, demo, what_if: whatIf } = data;
    this.prefersRows &&= Boolean(scene.pinned);
    const pinned = (!this.prefersRows || !whatIf) && scene.pinned;
    find(".what-if").hidden = demo || !(whatIf || pinned);
    if (find(".what-if").hidden) return;
    fillFigure(find(".comparison"), pinned);
    this.rows.hidden = Boolean(pinned);
    find(".hint").textContent = pinned ? pinned.caption : whatIf.hint;
    const [before, after] = words.what_if.split("{name}");
    const title = whatIf?.settings[whatIf.setting];
    const name = title === whatIf?.setting ? element("code", {}, title) : title;
    find(".what-if h2").replaceChildren(...(pinned ? [words.pinned] : [before, name, after]));
    this.fillOthers(pinned ? null : whatIf.setting);
    if (!pinned) this.fillRows();
  }

  fillOthers(shown) {
    const { find, data, scene, requests } = this.player;
    const turnTo = (setting) => {
      this.prefersRows = Boolean(setting);
      if (setting && setting !== data.what_if.setting) requests.setOptions({ compare: setting });
      else this.load();
    };
    const others = Object.entries(data.what_if?.settings ?? {})
      .filter(([setting]) => setting !== shown)
      .map(([value, title]) =>
        Object.assign(
          button(title, () => turnTo(value), "link"),
          { value },
        ),
      );
    if (scene.pinned && shown) others.push(button(data.words.pinned, () => turnTo(null), "link"));
    find(".others").replaceChildren(...(others.length ? [data.words.or, ...others] : []));
  }

  fillRows() {
    const { rows } = this.player.data.what_if;
    const list = this.rows.firstElementChild;
    this.rows.dataset.link = rows.find(({ current }) => current).link;
    while (list.children.length > rows.length) list.lastChild.remove();
    for (const [index, { title, race, html, value, link, current }] of rows.entries()) {
      const row = list.children[index] ?? list.appendChild(element("button"));
      refill(row, [title, race, html], () => {
        const name = element("span", { className: "value" }, title, element("small", {}, race));
        row.replaceChildren(name, element("span", { innerHTML: html }));
      });
      row.dataset.value = value;
      row.ariaCurrent = current;
      row.onclick = () => this.watch(row, link);
    }
    // Fitting lays the rows out several times, so it is done only if their sizes have changed.
    const sizes = rows.map(({ title, race, html }) => [title, race, html.match(SIZED)]);
    refill(list, sizes, () => requestAnimationFrame(() => this.fit()));
  }

  watch(row, link) {
    const { player } = this;
    for (const other of row.parentNode.children) other.ariaCurrent = other === row;
    const shown = () => {
      player.tools.compare(false);
      player.scrollIntoView();
      if (!prefersReducedMotion()) player.transport.playTo(player.last);
    };
    player.requests.go(
      link,
      { manual: null },
      { step: prefersReducedMotion() ? THE_END : 0, shown },
    );
  }

  // The scale at which the rows, arranged by this class, would fill their box.
  measure(arrangement) {
    const list = this.rows.firstElementChild;
    list.className = `measured ${arrangement}`;
    // Where the page scrolls, the rows take the height that they need.
    const isBounded = getComputedStyle(this.rows).overflowY === "auto";
    const down = isBounded ? this.rows.clientHeight / list.offsetHeight : Infinity;
    return 0.99 * this.scale * Math.min(this.rows.clientWidth / list.offsetWidth, down);
  }

  fit() {
    const list = this.rows.firstElementChild;
    if (!this.rows.clientWidth) return;
    let best = { scale: 0 };
    for (const arrangement of ARRANGEMENTS) {
      const scale = best.scale < COMFORTABLE ? this.measure(arrangement) : 0;
      if (scale > best.scale) best = { scale, arrangement };
    }
    list.className = best.scale < SMALLEST ? "" : best.arrangement;
    this.scale = Math.min(Math.max(SMALLEST, Math.floor(50 * best.scale) / 50), LARGEST);
    list.style.fontSize = `${this.scale}em`;
    const current = list.querySelector("[aria-current=true]");
    this.rows.scrollTop = current.offsetTop + current.offsetHeight - this.rows.clientHeight;
  }
}
