// The badge that counts a run's possible outputs. The count waits until the visitor pauses.

import { startJob } from "./jobs.js";

const PAUSE_MS = 2000;

export class Badge {
  // The best count that is known for each address. A busy machine can cut a search short.
  counts = new Map();

  constructor(player) {
    this.player = player;
    this.node = player.find("header .badge");
    this.node.onclick = () => player.panels.open("outcomes");
  }

  keyOf(address) {
    return `${this.player.data.files} ${address}`;
  }

  get isDue() {
    const { data, requests } = this.player;
    const key = this.keyOf(data.counted);
    return requests.served && !data.demo && Boolean(data.counted) && !this.counts.has(key);
  }

  load() {
    const { data, requests } = this.player;
    const known = this.counts.get(this.keyOf(data.counted));
    this.node.textContent = this.isDue ? data.words.counting : (known?.words ?? data.badge);
    this.node.disabled = !requests.served || data.demo;
    if (this.counting !== data.counted) this.stop();
    this.postpone();
  }

  learn(count) {
    const known = this.counts.get(this.keyOf(count.address));
    const isBetter = !known || count.complete || (!known.complete && count.outputs > known.outputs);
    if (isBetter) this.counts.set(this.keyOf(count.address), count);
    this.load();
  }

  postpone() {
    clearTimeout(this.timer);
    if (this.isDue && !this.counting) this.timer = setTimeout(() => this.count(), PAUSE_MS);
  }

  count() {
    const { data, transport, requests } = this.player;
    if (transport.playing || requests.pending) return this.postpone();
    const address = data.counted;
    this.counting = address;
    const onUpdate = ({ count }) => this.learn(count ?? { address, outputs: 0, words: "" });
    this.stopJob = startJob({ name: "count", address }, { idle: true, onUpdate });
  }

  stop() {
    clearTimeout(this.timer);
    this.stopJob?.();
    this.counting = this.stopJob = undefined;
  }
}
