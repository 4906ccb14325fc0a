// Moves a Scene's ready-made shapes between their positions. It knows nothing of queues.

const SMALLEST_SCALE = 12 / 13; // The smallest text is 13 px, and must not shrink below 12.
const HIDDEN = [0, [0, 0], "hidden", []];

const translate = ([x, y]) => `translate(${x}px, ${y}px)`;

function fit(svg, [width, height], share) {
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.style.minWidth = `${Math.ceil(width * SMALLEST_SCALE)}px`;
  svg.style.setProperty("--share", `${100 * share}%`);
}

class Stage {
  constructor(svg, { size, share, sprites }) {
    this.svg = svg;
    fit(svg, size, share);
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

  // Where the stage is taller than the window, keep the token that moves above the bar.
  follow(bar) {
    const token = this.sprites.findLast(({ moving }) => moving);
    const { top, height } = this.svg.getBoundingClientRect();
    const room = innerHeight - bar.offsetHeight;
    if (!token || height < room) return;
    const y = top + (token.key[1][1] * height) / this.svg.viewBox.baseVal.height;
    if (y > 40 && y < room - 60) return;
    const scroller = document.querySelector("[data-testid=stMain]") ?? window;
    scroller.scrollBy({ top: y - room / 2, behavior: calm() ? "auto" : "smooth" });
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
