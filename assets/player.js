// The transport, narration, program and output around a Stage. Follows the scripts of its parts.

const STEP_MS = 1500;
const MOVE_MS = 380;
const URL_MS = 250;
const DEMO_REST_MS = 5000;
const LINE_PX = 19;

const PHONE = matchMedia("(max-width: 640px)");

const calm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

// Scrolls a pane, never the page, and minds that the window may show only the pane's top.
function reveal(pane, node) {
  if (!node) return pane.scrollTo(0, 0);
  const { top, height } = pane.getBoundingClientRect();
  const visible = Math.min(height, Math.max(innerHeight - top, 2 * LINE_PX));
  const box = node.getBoundingClientRect();
  if (box.top >= top && box.bottom <= top + visible) return;
  pane.style.setProperty("--below-window", `${height - visible}px`);
  pane.scrollTop += box.top - top - Math.max(0, (visible - box.height) / 2);
}

class Player {
  constructor(root) {
    this.root = root;
    this.find = (selector) => root.querySelector(selector);
    this.scrubber = this.find(".track input");
    this.step = 0;
    this.tools = new Tools(this);
    this.chooser = new Chooser(this);
    this.actions = {
      ...this.tools.actions,
      first: () => this.jump(0),
      back: () => this.jump(this.step - 1),
      play: () => (this.timer ? this.pause() : this.play()),
      forward: () => this.jump(this.step + 1),
      last: () => this.jump(this.last),
      nextMark: () => this.jump(this.marks.find((step) => step > this.step) ?? this.last),
      previousMark: () => this.jump(this.marks.findLast((step) => step < this.step) ?? 0),
    };
    for (const button of root.querySelectorAll("[data-do]")) button.onclick = this.actions[button.dataset.do];
    this.scrubber.oninput = () => this.jump(Number(this.scrubber.value));
    root.onkeydown = (event) => this.press(event);
    root.onpointerover = (event) => this.follow(event.target);
    root.onpointerleave = () => this.follow(root);
    root.addEventListener("focusin", (event) => this.follow(event.target));
    root.addEventListener("focusout", () => this.follow(root));
  }

  get speed() {
    return Number(this.find(".speed").value);
  }

  load(data) {
    const old = this.data;
    const wasAtEnd = old && this.step === this.last;
    Object.assign(this, { data, last: data.moments.length - 1 });
    this.tools.load(data);
    if (old?.link === data.link && old.lang === data.lang && old.files === data.files) {
      if (old.cue !== data.cue && data.step !== null) this.jump(data.step);
      if (old.cue !== data.cue) this.bringIntoView();
      this.refit();
      if (old.manual !== data.manual || old.cue !== data.cue) this.chooser.seek();
      return this.chooser.show(this.step);
    }
    this.marks = data.moments.flatMap(({ mark }, step) => (mark ? [step] : []));
    this.build(data);
    // Whoever changes a setting at the end of a run wants to see the new result.
    const opening = data.step ?? (wasAtEnd && !data.preset ? this.last : data.opening);
    const step = Math.min(old?.link === data.link ? this.step : opening, this.last);
    this.pause();
    this.show(data.stage.size[1] ? step : this.last, false);
    if (data.demo && !calm()) this.play();
    if (old && old.cue !== data.cue) {
      this.bringIntoView();
      this.chooser.seek();
    }
  }

  // A panel further down has sent the learner here.
  bringIntoView() {
    const theatre = this.find(".theatre");
    if (theatre.getBoundingClientRect().top < 0) theatre.scrollIntoView({ behavior: calm() ? "auto" : "smooth" });
  }

  build(data) {
    const { root, find } = this;
    const { words, error } = data;
    root.lang = data.tag;
    root.dataset.link = data.link;
    root.dataset.steps = data.moments.length;
    root.classList.toggle("racy", data.racy);
    find("header .badge").textContent = window.batchscopeBadge?.link === data.link ? window.batchscopeBadge.badge : data.badge;
    for (const node of root.querySelectorAll("[data-say]")) node.textContent = words[node.dataset.say];
    for (const node of root.querySelectorAll("[data-do]")) node.title = node.ariaLabel = words[node.dataset.do];
    root.ariaLabel = words.name;
    const named = { ".stage": "stage", ".track input": "scrub", ".speed": "speed", ".lines": "program", ".printout": "prints" };
    for (const [selector, word] of Object.entries(named)) find(selector).ariaLabel = words[word];

    this.buildStage();
    this.scrubber.max = this.last;
    find(".marks").innerHTML = this.marks.map((step) => `<i style="left:${(100 * step) / this.last}%"></i>`).join("");
    find(".lines").innerHTML = data.code.map((line) => `<div>${line}</div>`).join("");
    find("pre").innerHTML = data.output.map(([, html]) => `<span>${html}</span>`).join("");
    find(".raised").textContent = data.raised;
    find(".diagnosis strong").textContent = error?.title;
    find(".diagnosis p").textContent = error?.advice;
    find(".no-stage").hidden = data.stage.size[1] > 0 || Boolean(error);
    find(".scroll").hidden = !data.stage.size[1];
  }

  get scene() {
    return (PHONE.matches && this.data.narrow) || this.data.stage;
  }

  buildStage() {
    this.built = this.scene === this.data.narrow;
    this.stage = new Stage(this.find(".stage"), this.scene);
    if (PHONE.matches && !this.built) this.ask?.({ do: "narrow" });
  }

  // The window has been turned, or the stage for a phone has arrived.
  refit() {
    if (this.built === PHONE.matches) return;
    this.buildStage();
    this.show(this.step, false);
  }

  show(step, animate) {
    const { root, find, data } = this;
    const forward = step === this.step + 1;
    const { phrases, line, printed, alarm } = data.moments[step];
    this.step = root.dataset.step = this.scrubber.value = step;
    this.stage.show(step, forward, animate && !calm() ? MOVE_MS / Math.sqrt(this.speed) : 0);
    find(".narration span").replaceChildren(
      ...phrases.map(([textContent, className]) =>
        className ? Object.assign(document.createElement("b"), { textContent, className }) : textContent,
      ),
    );
    find(".narration").classList.toggle("alarm", alarm);
    if (animate && !data.demo) this.stage.follow(find(".console"));
    find(".counter").textContent = data.words.counter.replace("{step}", step).replace("{last}", this.last);

    find(".lit")?.classList.remove("lit");
    find(".lines").children[line - 1]?.classList.add("lit");

    data.output.forEach(([end], index) => (find("pre").children[index].hidden = end > printed));
    this.chooser.show(step);
    find(".hang").hidden = !data.hang || step < this.last;
    find(".diagnosis").hidden = !data.error || step < this.last;
    find(".raised").hidden = !data.raised || step < this.last;
    find(".nothing").hidden = printed > 0 || !find(".raised").hidden;
    reveal(find(".lines"), find(".lit"));
    reveal(find(".printout"), [...root.querySelectorAll("pre > :not([hidden], :empty), .raised:not([hidden])")].pop());
  }

  jump(step) {
    this.pause();
    const target = Math.max(0, Math.min(this.last, step));
    if (target !== this.step) this.show(target, Math.abs(target - this.step) === 1);
  }

  play() {
    this.root.classList.add("playing");
    const advance = () => {
      if (this.step === this.last) this.show(0, false);
      else this.show(this.step + 1, true);
      const atEnd = this.step === this.last;
      if (atEnd && !this.data.demo) return this.pause();
      this.timer = setTimeout(advance, atEnd ? DEMO_REST_MS : STEP_MS / this.speed);
    };
    // A demo lets its opening sentence be read; a click on Play answers at once.
    this.timer = setTimeout(advance, this.data.demo && !this.step ? 2 * STEP_MS : 0);
  }

  pause() {
    this.timer = clearTimeout(this.timer);
    this.root.classList.remove("playing");
  }

  press(event) {
    const { key, target, shiftKey } = event;
    const { actions } = this;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    // Streamlit listens on the document for keys of its own.
    event.stopPropagation();
    if (target.closest("dialog, select") || (key === " " && target.closest("button, [role=button]"))) return;
    if (target.matches(".lines, .printout, .scroll") && key.startsWith("Arrow") && !/Left|Right/.test(key)) return;
    const action = {
      ArrowRight: shiftKey ? actions.nextMark : actions.forward,
      ArrowLeft: shiftKey ? actions.previousMark : actions.back,
      PageDown: actions.forward,
      PageUp: actions.back,
      Home: actions.first,
      End: actions.last,
      " ": actions.play,
      ArrowDown: () => this.focusSource(target, 1),
      ArrowUp: () => this.focusSource(target, -1),
    }[key] ?? this.tools.shortcut(key);
    if (!action || (/Up|Down/.test(key) && /Arrow/.test(key) && !this.stage.sources.includes(target))) return;
    event.preventDefault();
    action();
  }

  focusSource(current, offset) {
    const { sources } = this.stage;
    sources.at((sources.indexOf(current) + offset) % sources.length).focus();
  }

  // Light up one example everywhere: its source, its route and its place in the output.
  follow(target) {
    const node = target.closest("[data-follows]");
    const example = node && !node.querySelector(".wire") ? node.dataset.follows : null;
    if (example === this.followed) return;
    this.followed = example;
    this.root.classList.toggle("following", example !== null);
    for (const other of this.root.querySelectorAll("[data-follows]")) {
      other.classList.toggle("followed", other.dataset.follows.split(" ").includes(example));
    }
  }

  // On a timer, because Streamlit rewrites the URL whenever a control changes.
  mirrorStep() {
    const url = new URL(location);
    const wanted = this.step === this.data.opening ? "" : String(this.step);
    const onThisPage = !this.ask || url.pathname.endsWith(`/${this.data.link.split("?")[0]}`);
    if (this.data.demo || !onThisPage || (url.searchParams.get("step") ?? "") === wanted) return;
    if (wanted) url.searchParams.set("step", wanted);
    else url.searchParams.delete("step");
    history.replaceState(history.state, "", url);
  }

  // A clicker should work without a click on the stage first.
  overhear(event) {
    const idle = event.target.matches("body, [data-testid=stMain]");
    if (!idle || this.data.demo || !/^(ArrowLeft|ArrowRight|PageUp|PageDown|\?)$/.test(event.key)) return;
    const { top, bottom } = this.find(".theatre").getBoundingClientRect();
    if (top >= 0 && bottom <= innerHeight) this.press(event);
  }
}

// Streamlit calls this again, on the same element, whenever the data or the theme changes.
export default function mount({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".player");
  if (!root.player) {
    root.player = new Player(root);
    root.mirror = setInterval(() => {
      root.player.mirrorStep();
      // Holds back the messenger, which would ask the server for the badge.
      if (root.player.timer) document.dispatchEvent(new Event("batchscope-playing"));
    }, URL_MS);
    root.overhear = (event) => root.player.overhear(event);
    root.badge = ({ detail }) => detail.link === root.dataset.link && (root.querySelector("header .badge").textContent = detail.badge);
    root.refit = () => root.player.refit();
    PHONE.addEventListener("change", root.refit);
    document.addEventListener("keydown", root.overhear, true);
    document.addEventListener("batchscope-badge", root.badge);
  }
  // An exported page has no server to ask.
  root.player.ask = setTriggerValue && ((request) => setTriggerValue("request", request));
  root.player.load(data);
  return () => {
    clearInterval(root.mirror);
    PHONE.removeEventListener("change", root.refit);
    document.removeEventListener("keydown", root.overhear, true);
    document.removeEventListener("batchscope-badge", root.badge);
    root.player.pause();
  };
}
