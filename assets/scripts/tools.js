// The buttons beside the transport: link, QR code, export, pin, present mode and the list of keys.

import { closeOnClick, element } from "./dom.js";
import { pointTo } from "./markup.js";
import { copyLink, showQrCode } from "./share.js";
import { IN_NOTEBOOK } from "./url.js";

const NEED_PYTHON = ["qr", "export", "pin", "manual"];

export class Tools {
  constructor(player) {
    const { root, find, requests } = player;
    this.player = player;
    this.actions = {
      copy: () => copyLink(player),
      qr: () => showQrCode(player),
      export: async () => {
        await this.present(false);
        player.panels.exportDialog.open();
      },
      pin: () => requests.setOptions({ pin: player.data.options.pin ? null : player.data.link }),
      manual: () => requests.setOptions({ manual: player.data.manual ? null : "true" }),
      compare: () => this.compare(!root.classList.contains("comparing")),
      present: () => this.present(!this.presenting),
      help: () => find(".help").showModal(),
    };
    root.onfullscreenchange = () => document.fullscreenElement || this.present(false);
    for (const dialog of root.querySelectorAll("dialog")) closeOnClick(dialog);
  }

  get presenting() {
    return this.player.root.classList.contains("presenting");
  }

  load() {
    const { find, requests, data } = this.player;
    const { words, options, demo, edit, manual, steerable } = data;
    for (const name of NEED_PYTHON) find(`[data-do=${name}]`).hidden = !requests.served || demo;
    find("[data-do=copy]").hidden = IN_NOTEBOOK;
    find("[data-do=pin]").ariaPressed = "pin" in options;
    find("[data-do=compare]").hidden = !(data.what_if || options.pin);
    find("[data-do=manual]").hidden ||= !(steerable || manual);
    find("[data-do=manual]").ariaPressed = manual;
    find("[data-do=manual]").textContent = words.manual;
    find("[data-do=manual]").title = words.manual_hint;
    find(".edit").hidden = !edit || !requests.served;
    if (edit) pointTo(find(".edit"), edit, requests.preferences);
    // A key that belongs to a button is listed only where that button is.
    const shortcuts = words.shortcuts
      .split("\n")
      .map((row) => row.split("|"))
      .filter(([, , tool]) => !tool || !find(`[data-do=${tool}]`).hidden);
    find(".help dl").replaceChildren(
      ...shortcuts.flatMap(([keys, effect]) => [
        element("dt", { textContent: keys }),
        element("dd", { textContent: effect }),
      ]),
    );
  }

  // In present mode the comparison takes the place of the stage.
  compare(on) {
    const { root, find } = this.player;
    root.classList.toggle("comparing", on && this.presenting);
    find("[data-do=compare]").ariaPressed = root.classList.contains("comparing");
  }

  // Where full screen is refused, as on a phone or in an iframe, the player still fills the window.
  async present(on) {
    const { root, find, data } = this.player;
    root.classList.toggle("presenting", on);
    find("[data-do=present]").ariaPressed = on;
    this.compare("pin" in data.options);
    root.focus({ preventScroll: true });
    this.player.enterRoom();
    if (on) await root.requestFullscreen?.().catch(() => {});
    else if (document.fullscreenElement) await document.exitFullscreen();
  }
}
