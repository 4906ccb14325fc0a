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
    if (!this.json && !isReady) {
      await new Promise((shown) => this.ask({ address: usual }, shown));
      this.node.inert = true;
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
    const onProgress = (label, share) => {
      const stop = { label: words.stop, onclick: () => giveUp(words.stopped) };
      if (label) site.waiting.show(`${label} ${words.kept}`, share);
      else if (request.reason) site.waiting.show(words.stopping, 0);
      else site.waiting.show(words.running, 0, stop);
    };
    const onUpdate = ({ address, screen, rejected, error }) => {
      if (address) {
        this.address = address;
        site.write(address);
      } else if (error === words.crashed && !request.reason) giveUp(error);
      else {
        if (error) this.keepLastScreen(error);
        else this.show(request, screen, rejected);
        shown();
      }
    };
    const job = { ...request, name: "screen", address: withoutStep(request.address) };
    this.stopJob = startJob(job, { onUpdate, onProgress });
  }

  show(request, json, rejected) {
    const data = JSON.parse(json);
    const theme = this.site.theme;
    if (theme) data.options.theme = theme;
    const step = request.choose ? data.step : stepOf(this.address);
    this.json = theme ? JSON.stringify(data) : json;
    this.address = addressOf(data.link, { ...data.options, step });
    // A request's address may hold settings at their default, which a link leaves out.
    if (request.address && request.id && !this.demo) {
      this.site.write(this.address, request.do !== "choose");
    }
    this.shown = this.address;
    this.render({ step, warnings: rejected, rejected: rejected.length > 0 });
    this.site.screenShown(withoutStep(this.address));
  }

  keepLastScreen(reason) {
    if (!this.json) return this.site.showFailure(reason);
    this.address = this.shown;
    if (!this.demo) this.site.write(this.address, true);
    this.page.requests.expectHistory();
    this.render({ step: this.page.step, warnings: [reason], rejected: true });
  }

  render(extra) {
    const { site, node, demo, answered } = this;
    const { embedded, pool, contents } = site;
    const host = { files: pool.version, embedded, demo, answered, siteWords: contents.words };
    site.waiting.hide();
    node.inert = false;
    this.unmount = this.mount({
      data: { screen: this.json, host: { ...host, ...extra } },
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
