// The guide: its parts, the one that is open, and whether the learner has done what that one asks.

import { button, element, refill } from "./dom.js";
import { pointTo } from "./markup.js";
import { THE_END } from "./requests.js";
import { markTerms } from "./terms.js";

export class Guide {
  // Both belong to the open part: its goal was reached in this run, and the answer last given.
  reached = false;
  answer;

  constructor(player) {
    const { find } = player;
    this.player = player;
    this.open = find(".part");
    find(".set-stage").onclick = () => this.choose(this.data.number);
    find(".next-part").onclick = () => this.choose(this.data.number + 1);
    find(".watch").onclick = () => this.watch();
  }

  get data() {
    const { guide, embedded, demo } = this.player.data;
    return embedded || demo ? undefined : guide;
  }

  // The settings whose controls stand in the open part.
  get settings() {
    return (this.data?.staged && this.data.open.controls) || [];
  }

  storageKey(number) {
    return `batchscope-done ${this.player.data.link.split("?")[0]} ${number}`;
  }

  choose(number) {
    const { link, manual, at_end: atEnd } = this.data.parts[number - 1];
    const options = { part: number, manual: manual || null, compare: null, pin: null };
    const shown = () => {
      this.reached = false;
      this.showAnswer(undefined);
    };
    this.player.requests.go(link, options, { step: atEnd ? THE_END : 0, shown });
  }

  watch() {
    const { player, answer } = this;
    const playTo = (step) => {
      player.scrollIntoView();
      if (step > player.step) player.transport.playTo(step);
    };
    if (player.transport.playing) player.transport.pause();
    else if (!answer) playTo(this.data.goal);
    else player.requests.go(answer.link, {}, { step: 0, shown: () => playTo(answer.step) });
  }

  load() {
    const { root, find, data: run, controls, requests } = this.player;
    const { data } = this;
    find(".guide").hidden = !data;
    root.classList.toggle("guided", Boolean(data));
    if (!data) return;
    refill(find(".lead"), [data.title, data.parts], () => this.fillOutline());
    refill(this.open, [data.number, data.open], () => this.fillPart());
    refill(find(".guide"), [data.number, run.link], () => {
      this.reached = false;
    });
    controls.fill(find(".task .settings"), this.settings);
    pointTo(find(".following-lesson"), data.next.link, requests.preferences);
  }

  fillOutline() {
    const { find } = this.player;
    const { kicker, title, parts, next } = this.data;
    find(".kicker").textContent = kicker;
    find("h1").innerHTML = title;
    find(".following-lesson").textContent = next.title;
    this.items = parts.map((part, index) => {
      const number = element("i", {}, index + 1);
      const onclick = () => this.choose(index + 1);
      const name = element("span", { innerHTML: part.title });
      return element("li", {}, element("button", { onclick }, number, name));
    });
    find(".outline").prepend(this.open);
    find(".outline > ol").replaceChildren(...this.items);
  }

  fillPart() {
    const { find, data: run, requests } = this.player;
    const { number, open } = this.data;
    const hadFocus = this.open.contains(this.open.getRootNode().activeElement);
    for (const [index, item] of this.items.entries()) {
      item.firstChild.ariaCurrent = index + 1 === number ? "step" : null;
    }
    if (number) this.items[number - 1].append(this.open);
    else find(".outline").prepend(this.open);
    if (hadFocus) this.items[number - 1]?.firstChild.focus({ preventScroll: true });
    find(".part .text").innerHTML = open.text;
    markTerms(find(".part .text"), run.terms);
    const offers = Object.entries(open.panels ?? {}).map(([name, title]) =>
      button(title, () => this.player.panels.open(name), "link"),
    );
    if (open.sample) {
      offers.push(button(open.sample.title, () => requests.leaveFor(open.sample.link), "link"));
    }
    if (open.figure) {
      find(".ways").innerHTML = open.figure;
      offers.push(button(run.words.four_ways, () => find(".four-ways").showModal(), "link"));
    }
    find(".offers").replaceChildren(...offers);
    const give = (option) => {
      this.showAnswer(option);
      this.player.transport.pause();
      if (option.right) this.watch();
    };
    const choice = (option) => button(option.title, () => give(option), option.code ? "code" : "");
    find(".options").replaceChildren(...(open.options ?? []).map(choice));
    this.answer = undefined;
    find(".verdict-of-answer").textContent = "";
  }

  showAnswer(option) {
    const { find } = this.player;
    const { options = [] } = this.data.open;
    this.answer = option;
    for (const [index, node] of [...find(".options").children].entries()) {
      node.ariaPressed = options[index].title === option?.title;
      node.classList.toggle("right", options[index].right);
    }
    const isWrong = option && !option.right;
    find(".verdict-of-answer").textContent = isWrong ? `${option.verdict} ${option.reason}` : "";
    this.showProgress();
  }

  showProgress() {
    const { find, step, transport, data: run } = this.player;
    if (!this.data || !this.items) return;
    const { number, open, staged = true, goal = null, parts } = this.data;
    this.reached ||= goal !== null && step >= goal;
    const done = this.reached || (staged && Boolean(this.answer?.right)) || !open.task;
    if (done && number) sessionStorage.setItem(this.storageKey(number), "true");
    for (const [index, item] of this.items.entries()) {
      item.classList.toggle("done", this.storageKey(index + 1) in sessionStorage);
    }
    const asked = staged ? open.task : `<p>${run.words.other_stage}</p>`;
    const html = (done ? open.done : asked) ?? "";
    refill(find(".task .words"), html, (node) => {
      node.innerHTML = html;
      markTerms(node, run.terms);
    });
    find(".task").hidden = !html;
    find(".task").classList.toggle("done", done);
    find(".set-stage").hidden = staged || !open.task;
    find(".options").hidden = !staged;
    find(".watch").hidden = !this.answer && (goal === null || done);
    find(".watch").textContent = run.words[transport.playing ? "pause" : "watch"];
    find(".watch").classList.toggle("primary", !this.answer);
    find(".next-part").hidden = !number || number === parts.length;
    find(".next-part").classList.toggle("primary", done);
    find(".following-lesson").classList.toggle("due", done && number === parts.length);
  }
}
