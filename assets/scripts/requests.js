// What the player asks of its host. A request holds a whole address, so only the latest one counts.

import { addressOf, writeStepToAddressBar } from "./url.js";

export const THE_END = Number.POSITIVE_INFINITY;

export class Requests {
  // The host's function that takes a request to Python. An exported page has none.
  post;
  // The request that is not answered yet: its id, its link and options, and what follows it.
  pending;

  constructor(player) {
    this.player = player;
  }

  get served() {
    return Boolean(this.post);
  }

  get preferences() {
    const { lang, theme } = this.player.data.options;
    return { lang, theme };
  }

  // Quick clicks add up, because each builds on the request before it.
  get wanted() {
    const { link, options, guide } = this.player.data;
    // A lesson with its default settings is at its first part, though its link does not say so.
    return this.pending?.view ?? { link, options: { ...options, part: guide?.number } };
  }

  // `after` has the `step` at which the answer opens, and a function to call when it is `shown`.
  send(request, after = {}) {
    writeStepToAddressBar(this.player);
    this.player.badge?.stop();
    const id = `${Date.now()}-${Math.random()}`;
    this.pending = { ...after, id, do: request.do };
    this.player.root.ariaBusy = true;
    this.post({ ...request, id, room: this.player.room });
  }

  // The program on the screen is about to give way to the one in the editor.
  get runsNewProgram() {
    return this.pending?.edit?.program !== undefined;
  }

  // An `edit` that is not answered yet is in no link so far, so the next request repeats it.
  go(link, options, { edit = this.pending?.edit, ...after }) {
    const view = { link, options: { ...this.wanted.options, ...options } };
    const step = Number.isFinite(after.step) && after.step > 0 ? after.step : null;
    this.send(
      { do: "go", address: addressOf(link, { ...view.options, step }), edit },
      { ...after, view, edit },
    );
  }

  // Python puts a new `program`, or values to `set`, into the link.
  edit({ program, set }, after) {
    const earlier = this.pending?.edit;
    const edit = { program: program ?? earlier?.program, set: { ...earlier?.set, ...set } };
    this.go(this.wanted.link, {}, { ...after, edit, step: THE_END });
  }

  // Shows the result of another link of the playground, in place of any edit under way.
  open(link, after) {
    this.go(link, {}, { ...after, edit: null, step: THE_END });
  }

  // A schedule fits one program only, and whoever is at the end of a run wants the new result.
  change(settings) {
    const { player, pending } = this;
    const atEnd = pending?.view ? pending.step === THE_END : player.step === player.last;
    const link = addressOf(this.wanted.link, { ...settings, schedule: null });
    // If the change is all that the guide asked for, the guide now speaks of its result.
    const shown = () => player.guide?.data?.goal === 0 && player.jump(player.last);
    this.go(link, {}, { step: atEnd ? THE_END : 0, shown });
  }

  setOptions(options) {
    this.go(this.wanted.link, options, { step: this.pending?.step ?? this.player.step });
  }

  choose(position, answer) {
    if (this.pending?.edit) return;
    const { link, options } = this.wanted;
    this.send({ do: "choose", address: addressOf(link, options), choose: [position, answer] });
  }

  leaveFor(link) {
    this.send({ do: "go", address: addressOf(link, this.preferences) });
  }

  // After Back or Forward the host answers by itself, with the step that the address bar has.
  expectHistory() {
    this.pending = { do: "history" };
  }

  // Returns what was asked, an empty object if nothing was, and null if the data is out of date.
  settle({ answered }) {
    const { pending = {} } = this;
    if (this.pending && pending.do !== "history" && pending.id !== answered) return null;
    this.pending = undefined;
    this.player.root.ariaBusy = false;
    return pending;
  }
}
