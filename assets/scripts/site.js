// The entry point of the live site. It changes pages without loading anew, so Python keeps running.

import { element, refill } from "./dom.js";
import { jobs, startJob } from "./jobs.js";
import { handleClicks, pointTo } from "./markup.js";
import { answerFromFile, precomputedFile } from "./precomputed.js";
import { PythonPool } from "./python_pool.js";
import { ScreenHost } from "./screen_host.js";
import { fetchPacked, MANIFEST, siteFile } from "./site_files.js";
import { addressOf, hrefOf, queryOf, routeOf, shownAddress } from "./url.js";
import { WaitingBar } from "./waiting_bar.js";

function withShadow(markup) {
  const node = element("div");
  node.attachShadow({ mode: "open" }).innerHTML = markup;
  return node;
}

class Site {
  nav = document.querySelector("nav");
  main = document.querySelector("main");
  waiting = new WaitingBar(document.querySelector(".waiting"));
  pool = new PythonPool(() => this.contents.words);
  embedded = queryOf(shownAddress()).get("embed") === "true";
  pages = new Map();
  // The navigation bar leads back to the visitor's program.
  playground = "playground";

  constructor() {
    this.main.replaceChildren();
    jobs.changed = () => this.takeJobs();
    handleClicks(this.nav, (link) => this.go(addressOf(link, this.preferences)));
    this.nav.addEventListener("click", ({ target }) => target.name && this.prefer(target));
    addEventListener("popstate", () => this.open());
    this.open(true);
  }

  // English is the default, which no link names.
  langOf(given) {
    return MANIFEST.languages.slice(1).find((lang) => lang === given?.toLowerCase());
  }

  get theme() {
    return queryOf(shownAddress())
      .get("theme")
      ?.toLowerCase()
      .match(/^(light|dark)$/)?.[0];
  }

  get preferences() {
    return { lang: this.langOf(queryOf(shownAddress()).get("lang")), theme: this.theme };
  }

  prefer({ name, value }) {
    const changed = { [name]: name === "lang" ? this.langOf(value) : value };
    const { page, demo, node } = this.screen ?? {};
    if (page && !demo && !node.inert) page.requests.setOptions(changed);
    else this.go(addressOf(shownAddress(), changed));
  }

  write(address, replaces = false) {
    const href = new URL(
      hrefOf(addressOf(address, this.embedded ? { embed: true } : {})),
      location,
    );
    const before = JSON.stringify(this.preferences);
    if (href.href !== location.href)
      history[replaces ? "replaceState" : "pushState"](null, "", href);
    if (JSON.stringify(this.preferences) !== before) this.loadPage();
  }

  go(address) {
    const isOtherPage = routeOf(address) !== this.route;
    history.pushState(null, "", hrefOf(address));
    if (isOtherPage) scrollTo(0, 0);
    this.open();
  }

  // A program that came in a query moves behind the "#", so that a reload does not send it again.
  async open(isFirst) {
    const address = shownAddress();
    if (isFirst && routeOf(address) === "playground")
      history.replaceState(null, "", hrefOf(address));
    try {
      if (!(await this.loadPage())) return;
    } catch (error) {
      // The site may have been published anew, or the network may be gone. The browser says which.
      if (isFirst) this.showFailure(String(error));
      else location.reload();
      return;
    }
    this.screen?.open(this.screen.demo ? addressOf("shuffle", this.preferences) : address);
  }

  // Returns false if the visitor has gone elsewhere meanwhile.
  async loadPage() {
    const route = routeOf(shownAddress());
    const name = `pages/${route}.${this.preferences.lang ?? MANIFEST.languages[0]}.bin`;
    const component = MANIFEST.components[route];
    document.documentElement.dataset.theme = this.theme ?? "";
    this.loading = name;
    const [contents, documentModule, module] = await Promise.all([
      this.pages.get(name) ?? fetchPacked(name),
      import(siteFile("document.js")),
      component && import(siteFile(`${component}.js`)),
      component === "playground" && import(siteFile("codemirror.js")),
    ]);
    this.pages.set(name, contents);
    if (this.loading !== name) return false;
    this.contents = contents;
    if (route !== this.route) this.buildPage(route, documentModule.markup, module);
    this.fillPage(documentModule.default);
    return true;
  }

  buildPage(route, documentMarkup, module) {
    const node = module && withShadow(module.markup);
    this.route = route;
    this.documents = { above: withShadow(documentMarkup), below: withShadow(documentMarkup) };
    this.main.replaceChildren(this.documents.above, ...(node ? [node] : []), this.documents.below);
    this.screen?.close();
    this.screen = node ? new ScreenHost(this, node, module.default, route === "start") : undefined;
  }

  fillPage(mountDocument) {
    const { contents, nav, preferences, embedded } = this;
    document.title = contents.title;
    document.documentElement.lang = contents.tag;
    nav.hidden = embedded;
    refill(nav, contents.navigation, () => (nav.innerHTML = contents.navigation));
    this.pointNavigation();
    for (const [place, node] of Object.entries(this.documents)) {
      const isProse = place === "below" && this.route !== "start";
      node.hidden = !contents[place] || (embedded && isProse);
      mountDocument({
        data: { html: contents[place], tag: contents.tag, preferences, embedded },
        parentElement: node.shadowRoot,
        setTriggerValue: (_, address) => this.go(address),
      });
    }
  }

  // The visitor's preferences, files and own program go with them from page to page.
  pointNavigation() {
    for (const anchor of this.nav.querySelectorAll("a")) {
      const route = routeOf(anchor.dataset.link);
      const link = route === "playground" && route !== this.route ? this.playground : route;
      const upload = this.pool.uploads?.length && MANIFEST.takeFiles.includes(route) ? true : null;
      pointTo(anchor, addressOf(link, { upload }), this.preferences);
    }
  }

  screenShown(address) {
    const { link } = this.screen.page.data;
    if (this.route === "playground") this.playground = link;
    this.pointNavigation();
    // Python gets ready while the visitor reads, and a first run loads what later ones need.
    if (this.pool.runtime !== undefined || this.pool.failure) return;
    this.pool.start();
    const request = { name: "screen", address, room: "desk" };
    startJob(request, { idle: true, onUpdate() {} });
  }

  showFailure(reason) {
    this.main.replaceChildren(element("p", { role: "alert" }, reason));
  }

  hasAnswer(request) {
    return precomputedFile(this.contents.answers, request);
  }

  takeJobs() {
    for (const job of jobs.wanted) {
      if (job.isTaken) continue;
      job.isTaken = true;
      const file = !job.idle && this.hasAnswer(job.request);
      if (file) answerFromFile(job, file).catch(() => this.pool.fail(job, "no_download"));
      // A job that fails at once must not end before `startJob` has returned.
      else queueMicrotask(() => this.pool.add(job));
    }
    queueMicrotask(() => this.pool.schedule());
  }
}

new Site();
