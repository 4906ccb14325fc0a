// The live site's host for one component: it does what ui/player.py does in the app.

import { startJob } from "./jobs.js";
import { addressOf, queryOf, routeOf, shownAddress } from "./url.js";

// These two belong to the page, and change no answer.
const withoutStep = (address) =>
  addressOf(address, { embed: null, ...(stepOf(address) !== null && { step: null }) });

function stepOf(address) {
  const step = queryOf(address).get("step");
  return /^\d+$/.test(step) ? Number(step) : null;
}

export class ScreenHost {
  // A demo plays its own address, and leaves the address bar alone.
  constructor(site, node, mount, demo) {
    Object.assign(this, { site, node, mount, demo });
  }

  get page() {
    return this.node.shadowRoot.querySelector(".player, .mixing").player;
  }

  // After a link, Back or Forward. While Python starts, the page's default run stands in, dimmed.
  async open(address) {
    const { site } = this;
    const usual = addressOf(routeOf(address), site.preferences);
    const isReady =
      site.pool.hasStarted || site.hasAnswer({ name: "screen", address: withoutStep(address) });
    if (!this.data && !isReady) {
      await new Promise((shown) => this.ask({ address: usual }, shown));
      this.node.inert = true;
      if (this.data) this.page.root.ariaBusy = true;
    }
    if (!this.node.isConnected) return;
    this.page?.requests.expectHistory();
    this.ask({ address, room: this.page?.room ?? "desk" });
  }

  post(request) {
    const { site } = this;
    if (request.address && routeOf(request.address) !== routeOf(this.address)) {
      site.go(request.address);
      return;
    }
    if (request.do === "go" && !request.edit) site.write(request.address);
    this.answered = request.id;
    this.ask({ address: this.demo ? this.address : shownAddress(), ...request });
  }

  ask(request, shown = () => {}) {
    const { site } = this;
    const { words } = site.contents;
    this.stopJob?.();
    this.address = request.address;
    // What is left of a request once its run has been stopped, or has failed.
    const giveUp = (reason) => {
      this.ask({ ...request, address: this.address, edit: null, choose: null, reason }, shown);
    };
    let isShown = false;
    const onProgress = (label, share) => {
      if (isShown) return;
      const stop = { label: words.stop, onclick: () => giveUp(words.stopped) };
      if (label)
        site.waiting.show(`${label} ${request.id ? words.kept : words.link_follows}`, share);
      else if (request.reason) site.waiting.show(words.stopping, 0);
      else site.waiting.show(words.running, 0, stop);
    };
    const onUpdate = (update) => {
      const { address, screen, rest, error } = update;
      if (address) {
        this.address = address;
        site.write(address);
      } else if (rest) this.complete(rest);
      else if ([words.crashed, words.too_deep].includes(error) && !request.reason) giveUp(error);
      else {
        if (screen) this.show(request, update);
        else this.keepLastScreen(request, error);
        isShown = true;
        shown();
      }
    };
    const job = { ...request, name: "screen", address: withoutStep(request.address) };
    this.stopJob = startJob(job, { onUpdate, onProgress });
  }

  // Until the rest of a partial answer comes, the earlier comparison stays.
  show(request, { screen, rejected, is_partial: isPartial }) {
    const { what_if, bottleneck } = (isPartial && this.data) || {};
    const data = { what_if, bottleneck, ...JSON.parse(screen) };
    if (this.site.theme) data.options.theme = this.site.theme;
    const step = request.choose ? data.step : stepOf(this.address);
    this.data = data;
    this.address = addressOf(data.link, { ...data.options, step });
    // A request's address may hold settings at their default, which a link leaves out.
    if (request.address && request.id && !this.demo) {
      this.site.write(this.address, request.do !== "choose");
    }
    this.shown = this.address;
    this.render({ step, warnings: rejected, rejected: rejected.length > 0 });
    this.site.screenShown(withoutStep(this.address));
  }

  complete(rest) {
    Object.assign(this.data, rest);
    if ("what_if" in rest) this.page.complete(rest);
  }

  // A change is taken back. A link that the visitor has opened stays in the address bar.
  keepLastScreen(request, reason) {
    const { site, page } = this;
    if (!this.data) return site.showFailure(reason);
    const warnings = [reason, ...(request.id ? [] : [site.contents.words.other_run])];
    this.address = this.shown;
    if (request.id && !this.demo) site.write(this.address, true);
    page.requests.expectHistory();
    this.render({ step: page.step, warnings, rejected: true });
  }

  render(extra) {
    const { site, node, demo, answered } = this;
    const { embedded, pool, contents } = site;
    const host = { files: pool.version, embedded, demo, answered, siteWords: contents.words };
    site.waiting.hide();
    node.inert = false;
    this.unmount = this.mount({
      data: { screen: JSON.stringify(this.data), host: { ...host, ...extra } },
      parentElement: node.shadowRoot,
      setStateValue: (_, request) => this.post(request),
    });
  }

  close() {
    this.stopJob?.();
    this.site.waiting.hide();
    this.unmount?.();
  }
}
