// The list of what there is to say about a run. `player/notes.py` describes its data.

import { button, element, refill, scrollBehavior } from "./dom.js";
import { pointTo } from "./markup.js";

const OPEN_KINDS = ["error", "finding"];

function signOf(kind) {
  const node = element("span", { className: "sign", ariaHidden: true });
  node.dataset.kind = kind;
  return node;
}

// A control outlives the answers, because the visitor may be typing in it when one arrives.
function keyOf(note) {
  if (!note.setting) return JSON.stringify(note);
  const { name, choices } = note.setting;
  return JSON.stringify([name, choices, isWhole(note.setting)]);
}

const isWhole = ({ whole, value }) => whole && /^-?\d{1,14}$/.test(value);

function settingControl(setting, commit) {
  const { name, choices } = setting;
  const options = choices?.map((choice) => new Option(choice, choice));
  const type = isWhole(setting) ? "number" : "text";
  const node = options
    ? element("select", {}, ...options)
    : element("input", { type, spellcheck: false, autocapitalize: "off" });
  let shown = "";
  node.onchange = () => {
    shown = node.value;
    commit({ [name]: shown });
  };
  node.onkeydown = (event) => event.stopPropagation();
  const showValue = (value) => {
    if (options && !choices.includes(value)) node.replaceChildren(new Option(value), ...options);
    if (options || node.value === shown) node.value = value;
    shown = value;
  };
  return Object.assign(node, { className: "setting", ariaLabel: name, showValue });
}

export class Notes {
  constructor(playground) {
    this.playground = playground;
    this.title = element("h2");
    this.counts = element("span", { className: "counts" });
    this.undo = button("", () => playground.fixes.undo(), "action");
    this.applied = element("p", { className: "applied", role: "status" }, "", this.undo);
    this.list = element("ul", { tabIndex: 0 });
    const header = element("header", {}, this.title, this.counts);
    this.node = element("section", { className: "notes card" }, header, this.applied, this.list);
    this.node.dataset.notes = "";
  }

  get words() {
    return this.playground.data.words.notes;
  }

  load(isNewProgram) {
    const { notes, counts } = this.playground.data;
    const { list, words } = this;
    this.title.textContent = list.ariaLabel = words.name;
    this.applied.firstChild.data = words.applied;
    this.undo.textContent = words.undo;
    refill(this.counts, counts, (node) => {
      node.replaceChildren(...Object.entries(counts).map((count) => this.countButton(...count)));
    });
    const unused = new Set(list.children);
    const rows = notes.map((note) => {
      const key = keyOf(note);
      const row = [...unused].find((old) => old.key === key) ?? this.buildRow(note, key);
      unused.delete(row);
      return this.fillRow(row, note);
    });
    for (const old of unused) old.remove();
    // A control that is moved would lose the focus, so only new rows are inserted.
    for (const [index, row] of rows.entries()) {
      if (list.children[index] !== row) list.insertBefore(row, list.children[index] ?? null);
    }
    if (isNewProgram) list.scrollTop = 0;
  }

  showEdited(edited) {
    const { fixes, data } = this.playground;
    this.applied.hidden = !fixes.latest;
    this.node.hidden = !data.notes.length && !fixes.latest;
    for (const apply of this.list.querySelectorAll(".apply")) apply.disabled = edited;
  }

  focusUndo() {
    this.undo.focus({ preventScroll: true });
  }

  countButton(kind, words) {
    const first = () => this.playground.data.notes.find((note) => note.kind === kind);
    return element("button", { onclick: () => this.reveal([first()]) }, signOf(kind), words);
  }

  buildRow({ setting }, key) {
    const row = element("li", { key, tabIndex: -1 }, element("div", { className: "said" }));
    if (setting) row.append(settingControl(setting, (set) => this.playground.set(set)));
    return row;
  }

  fillRow(row, note) {
    const { kind, setting } = note;
    const { preferences } = this.playground.player.requests;
    row.dataset.kind = kind;
    row.querySelector(".setting")?.showValue(setting.value);
    refill(row.firstChild, [note, preferences], (node) => {
      node.replaceChildren(this.place(note), this.body(note), ...this.actionButton(note));
    });
    return row;
  }

  place({ kind, line }) {
    if (!line) return element("span", { className: "place" }, signOf(kind));
    const [text, title] = ["line", "go_to_line"].map((w) => this.words[w].replace("{line}", line));
    const onclick = () => this.playground.goToLine(line);
    return element("button", { className: "place", title, onclick }, signOf(kind), text);
  }

  body({ kind, title, advice, lesson, example, fix }) {
    const link = lesson ? [" ", this.lessonLink(lesson)] : [];
    const details = [
      ...(advice || lesson ? [element("p", {}, advice, ...link)] : []),
      ...(example ? [this.example(example)] : []),
      ...(fix ? [this.playground.fixes.draw(fix)] : []),
    ];
    const isOpen = OPEN_KINDS.includes(kind);
    const [outer, inner] = isOpen || !details.length ? ["div", "p"] : ["details", "summary"];
    const heading = element(inner, { className: "title" }, title);
    return element(outer, { className: "body" }, heading, ...details);
  }

  actionButton({ action }) {
    if (!action) return [];
    const { playground } = this;
    const follow = action.address.startsWith("playground")
      ? () => playground.follow(action.address)
      : () => playground.player.requests.leaveFor(action.address);
    return [button(action.label, follow, "action")];
  }

  example({ text, step }) {
    const { player } = this.playground;
    const show = () => {
      player.jump(step);
      player.diagram.scrollToMovingToken(player.find(".console"));
      player.scrollIntoView();
    };
    const offer = step === null ? [] : [" ", button(this.words.show_step, show, "link")];
    return element("p", { className: "example" }, text, ...offer);
  }

  lessonLink(link) {
    const { requests } = this.playground.player;
    const anchor = element("a", { className: "link" }, this.words.lesson);
    return pointTo(anchor, link, requests.preferences);
  }

  reveal(notes) {
    const { list } = this;
    const rows = notes.map((note) => list.children[this.playground.data.notes.indexOf(note)]);
    for (const row of list.children) row.classList.toggle("revealed", rows.includes(row));
    for (const row of rows) row.querySelector("details")?.setAttribute("open", "");
    rows[0].focus({ preventScroll: true });
    list.scrollTo({ top: rows[0].offsetTop, behavior: scrollBehavior() });
    this.node.scrollIntoView({ block: "nearest" });
  }
}
