// The buttons beside the transport: link, QR code, export, pin, present mode and the list of keys.

const TOAST_MS = 1800;
const NEED_A_SERVER = ["qr", "export", "pin", "manual"];
const SHORTCUTS = { c: "copy", q: "qr", e: "export", p: "pin", f: "present", s: "manual", "?": "help" };

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

class Tools {
  constructor(player) {
    Object.assign(this, { player, root: player.root, find: player.find });
    const ask = (what, more) => player.ask({ do: what, step: player.step, ...more });
    this.actions = {
      copy: () => this.copy(),
      qr: () => ask("qr", { url: (this.awaited = this.address()) }),
      export: async () => {
        // Playing on would leave the dialog behind.
        player.pause();
        await this.present(false);
        ask("export");
      },
      pin: () => ask("pin"),
      manual: () => ask("manual"),
      present: () => this.present(!this.presenting),
      help: () => this.find(".help").showModal(),
    };
    this.find("header .badge").onclick = () => {
      const panel = document.querySelector(".st-key-panel_outcomes details");
      if (panel && !panel.open) panel.querySelector("summary").click();
      panel?.scrollIntoView({ block: "center" });
    };
    this.find(".edit").onclick = (event) => {
      if (event.target.target || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      ask("edit");
    };
    this.root.onfullscreenchange = () => document.fullscreenElement || this.present(false);
    for (const dialog of this.root.querySelectorAll("dialog")) {
      dialog.onclick = ({ target }) => target.matches("dialog, .close") && dialog.close();
    }
  }

  get presenting() {
    return this.root.classList.contains("presenting");
  }

  shortcut(key) {
    if (key === "Escape" && this.presenting) return this.actions.present;
    const name = SHORTCUTS[key.toLowerCase()];
    return name && !this.find(`[data-do=${name}]`).hidden ? this.actions[name] : undefined;
  }

  load({ words, comparison, hang, qr, demo, edit, manual, steerable }) {
    const { find } = this;
    for (const name of NEED_A_SERVER) find(`[data-do=${name}]`).hidden = !this.player.ask;
    find("header .badge").disabled = !this.player.ask || demo;
    find("[data-do=pin]").hidden ||= demo;
    find("[data-do=pin]").ariaPressed = Boolean(comparison);
    find("[data-do=manual]").hidden ||= demo || !(steerable || manual);
    find("[data-do=manual]").ariaPressed = manual;
    find("[data-do=manual]").textContent = words.manual;
    find("[data-do=manual]").title = words.manual_hint;
    Object.assign(find(".edit"), { hidden: !edit || !this.player.ask, href: edit ?? "", target: window.top === window ? "" : "_blank" });
    find(".comparison").hidden = !comparison;
    for (const [name, figure] of Object.entries({ comparison, hang })) {
      if (!figure) continue;
      const picture = find(`.${name} svg`);
      fit(picture, figure.size, Math.min(1, figure.size[0] / 1200));
      Object.assign(picture, { innerHTML: figure.svg, ariaLabel: figure.gist });
      find(`.${name} p`).textContent = figure.caption;
    }
    const rows = words.shortcuts.split("\n").map((row) => row.split("|"));
    find(".help dl").replaceChildren(
      ...rows.flatMap(([keys, does]) => [element("dt", { textContent: keys }), element("dd", { textContent: does })]),
    );
    if (qr && qr.url === this.awaited) this.share(qr.url, qr.image);
  }

  // Of this very moment, whatever the address bar has caught up with.
  address() {
    const { ask, data, step } = this.player;
    const url = new URL(ask ? data.address : "", location);
    url.searchParams.set("step", step);
    return url.href.replaceAll("%2C", ",");
  }

  async copy() {
    const url = this.address();
    try {
      await navigator.clipboard.writeText(url);
    } catch {
      // Plain http, as in a classroom, has no clipboard interface.
      this.share(url);
      if (!document.execCommand("copy")) return;
      this.find(".share").close();
    }
    this.find(".toast").textContent = this.player.data.words.copied;
    setTimeout(() => (this.find(".toast").textContent = ""), TOAST_MS);
  }

  share(url, image) {
    const { find } = this;
    const { words } = this.player.data;
    const local = /^(localhost|127\.|\[::1\]|0\.0\.0\.0)/.test(location.hostname);
    this.awaited = undefined;
    find(".share h2").textContent = image ? words.qr_title : words.link;
    Object.assign(find(".share img"), { hidden: !image, alt: words.qr_title }, image && { src: image });
    find(".share p").textContent = image === "" ? words.qr_long : local ? words.qr_local : "";
    Object.assign(find(".share input"), { value: url, ariaLabel: words.link });
    find(".share").showModal();
    find(".share input").select();
  }

  // Where full screen is refused, as on a phone or in an iframe, the player still fills the window.
  async present(on) {
    this.root.classList.toggle("presenting", on);
    this.find("[data-do=present]").ariaPressed = on;
    this.root.focus({ preventScroll: true });
    if (on) await this.root.requestFullscreen?.().catch(() => {});
    else if (document.fullscreenElement) await document.exitFullscreen();
    this.player.show(this.player.step, false);
  }
}
