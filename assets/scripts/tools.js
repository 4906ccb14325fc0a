// The buttons beside the transport: link, QR code, export, pin, present mode and the list of keys.

import { element } from "./dom.js";
import { copyLink, openShareDialog } from "./share.js";
import { urlOfStep } from "./url.js";

const NEED_A_SERVER = ["qr", "export", "pin", "manual"];

function openOutcomesPanel() {
  const panel = document.querySelector(".st-key-panel_outcomes details");
  if (panel && !panel.open) panel.querySelector("summary").click();
  panel?.scrollIntoView({ block: "center" });
}

export class Tools {
  constructor(player) {
    const { root, find } = player;
    const request = (action, more) => player.request({ do: action, step: player.step, ...more });
    this.player = player;
    this.actions = {
      copy: () => copyLink(player),
      qr: () => {
        this.pendingQrUrl = urlOfStep(player);
        request("qr", { url: this.pendingQrUrl });
      },
      export: async () => {
        // The dialog exports one step, so the player must stay on it.
        player.transport.pause();
        await this.present(false);
        request("export");
      },
      pin: () => request("pin"),
      manual: () => request("manual"),
      present: () => this.present(!this.presenting),
      help: () => find(".help").showModal(),
    };
    find("header .badge").onclick = openOutcomesPanel;
    find(".edit").onclick = (event) => {
      const opensNewTab = event.target.target || event.ctrlKey || event.metaKey || event.shiftKey;
      if (opensNewTab) return;
      event.preventDefault();
      request("edit");
    };
    root.onfullscreenchange = () => document.fullscreenElement || this.present(false);
    for (const dialog of root.querySelectorAll("dialog")) {
      dialog.onclick = ({ target }) => target.matches("dialog, .close") && dialog.close();
    }
  }

  get presenting() {
    return this.player.root.classList.contains("presenting");
  }

  load() {
    const { find, request, data } = this.player;
    const { words, comparison, qr, demo, edit, manual, steerable } = data;
    for (const name of NEED_A_SERVER) find(`[data-do=${name}]`).hidden = !request;
    find("header .badge").disabled = !request || demo;
    find("[data-do=pin]").hidden ||= demo;
    find("[data-do=pin]").ariaPressed = Boolean(comparison);
    find("[data-do=manual]").hidden ||= demo || !(steerable || manual);
    find("[data-do=manual]").ariaPressed = manual;
    find("[data-do=manual]").textContent = words.manual;
    find("[data-do=manual]").title = words.manual_hint;
    find(".edit").hidden = !edit || !request;
    find(".edit").href = edit ?? "";
    find(".edit").target = window.top === window ? "" : "_blank";
    const shortcuts = words.shortcuts.split("\n").map((row) => row.split("|"));
    find(".help dl").replaceChildren(
      ...shortcuts.flatMap(([keys, effect]) => [
        element("dt", { textContent: keys }),
        element("dd", { textContent: effect }),
      ]),
    );
    if (qr && qr.url === this.pendingQrUrl) {
      this.pendingQrUrl = undefined;
      openShareDialog(this.player, qr.url, qr.image);
    }
  }

  // Where full screen is refused, as on a phone or in an iframe, the player still fills the window.
  async present(on) {
    const { root, find } = this.player;
    root.classList.toggle("presenting", on);
    find("[data-do=present]").ariaPressed = on;
    root.focus({ preventScroll: true });
    if (on) await root.requestFullscreen?.().catch(() => {});
    else if (document.fullscreenElement) await document.exitFullscreen();
    this.player.show(this.player.step, false);
  }
}
