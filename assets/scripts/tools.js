// The buttons beside the transport: link, QR code, export, pin, present mode and the list of keys.

import { element, opensNewTab } from "./dom.js";
import { copyLink, openShareDialog } from "./share.js";
import { addressOf, urlOfStep } from "./url.js";

const NEED_A_SERVER = ["qr", "export", "pin", "manual"];

// The panels belong to the page around the player.
export function openPanel(name) {
  const panel = document.querySelector(`.st-key-panel_${name} details`);
  if (panel && !panel.open) panel.querySelector("summary").click();
  panel?.scrollIntoView({ block: "center" });
}

export class Tools {
  constructor(player) {
    const { root, find, requests } = player;
    this.player = player;
    this.actions = {
      copy: () => copyLink(player),
      qr: () => requests.send({ do: "qr", url: urlOfStep(player) }),
      export: async () => {
        // The dialog exports one step, so the player must stay on it.
        player.transport.pause();
        await this.present(false);
        requests.send({ do: "export", step: player.step });
      },
      pin: () => requests.setOptions({ pin: player.data.options.pin ? null : player.data.link }),
      manual: () => requests.setOptions({ manual: player.data.manual ? null : "true" }),
      compare: () => this.compare(!root.classList.contains("comparing")),
      present: () => this.present(!this.presenting),
      help: () => find(".help").showModal(),
    };
    find("header .badge").onclick = () => openPanel("outcomes");
    find(".edit").onclick = (event) => {
      if (opensNewTab(event)) return;
      event.preventDefault();
      requests.leaveFor(player.data.edit);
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
    const { find, requests, data } = this.player;
    const { words, options, demo, edit, manual, steerable } = data;
    for (const name of NEED_A_SERVER) find(`[data-do=${name}]`).hidden = !requests.served || demo;
    find("header .badge").disabled = !requests.served || demo;
    find("[data-do=pin]").ariaPressed = "pin" in options;
    find("[data-do=compare]").hidden = !(data.what_if || options.pin);
    find("[data-do=manual]").hidden ||= !(steerable || manual);
    find("[data-do=manual]").ariaPressed = manual;
    find("[data-do=manual]").textContent = words.manual;
    find("[data-do=manual]").title = words.manual_hint;
    find(".edit").hidden = !edit || !requests.served;
    find(".edit").href = edit ? addressOf(edit, requests.preferences) : "";
    find(".edit").target = window.top === window ? "" : "_blank";
    const shortcuts = words.shortcuts.split("\n").map((row) => row.split("|"));
    find(".help dl").replaceChildren(
      ...shortcuts.flatMap(([keys, effect]) => [
        element("dt", { textContent: keys }),
        element("dd", { textContent: effect }),
      ]),
    );
  }

  showQr({ url, image }) {
    openShareDialog(this.player, url, image);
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
