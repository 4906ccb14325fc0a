// Play, pause, the step buttons, the slider and the speed.

const STEP_MS = 1500;
const DEMO_REST_MS = 5000;
const WATCH_MS = 14000; // A guide's stretch takes about this long, however many steps it has.
const QUICKEST_STEP_MS = 500;

export class Transport {
  constructor(player) {
    this.player = player;
    this.slider = player.find(".track input");
    this.slider.oninput = () => player.jump(Number(this.slider.value));
    this.actions = {
      first: () => player.jump(0),
      back: () => player.jump(player.step - 1),
      play: () => (this.playing ? this.pause() : this.play()),
      forward: () => player.jump(player.step + 1),
      last: () => player.jump(player.last),
      nextMark: () => player.jump(this.marks.find((step) => step > player.step) ?? player.last),
      previousMark: () => player.jump(this.marks.findLast((step) => step < player.step) ?? 0),
    };
  }

  get speed() {
    return Number(this.player.find(".speed").value);
  }

  get playing() {
    return this.player.root.classList.contains("playing");
  }

  load() {
    const { find, data, last } = this.player;
    this.marks = data.moments.flatMap(({ mark }, step) => (mark ? [step] : []));
    this.slider.max = last;
    const ticks = this.marks.map((step) => `<i style="left:${(100 * step) / last}%"></i>`);
    find(".marks").innerHTML = ticks.join("");
  }

  show() {
    const { find, data, step, last } = this.player;
    this.slider.value = step;
    find(".counter").textContent = data.words.counter
      .replace("{step}", step)
      .replace("{last}", last);
  }

  playTo(goal) {
    const pace = WATCH_MS / Math.max(1, goal - this.player.step);
    this.play(goal, Math.min(STEP_MS, Math.max(QUICKEST_STEP_MS, pace)));
  }

  play(goal = this.player.last, pace = STEP_MS) {
    const { player } = this;
    this.pause();
    player.root.classList.add("playing");
    const advance = () => {
      if (player.step === player.last) player.show(0, false);
      else player.show(player.step + 1, true);
      const arrived = player.step === goal;
      if (arrived && !player.data.demo) return this.pause();
      this.timer = setTimeout(advance, arrived ? DEMO_REST_MS : pace / this.speed);
    };
    // A demo leaves time to read its opening sentence, but a click on Play answers at once.
    this.timer = setTimeout(advance, player.data.demo && !player.step ? 2 * STEP_MS : 0);
    player.guide.showProgress();
  }

  pause() {
    if (!this.playing) return;
    clearTimeout(this.timer);
    this.player.root.classList.remove("playing");
    this.player.guide.showProgress();
  }
}
