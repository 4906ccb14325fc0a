// Moves a Scene's ready-made shapes between their positions. It knows nothing of queues.

const STEP_MS = 1500;
const MOVE_MS = 380;
const URL_MS = 250;
const DEMO_REST_MS = 5000;
const LINE_PX = 19;
const SMALLEST_SCALE = 12 / 13; // The smallest text is 13 px, and must not shrink below 12.
const HIDDEN = [0, [0, 0], "hidden", []];

const calm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
const translate = ([x, y]) => `translate(${x}px, ${y}px)`;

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

class Stage {
  constructor(svg, { size: [width, height], share, sprites }) {
    svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    svg.style.minWidth = `${Math.ceil(width * SMALLEST_SCALE)}px`;
    svg.style.width = `${100 * share}%`;
    svg.innerHTML = sprites.map(([shape]) => `<g class="hidden">${shape}</g>`).join("");
    this.sprites = sprites.map(([, keys, follows, label], index) => {
      const node = svg.children[index];
      if (follows.length) node.dataset.follows = follows.join(" ");
      if (label) {
        node.setAttribute("role", "img");
        node.setAttribute("aria-label", label);
        node.setAttribute("tabindex", -1);
      }
      return { node, keys, key: HIDDEN, moving: false };
    });
    // One stop for the Tab key; the up and down arrows go on from there.
    this.sources = [...svg.querySelectorAll("[tabindex]")];
    this.sources[0]?.setAttribute("tabindex", 0);
  }

  show(step, forward, duration) {
    for (const sprite of this.sprites) {
      const key = sprite.keys.findLast(([from]) => from <= step) ?? HIDDEN;
      const [from, at, look, path] = key;
      const moving = from === step && path.length > 0;
      if (key === sprite.key && moving === sprite.moving) continue;
      const { node, key: old } = sprite;
      const followed = node.classList.contains("followed");
      node.setAttribute("class", `${look}${moving ? " moving" : ""}${followed ? " followed" : ""}`);
      Object.assign(sprite, { key, moving });
      if (key === old) continue;
      node.style.transform = translate(at);
      sprite.animation?.cancel();
      const route = forward && moving ? path : old[2] === "hidden" ? [] : [old[1]];
      if (duration && look !== "hidden" && route.some(([x, y]) => x !== at[0] || y !== at[1])) {
        const frames = [...route, at].map((point) => ({ transform: translate(point) }));
        sprite.animation = node.animate(frames, {
          duration: duration * (route.length > 1 ? 1.5 : 1),
          easing: "ease-in-out",
        });
      }
    }
  }
}

class Player {
  constructor(root) {
    this.root = root;
    this.find = (selector) => root.querySelector(selector);
    this.scrubber = this.find(".track input");
    this.step = 0;
    const actions = {
      first: () => this.jump(0),
      back: () => this.jump(this.step - 1),
      play: () => (this.timer ? this.pause() : this.play()),
      forward: () => this.jump(this.step + 1),
      last: () => this.jump(this.last),
      nextMark: () => this.jump(this.marks.find((step) => step > this.step) ?? this.last),
      previousMark: () => this.jump(this.marks.findLast((step) => step < this.step) ?? 0),
    };
    for (const button of root.querySelectorAll("[data-do]")) button.onclick = actions[button.dataset.do];
    this.scrubber.oninput = () => this.jump(Number(this.scrubber.value));
    root.onkeydown = (event) => this.press(event, actions);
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
    if (old?.link === data.link && old.lang === data.lang) return;
    const wasAtEnd = old && this.step === this.last;
    Object.assign(this, { data, last: data.moments.length - 1 });
    this.marks = data.moments.flatMap(({ mark }, step) => (mark ? [step] : []));
    this.build(data);
    // Whoever changes a setting at the end of a run wants to see the new result.
    let step = wasAtEnd && !data.preset ? this.last : 0;
    if (!old) step = data.step;
    else if (old.link === data.link) step = this.step;
    this.pause();
    this.show(data.size[1] ? step : this.last, false);
    if (data.demo && !calm()) this.play();
  }

  build(data) {
    const { root, find } = this;
    const { words, error } = data;
    root.lang = data.lang === "zh" ? "zh-Hans" : data.lang;
    root.dataset.link = data.link;
    root.dataset.steps = data.moments.length;
    root.classList.toggle("racy", data.racy);
    for (const node of root.querySelectorAll("[data-say]")) node.textContent = words[node.dataset.say];
    for (const node of root.querySelectorAll("[data-do]")) node.title = node.ariaLabel = words[node.dataset.do];
    root.ariaLabel = words.name;
    const named = { ".stage": "stage", ".track input": "scrub", ".speed": "speed", ".lines": "program", ".printout": "prints" };
    for (const [selector, word] of Object.entries(named)) find(selector).ariaLabel = words[word];

    this.stage = new Stage(find(".stage"), data);
    this.scrubber.max = this.last;
    find(".marks").innerHTML = this.marks.map((step) => `<i style="left:${(100 * step) / this.last}%"></i>`).join("");
    find(".lines").innerHTML = data.code.map((line) => `<div>${line}</div>`).join("");
    find("pre").innerHTML = data.output.map(([, html]) => `<span>${html}</span>`).join("");
    for (const box of root.querySelectorAll(".refusal, .error")) {
      box.firstElementChild.textContent = error?.title;
      box.lastElementChild.textContent = error?.cause;
    }
    // TensorFlow rejected the program before there was anything to draw.
    find(".refusal").hidden = data.size[1] > 0;
    find(".scroll").hidden = !data.size[1];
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
    find(".counter").textContent = data.words.counter.replace("{step}", step).replace("{last}", this.last);

    find(".lit")?.classList.remove("lit");
    find(".lines").children[line - 1]?.classList.add("lit");

    data.output.forEach(([end], index) => (find("pre").children[index].hidden = end > printed));
    find(".error").hidden = !data.error || step < this.last;
    find(".nothing").hidden = printed > 0 || !find(".error").hidden;
    reveal(find(".lines"), find(".lit"));
    reveal(find(".printout"), [...root.querySelectorAll("pre > :not([hidden], :empty), .error:not([hidden])")].pop());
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

  press(event, actions) {
    const { key, target, shiftKey } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.matches("select, .lines, .printout") || (key === " " && target.matches("button"))) return;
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
    }[key];
    // Streamlit listens on the document for keys of its own.
    event.stopPropagation();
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
    const onThisPage = url.pathname.endsWith(`/${this.data.link.split("?")[0]}`);
    if (this.data.demo || !onThisPage || (url.searchParams.get("step") ?? "0") === String(this.step)) return;
    if (this.step) url.searchParams.set("step", this.step);
    else url.searchParams.delete("step");
    history.replaceState(history.state, "", url);
  }
}

// Streamlit calls this again, on the same element, whenever the data or the theme changes.
export default function ({ data, parentElement }) {
  const root = parentElement.querySelector(".player");
  if (!root.player) {
    root.player = new Player(root);
    root.mirror = setInterval(() => root.player.mirrorStep(), URL_MS);
  }
  root.player.load(data);
  return () => {
    clearInterval(root.mirror);
    root.player.pause();
  };
}
